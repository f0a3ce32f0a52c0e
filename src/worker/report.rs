//! The report that is made from the worker's state, and whether the worker is ready.

use jiff::Timestamp;
use tokio::time::Instant;

use super::clock;
use super::state::{Current, SelectedHub, WorkerState};
use crate::azure::ArmError;
use crate::capture::Progress;
use crate::fault::Fault;
use crate::protocol::{
    BlobReport, HubReport, Ingress, LossReport, PartitionReport, Problem, Report, StartReport,
    WindowReport,
};

impl WorkerState {
    pub fn report(&self) -> Report {
        let state = self.lock();
        let faults = faults_of_worker(&state);
        let is_blind = !state.knows_its_hubs && state.hubs.is_empty();
        let mut problems = (faults.iter().map(|it| problem(&state.explain(it))))
            .chain(state.listing_problem.clone().filter(|_| is_blind));
        let partitions = state.hubs.iter().flat_map(|(name, hub)| {
            let of_hub = hub.partitions.iter();
            of_hub.map(|(id, progress)| partition(name, id, &progress.read(), &state))
        });
        Report {
            worker: self.name.clone(),
            shard: self.shard,
            shards: self.shards,
            partition_count: partition_count(&state),
            hubs: (state.hubs.iter())
                .map(|(name, it)| hub(name, it, &faults, &state))
                .collect(),
            listing: state.listing.clone(),
            listing_problem: state.listing_problem.clone(),
            deleted_hubs: state.deleted_hubs.iter().cloned().collect(),
            namespace: state.namespace.clone(),
            problem: problems.next(),
            more_problems: problems.collect(),
            clock_problem: state.clock_fault().as_ref().map(problem),
            partitions: partitions.collect(),
        }
    }

    /// Every partition is being captured, apart from hubs that are stalled while another is not.
    pub(super) fn is_ready(&self) -> bool {
        let state = self.lock();
        let (captured, others): (Vec<_>, Vec<_>) = state.own_hubs().partition(|it| is_captured(it));
        state.faults.is_empty()
            && state.knows_its_hubs
            && (others.is_empty() || !captured.is_empty())
            && others.into_iter().all(is_stalled)
    }
}

fn is_captured(hub: &SelectedHub) -> bool {
    hub.partition_count.is_some()
        && hub.faults.is_empty()
        && (hub.partitions.iter()).all(|(_, progress)| is_capturing(&progress.read()))
}

fn is_capturing(progress: &Progress) -> bool {
    progress.reading && progress.fault().is_none()
}

/// Whether it has trouble of its own, which another worker would have too.
fn is_stalled(hub: &SelectedHub) -> bool {
    let is_its_own = |it: &Fault| it.reason.needs_person() || !it.reason.may_concern_all_hubs();
    !hub.faults.is_empty()
        || (hub.partitions.iter()).any(|(_, it)| it.read().fault().is_some_and(is_its_own))
}

/// With those that every hub has in common, so that they are said once.
fn faults_of_worker(state: &Current) -> Vec<&Fault> {
    let has = |hub: &SelectedHub, it: &Fault| hub.faults.iter().any(|own| own.reason == it.reason);
    let is_common = |fault: &&Fault| {
        let may_be = state.has_one_hub || fault.reason.may_concern_all_hubs();
        may_be && state.own_hubs().all(|hub| has(hub, fault))
    };
    let of_first = state.own_hubs().take(1).flat_map(|hub| &hub.faults);
    let mut faults = Vec::from_iter(of_first.filter(is_common));
    for fault in &state.faults {
        if faults.iter().all(|it| it.reason != fault.reason) {
            faults.push(fault);
        }
    }
    faults
}

fn partition_count(state: &Current) -> Option<u32> {
    let counts = state.own_hubs().filter_map(|hub| hub.partition_count);
    let has_no_hub = state.knows_its_hubs && state.own_hubs().next().is_none();
    (counts.reduce(u32::saturating_add)).or(has_no_hub.then_some(0))
}

fn hub(name: &str, hub: &SelectedHub, of_worker: &[&Fault], state: &Current) -> HubReport {
    let is_its_own = |fault: &&Fault| of_worker.iter().all(|it| it.reason != fault.reason);
    let fault = hub.faults.iter().find(is_its_own);
    HubReport {
        name: name.into(),
        partition_count: hub.partition_count,
        problem: fault.map(|it| problem(&state.explain(it).naming_hub(name))),
        retention_hours: hub.listed.as_ref().and_then(|it| it.retention_hours),
        is_captured_by_azure: hub.is_captured_by_azure,
        held_by: hub.held_by.clone(),
    }
}

pub(super) fn problem(fault: &Fault) -> Problem {
    Problem {
        reason: fault.reason.name().into(),
        message: fault.message.clone(),
        stalled: fault.reason.needs_person(),
    }
}

pub(super) fn arm_problem(error: &ArmError) -> Problem {
    Problem {
        reason: error.reason.clone(),
        message: error.message.clone(),
        stalled: error.needs_person,
    }
}

fn partition(hub: &str, id: &str, progress: &Progress, state: &Current) -> PartitionReport {
    let rates = progress.ingress.rates(Instant::now());
    PartitionReport {
        hub: hub.into(),
        id: id.into(),
        capturing: is_capturing(progress),
        problem: progress.fault().map(|it| problem(&state.explain(it))),
        start: progress.beginning.map(|it| StartReport {
            time: it.time,
            skipped_events: it.skipped_events,
        }),
        window: window(
            progress,
            state.size_limit,
            clock::corrected(Timestamp::now(), state.skew),
        ),
        archived_sequence: progress
            .settled_sequence
            .filter(|next| *next > 0)
            .map(|next| next - 1),
        complete_through_time: progress.complete_through,
        last_blob: progress.last_file.as_ref().map(|file| BlobReport {
            url: file.url.clone(),
            name: file.name.clone(),
            events: file.events,
            bytes: file.bytes,
            trigger: file.trigger.name().into(),
            write_time: file.write_time,
        }),
        backlog_events: progress.backlog_events(),
        lag_seconds: progress.lag_seconds(),
        ingress: rates.map(|(events_per_second, bytes_per_second)| Ingress {
            events_per_second,
            bytes_per_second,
        }),
        notifications_waiting: progress.notices_waiting,
        notification_problem: progress.notification_fault().map(problem),
        losses: Vec::from_iter(progress.losses.iter().map(|loss| LossReport {
            first_sequence: loss.first_sequence,
            last_sequence: loss.last_sequence,
            cause: loss.cause.name().into(),
            detected_time: loss.detected_time,
        })),
    }
}

fn window(progress: &Progress, size_limit: u64, now: Timestamp) -> Option<WindowReport> {
    let window = progress.window?;
    // Behind the hub, a window fills as its events are read and not as the clock runs.
    let reached = progress
        .read_time
        .filter(|_| progress.backlog_events() > 0)
        .unwrap_or(now);
    let by_time = reached
        .duration_since(window.start)
        .div_duration_f64(window.end.duration_since(window.start));
    let by_size = progress.open_bytes as f64 / size_limit as f64;
    Some(WindowReport {
        start_time: window.start,
        end_time: window.end,
        events: progress.open_events,
        bytes: progress.open_bytes,
        percent: (100.0 * by_time.max(by_size)).clamp(0.0, 100.0) as u8,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fault::Reason;

    #[test]
    fn a_worker_that_stands_by_says_so_in_the_operators_word() {
        let fault = Fault::new(Reason::OwnedByAnother, "");
        assert_eq!(problem(&fault).reason, crate::protocol::OWNED_BY_ANOTHER);
    }
}
