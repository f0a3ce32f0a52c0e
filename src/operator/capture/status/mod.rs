//! Works out a resource's status. Everything here is pure.

mod change;
mod conditions;
mod facts;
mod gather;
mod health;
mod history;
mod hub;
mod losses;
mod names;
mod namespace;
mod problems;
mod progress;
mod retention;
mod roster;
mod selection;
mod start;
#[cfg(test)]
mod tests;
mod transitions;

use jiff::Timestamp;

pub(super) use facts::Facts;
pub(super) use gather::gather;
pub(super) use history::StatusHistory;
pub(super) use start::start;
pub(super) use transitions::{events, is_urgent};

use crate::api::{EventHubCapture, EventHubCaptureStatus, ThroughputStatus, WorkersStatus};
use crate::operator::observe::ObservedResource;
use crate::operator::status::{Conditions, Health, listed_problems};
use progress::Progress;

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
    let health = history
        .grace
        .apply(health::assess(facts), health::handing_over, now);
    let still_measuring = workers.desired > 0 && history.measured_lately(now);
    let known_losses = losses::known(progress);
    let open_losses = losses::unacknowledged(&known_losses, spec.acknowledge_data_loss_time);
    let reported = as_reported(capture, progress, previous, &health, history, now);
    let mut status = EventHubCaptureStatus {
        start: Some(facts.start.clone()),
        last_loss: known_losses.last().cloned(),
        losses: losses::listed(open_losses),
        partition_count: progress.partition_count(previous),
        deleted_hubs: selection::deleted(facts, &previous.deleted_hubs),
        throughput: progress
            .throughput()
            .or_else(|| previous.throughput.clone().filter(|_| still_measuring))
            .map(|it| history.with_units(it)),
        workers: Some(WorkersStatus {
            ready: health::ready_workers(facts),
            ..workers
        }),
        ..reported
    };
    let mut conditions = Conditions::new(&previous.conditions, capture.generation, now);
    conditions.set_health(&health, health::CAPTURING);
    conditions::set_data_loss(&mut conditions, &known_losses, open_losses);
    retention::set(facts, &status, &mut conditions);
    selection::set_conditions(facts, &mut conditions);
    match problems::of_clocks(facts) {
        None if !progress.is_reported() => conditions.remove(conditions::CLOCK_SKEWED),
        problem => conditions::set_clock(&mut conditions, problem.as_ref()),
    }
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
        conditions::set_notification(&mut conditions, problem);
    }
    status.conditions = conditions.into_vec();
    status
}

/// For a spec that cannot be used. Any workers go on, so what they report of the archive is kept up.
pub(super) fn without_spec(
    capture: &ObservedResource<EventHubCapture>,
    progress: &Progress,
    previous: &EventHubCaptureStatus,
    health: &Health,
    history: &mut StatusHistory,
    now: Timestamp,
) -> EventHubCaptureStatus {
    let known_losses = losses::known(progress);
    let open_losses = losses::unacknowledged(&known_losses, losses::acknowledged_before(previous));
    let mut conditions = Conditions::new(&previous.conditions, capture.generation, now);
    conditions.set_health(health, health::CAPTURING);
    if !open_losses.is_empty() {
        conditions::set_data_loss(&mut conditions, &known_losses, open_losses);
    }
    EventHubCaptureStatus {
        conditions: conditions.into_vec(),
        last_loss: known_losses.last().cloned(),
        losses: losses::listed(open_losses),
        throughput: namespace::last_scale(previous).map(|scale| ThroughputStatus {
            last_scale: Some(scale.clone()),
            ..Default::default()
        }),
        ..as_reported(capture, progress, previous, health, history, now)
    }
}

/// Brings up to date what needs no spec, and keeps the rest.
fn as_reported(
    capture: &ObservedResource<EventHubCapture>,
    progress: &Progress,
    previous: &EventHubCaptureStatus,
    health: &Health,
    history: &mut StatusHistory,
    now: Timestamp,
) -> EventHubCaptureStatus {
    let blobs = previous
        .last_blob
        .clone()
        .into_iter()
        .chain(progress.last_blob());
    EventHubCaptureStatus {
        observed_generation: capture.generation,
        problems: listed_problems(health),
        last_change: history.last_change(capture, previous, now),
        window: progress.window(),
        complete_through_time: progress.complete_through_time(previous),
        hub_count: progress.hub_count().or(previous.hub_count),
        hubs: progress.hub_statuses(),
        hubs_listed_time: progress.listed_time,
        last_blob: blobs.max_by_key(|it| it.write_time),
        backlog: history.with_estimate(progress.backlog(), now),
        partitions: progress.partitions(),
        notification: None,
        ..previous.clone()
    }
}
