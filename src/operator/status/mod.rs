//! Works out a resource's status. Everything here is pure.

mod conditions;
mod health;
mod history;
mod namespace;
mod problems;
mod progress;
#[cfg(test)]
mod tests;
mod transitions;

use jiff::Timestamp;

pub(super) use health::Health;
pub(super) use history::StatusHistory;
pub(super) use progress::HubProgress;
pub(super) use transitions::{events, is_urgent};

use super::build::Children;
use super::observe::{Capture, Snapshot, WorkerPod};
use super::poll::{PollResult, Reports};
use crate::api::{EventHubCaptureSpec, EventHubCaptureStatus, ThroughputStatus, WorkersStatus};
use crate::protocol::Problem;
use conditions::Conditions;

/// All that one reconcile found.
pub(super) struct Facts<'a> {
    pub spec: &'a EventHubCaptureSpec,
    pub snapshot: &'a Snapshot,
    pub reports: &'a Reports,
    pub progress: &'a HubProgress<'a>,
    pub children: &'a Children,
    /// What stopped the last attempt to apply `children`.
    pub failure: Option<&'a Problem>,
    pub now: Timestamp,
}

impl Facts<'_> {
    fn is_current(&self, pod: &WorkerPod) -> bool {
        let shard = pod
            .shard
            .and_then(|shard| self.children.shards.get(shard as usize));
        pod.is_live() && shard.is_some_and(|shard| shard.revision == pod.revision)
    }

    /// The pods that run what was just built.
    fn current_pods(&self) -> impl Iterator<Item = &WorkerPod> {
        self.snapshot.pods.iter().filter(|pod| self.is_current(pod))
    }

    fn poll_result(&self, pod: &WorkerPod) -> Option<&PollResult> {
        self.reports.get(&pod.name).filter(|_| pod.started)
    }
}

pub(super) fn next(
    facts: &Facts,
    workers: WorkersStatus,
    previous: &EventHubCaptureStatus,
    history: &mut StatusHistory,
) -> EventHubCaptureStatus {
    let Facts {
        spec,
        progress,
        now,
        ..
    } = *facts;
    let capture = &facts.snapshot.capture;
    let health = history.keep_ready_through_handover(health::assess(facts), now);
    let still_measuring = workers.desired > 0 && history.measured_lately(now);
    let mut status = EventHubCaptureStatus {
        observed_generation: capture.generation,
        conditions: Vec::new(),
        window: progress.window(),
        complete_through_time: progress
            .complete_through_time()
            .or(previous.complete_through_time),
        last_blob: previous
            .last_blob
            .clone()
            .into_iter()
            .chain(progress.last_blob())
            .max_by_key(|it| it.write_time),
        last_loss: progress
            .last_loss()
            .into_iter()
            .chain(previous.last_loss.clone())
            .max_by_key(|it| it.detected_time),
        backlog: history.with_estimate(progress.backlog(), now),
        partition_count: progress.partition_count,
        partitions: progress.partitions(),
        throughput: progress
            .throughput()
            .or_else(|| previous.throughput.clone().filter(|_| still_measuring))
            .map(|it| history.with_units(it)),
        notification: None,
        workers: Some(WorkersStatus {
            ready: health::ready_workers(facts),
            ..workers
        }),
    };
    // A hub that has never had an event has no complete-through time, and nothing to lose.
    let unsafe_since = status
        .complete_through_time
        .or((!health.is_capturing()).then_some(capture.created));
    let mut conditions = Conditions::new(&previous.conditions, capture.generation, now);
    conditions.set_health(&health);
    conditions.set_data_loss(status.last_loss.as_ref(), spec.acknowledge_data_loss_time);
    conditions.set_retention(unsafe_since, spec.source.retention_time_in_hours);
    namespace::add(
        facts,
        previous,
        still_measuring,
        &mut status,
        &mut conditions,
    );
    if spec.notification.as_ref().is_none_or(|it| it.url.is_none()) {
        conditions.remove(conditions::NOTIFICATION_FAILING);
    } else if let Some((notification, problem)) = progress.notification() {
        status.notification = Some(notification);
        conditions.set_notification(problem);
    }
    status.conditions = conditions.into_vec();
    status
}

/// For a spec that cannot be used: what lasts is kept, and the figures of the moment are dropped.
pub(super) fn without_spec(
    capture: &Capture,
    previous: &EventHubCaptureStatus,
    health: &Health,
    now: Timestamp,
) -> EventHubCaptureStatus {
    let mut conditions = Conditions::new(&previous.conditions, capture.generation, now);
    conditions.set_health(health);
    EventHubCaptureStatus {
        observed_generation: capture.generation,
        conditions: conditions.into_vec(),
        window: None,
        backlog: None,
        partitions: Vec::new(),
        throughput: namespace::last_scale(previous).map(|scale| ThroughputStatus {
            last_scale: Some(scale.clone()),
            ..Default::default()
        }),
        ..previous.clone()
    }
}
