//! Works out a resource's status. Everything here is pure.

mod conditions;
mod facts;
mod health;
mod history;
mod namespace;
mod problems;
mod progress;
#[cfg(test)]
mod tests;
mod transitions;

use jiff::Timestamp;

pub(super) use facts::Facts;
pub(super) use health::Health;
pub(super) use history::StatusHistory;
pub(super) use progress::HubProgress;
pub(super) use transitions::{events, is_urgent};

use crate::api::{EventHubCapture, EventHubCaptureStatus, ThroughputStatus, WorkersStatus};
use crate::operator::observe::ObservedResource;
use conditions::Conditions;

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
    let capture = &facts.snapshot.resource;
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
    capture: &ObservedResource<EventHubCapture>,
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
