//! Finds the problem to report among a resource's pods and their reports.

use super::facts::Facts;
use crate::operator::problems;
use crate::protocol::{OWNED_BY_ANOTHER, Problem, Report};

pub(super) fn of_pods(facts: &Facts) -> Option<Problem> {
    let lacks_pod = |shard| !facts.current_pods().any(|pod| pod.shard == shard);
    let deployments = facts.snapshot.deployments.iter();
    let refused = deployments
        .filter(|it| lacks_pod(it.shard))
        .find_map(problems::of_deployment);
    refused.or_else(|| {
        facts
            .current_pods()
            .find_map(|pod| problems::of_pod(pod, facts.now))
    })
}

/// What the up-to-date workers say themselves; one that needs a person comes first.
pub(super) fn of_workers(facts: &Facts, settled: bool) -> Option<Problem> {
    let problems = facts
        .current_pods()
        .filter_map(|pod| facts.poll_result(pod))
        .filter_map(|result| result.report.as_deref())
        .flat_map(Report::problems);
    // While old and new workers overlap, they take partitions from each other by design.
    problems
        .filter(|it| settled || it.reason != OWNED_BY_ANOTHER)
        .min_by_key(|it| !it.stalled)
        .cloned()
}

pub(super) fn of_polling(facts: &Facts) -> Option<Problem> {
    let pod = facts.current_pods().find(|pod| {
        facts
            .poll_result(pod)
            .is_some_and(|result| result.is_unreachable())
    })?;
    Some(problems::unreachable(pod))
}
