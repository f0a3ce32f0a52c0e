//! Whether a table is ready and, if not, why.

use super::facts::Facts;
use crate::operator::problems;
use crate::operator::status::{HANDING_OVER, Health, Phase, STARTING, SUSPENDED, SUSPENDING};
use crate::operator::table::plan::Action;
use crate::protocol::Problem;

pub(super) const LOADING: &str = "Loading";

pub(super) fn handing_over() -> Health {
    let message = "Workers are being replaced, or reconnecting.";
    Health::new(Phase::Changing, HANDING_OVER, message)
}

pub(super) fn assess(facts: &Facts) -> Health {
    match (&facts.plan.action, facts.failure) {
        (Action::Hold(health), _) => health.clone(),
        (Action::Yield(health), failure) => health.clone().with_problems(failure.cloned()),
        (Action::Suspend, Some(failure)) => Health::not_ready(failure),
        (Action::Suspend, None) if facts.fleet.is_gone() => Health::new(
            Phase::Settled,
            SUSPENDED,
            "No workers run. Set spec.suspend to false to resume where the table ends.",
        ),
        (Action::Suspend, None) => {
            Health::new(Phase::Waiting, SUSPENDING, "The workers are stopping.")
        }
        (Action::Run, _) => of_workers(facts),
    }
}

fn of_workers(facts: &Facts) -> Health {
    let fleet = facts.fleet;
    let (reported, of_pods) = (reported_problems(facts), fleet.pod_problems());
    let unreachable = fleet.unreachable_pod();
    let unreachable = unreachable.map(|pod| problems::unreachable(pod, "the figures stand still"));
    let all_ready = ready_workers(facts) as usize == fleet.children.shards.len();

    let stalling = reported.first().filter(|it| it.stalled);
    let of_cluster = facts.failure.or(of_pods.first());
    let health = match (stalling, of_cluster, reported.first()) {
        (Some(problem), ..) => Health::not_ready(problem),
        (_, Some(problem), _) if all_ready => Health::troubled(Phase::Changing, problem),
        (_, Some(problem), _) => Health::not_ready(problem),
        (.., Some(problem)) => Health::troubled(Phase::Interrupted, problem),
        _ => without_fault(facts, all_ready, unreachable.as_ref()),
    };
    let all = reported.into_iter().chain(of_pods);
    health.with_problems(all.chain(facts.failure.cloned()).chain(unreachable))
}

fn without_fault(facts: &Facts, all_ready: bool, unreachable: Option<&Problem>) -> Health {
    let is_settled = facts
        .fleet
        .live_pods()
        .all(|pod| facts.fleet.is_current(pod));
    match (all_ready, unreachable) {
        (true, _) if !is_settled => handing_over(),
        (true, Some(problem)) => Health::troubled(Phase::Settled, problem),
        (true, None) => Health::new(
            Phase::Settled,
            LOADING,
            "Every worker has opened the table, and loads the archive's new files.",
        ),
        (false, Some(problem)) => Health::troubled(Phase::Interrupted, problem),
        (false, None) => Health::new(
            Phase::Interrupted,
            STARTING,
            "Waiting for the workers to open the table and list the archive.",
        ),
    }
}

/// What the up-to-date workers say themselves; those that need a person come first.
fn reported_problems(facts: &Facts) -> Vec<Problem> {
    let mut found: Vec<Problem> = Vec::new();
    for report in facts.fleet.current_reports() {
        // One worker can have two faults of one reason, such as two damaged files. From another
        // worker, that reason is likely the same fault in other words.
        let is_new = |problem: &&Problem| found.iter().all(|it| it.reason != problem.reason);
        let own = Vec::from_iter(report.problems.iter().filter(is_new).cloned());
        found.extend(own);
    }
    found.sort_by_key(|it| !it.stalled);
    found
}

pub(super) fn ready_workers(facts: &Facts) -> i32 {
    facts.fleet.ready_shards(|report| report.loading)
}
