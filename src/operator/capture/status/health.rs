//! Whether a resource is ready and, if not, the one reason to give.

use std::collections::BTreeSet;

use super::facts::Facts;
use super::problems;
use crate::operator::observe::WorkerPod;
use crate::protocol::Problem;

pub(super) const CAPTURING: &str = "Capturing";
pub(super) const HANDING_OVER: &str = "HandingOver";
pub(super) const STARTING: &str = "Starting";
pub(super) const SUSPENDING: &str = "Suspending";
pub(super) const SUSPENDED: &str = "Suspended";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Health {
    pub(super) phase: Phase,
    pub(super) reason: String,
    pub(super) message: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    /// Ready, with nothing left to do.
    Settled,
    /// Ready, since every partition is being read, but the workers are not yet as specified.
    Changing,
    /// Not ready, for a cause that usually passes within seconds.
    Interrupted,
    /// Not ready, for a cause that may pass by itself.
    Waiting,
    /// Not ready until a person acts.
    Stalled,
}

impl Health {
    fn new(phase: Phase, reason: &str, message: impl Into<String>) -> Self {
        Self {
            phase,
            reason: reason.into(),
            message: message.into(),
        }
    }

    pub(crate) fn invalid_spec(error: &str) -> Self {
        let message = format!(
            "{error}. Correct the resource; until then any workers keep to the last valid spec."
        );
        Self::new(Phase::Stalled, "InvalidSpec", message)
    }

    pub(super) fn handing_over() -> Self {
        Self::new(
            Phase::Changing,
            HANDING_OVER,
            "Partitions are passing to new workers, or reconnecting.",
        )
    }

    pub(super) fn is_ready(&self) -> bool {
        matches!(self.phase, Phase::Settled | Phase::Changing)
    }

    pub(super) fn is_capturing(&self) -> bool {
        self.is_ready() && self.reason != SUSPENDED
    }
}

pub(super) fn assess(facts: &Facts) -> Health {
    if let Some(older) = &facts.snapshot.older_duplicate {
        let message = format!(
            "The older EventHubCapture {older} archives the same hub into the same container with the same checkpoint. \
             Delete one of the two, or recreate this one with another blobContainer."
        );
        return Health::new(Phase::Stalled, "DuplicateCapture", message);
    }
    let in_phase = |phase,
                    Problem {
                        reason, message, ..
                    }| Health {
        phase,
        reason,
        message,
    };
    let not_ready = |otherwise, problem: Problem| {
        in_phase(
            if problem.stalled {
                Phase::Stalled
            } else {
                otherwise
            },
            problem,
        )
    };
    let applying = facts.failure.cloned();
    if facts.spec.suspend {
        return applying.map_or_else(
            || suspension(facts),
            |problem| not_ready(Phase::Waiting, problem),
        );
    }

    let shards = facts.children.shards.len();
    let all_ready = ready_workers(facts) as usize == shards;
    let settled = is_settled(facts);
    let covered =
        facts.progress.all_capturing() || (settled && all_ready && !facts.progress.is_complete());
    let reported = problems::of_workers(facts, settled);

    if let Some(problem) = [&applying, &reported]
        .into_iter()
        .flatten()
        .find(|it| it.stalled)
    {
        return in_phase(Phase::Stalled, problem.clone());
    }
    if let Some(problem) = problems::of_pods(facts).or(applying) {
        return if covered {
            in_phase(Phase::Changing, problem)
        } else {
            not_ready(Phase::Waiting, problem)
        };
    }
    match (covered, problems::of_polling(facts)) {
        (true, unreachable) if !(settled && all_ready) => match reported.or(unreachable) {
            Some(problem) => in_phase(Phase::Changing, problem),
            None => Health::handing_over(),
        },
        (true, Some(unreachable)) => in_phase(Phase::Settled, unreachable),
        (true, None) => Health::new(
            Phase::Settled,
            CAPTURING,
            "Every partition is claimed and being read.",
        ),
        (false, unreachable) => match reported.or(unreachable) {
            Some(problem) => in_phase(Phase::Interrupted, problem),
            None => Health::new(
                Phase::Interrupted,
                STARTING,
                "Waiting for the workers to claim their partitions.",
            ),
        },
    }
}

fn suspension(facts: &Facts) -> Health {
    // A pod on a dead node stays in the API long after it should have been killed.
    let may_write =
        |pod: &WorkerPod| !pod.finished && pod.deadline.is_none_or(|deadline| facts.now < deadline);
    if facts.snapshot.deployments.is_empty() && !facts.snapshot.pods.iter().any(may_write) {
        Health::new(
            Phase::Settled,
            SUSPENDED,
            "No workers run. Set spec.suspend to false to resume from the checkpoint.",
        )
    } else {
        Health::new(
            Phase::Waiting,
            SUSPENDING,
            "The workers are committing their open files.",
        )
    }
}

/// No pod of an earlier spec or shard count is left.
fn is_settled(facts: &Facts) -> bool {
    let shards = facts.children.shards.len() as u32;
    facts
        .snapshot
        .pods
        .iter()
        .filter(|pod| pod.is_live())
        .all(|pod| facts.is_current(pod) && pod.shards == Some(shards))
}

/// By a worker's own report or, if it cannot be reached, by its pod's readiness.
pub(super) fn ready_workers(facts: &Facts) -> i32 {
    let is_ready = |pod: &&WorkerPod| {
        facts
            .poll_result(pod)
            .is_some_and(|result| match &result.report {
                Some(report) => {
                    report.partition_count.is_some()
                        && report.partitions.iter().all(|it| it.capturing)
                }
                None => result.is_unreachable() && pod.ready,
            })
    };
    let shards: BTreeSet<_> = facts
        .current_pods()
        .filter(is_ready)
        .map(|pod| pod.shard)
        .collect();
    shards.len() as i32
}
