//! Whether a capture is ready and, if not, why.

use std::collections::BTreeSet;

use super::facts::Facts;
use super::{problems, start};
use crate::operator::capture::elders;
use crate::operator::capture::readiness::does_its_part;
use crate::operator::status::{HANDING_OVER, Health, Phase, STARTING, SUSPENDED, SUSPENDING};
use crate::protocol::Problem;

pub(super) const CAPTURING: &str = "Capturing";

pub(super) fn handing_over() -> Health {
    Health::new(
        Phase::Changing,
        HANDING_OVER,
        "Partitions are passing to new workers, or reconnecting.",
    )
}

pub(super) fn assess(facts: &Facts) -> Health {
    if elders::leave_nothing(facts.spec, &elders::of(facts.snapshot))
        && let Some(problem) = problems::of_selection(facts.progress)
    {
        return Health::not_ready(&problem);
    }
    if facts.spec.suspend {
        return facts
            .failure
            .map_or_else(|| suspension(facts), Health::not_ready);
    }
    let reported = problems::of_workers(facts, is_settled(facts));
    let (of_pods, unreachable) = (facts.fleet().pod_problems(), problems::of_polling(facts));
    let health = judge(
        facts,
        reported.first(),
        of_pods.first(),
        unreachable.as_ref(),
    );
    let all = reported.into_iter().chain(of_pods);
    health.with_problems(all.chain(facts.failure.cloned()).chain(unreachable))
}

/// From the gravest problem of each origin.
fn judge(
    facts: &Facts,
    reported: Option<&Problem>,
    of_pod: Option<&Problem>,
    unreachable: Option<&Problem>,
) -> Health {
    let settled = is_settled(facts);
    let all_ready = ready_workers(facts) as usize == facts.children.shards.len();
    let covered = is_covered(facts);
    // Each worker finds a new hub for itself, and so does its part before the hub is whole.
    let is_done = settled && all_ready && (facts.progress.all_capturing() || unreachable.is_some());

    if let Some(problem) = facts.failure.filter(|it| it.stalled && !covered) {
        return Health::troubled(Phase::Stalled, problem);
    }
    if let Some(problem) = reported.filter(|it| it.stalled) {
        // A successor's fault stalls nothing while earlier workers do the work.
        let is_spared = covered && !settled && !facts.progress.has_troubled_holder();
        let phase = if is_spared {
            Phase::Changing
        } else {
            Phase::Stalled
        };
        return Health::troubled(phase, problem);
    }
    if let Some(problem) = of_pod.or(facts.failure) {
        return if covered {
            Health::troubled(Phase::Changing, problem)
        } else {
            Health::not_ready(problem)
        };
    }
    match (covered, reported.or(unreachable)) {
        (true, Some(problem)) if !is_done => Health::troubled(Phase::Changing, problem),
        (true, None) if !is_done => handing_over(),
        (true, _) => unreachable.map_or_else(
            || capturing(facts),
            |problem| Health::troubled(Phase::Settled, problem),
        ),
        (false, Some(problem)) => Health::troubled(Phase::Interrupted, problem),
        (false, None) => Health::new(
            Phase::Interrupted,
            STARTING,
            "Waiting for the workers to claim their partitions.",
        ),
    }
}

/// Every partition is being read, by the reports or, where some are missing, by the pods' readiness.
fn is_covered(facts: &Facts) -> bool {
    let progress = facts.progress;
    let is_unknown =
        !(progress.is_complete() || progress.has_faulty_hub() || progress.has_nothing_to_do());
    progress.all_capturing() || (is_unknown && has_ready_set_of_shards(facts))
}

fn capturing(facts: &Facts) -> Health {
    let mut message = String::from("Every partition is claimed and being read.");
    message.extend(start::skipped(facts.start).map(|it| format!(" {it}")));
    Health::new(Phase::Settled, CAPTURING, message)
}

fn suspension(facts: &Facts) -> Health {
    if facts.fleet().is_gone() {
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
        .fleet()
        .live_pods()
        .all(|pod| facts.fleet().is_current(pod) && pod.shards == Some(shards))
}

/// Whether ready pods, of whatever spec, divide all partitions between them.
fn has_ready_set_of_shards(facts: &Facts) -> bool {
    let ready = facts
        .fleet()
        .live_pods()
        .filter(|pod| facts.fleet().is_ready(pod, does_its_part));
    let ready: BTreeSet<_> = ready.filter_map(|pod| pod.shards.zip(pod.shard)).collect();
    ready
        .iter()
        .any(|&(count, _)| (0..count).all(|shard| ready.contains(&(count, shard))))
}

pub(super) fn ready_workers(facts: &Facts) -> i32 {
    facts.fleet().ready_shards(does_its_part)
}
