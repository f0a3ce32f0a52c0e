//! Finds the problems among a resource's pods and their reports.

use super::facts::Facts;
use crate::operator::problems;
use crate::protocol::{OWNED_BY_ANOTHER, Problem};

/// One of each reason.
pub(super) fn of_pods(facts: &Facts) -> Vec<Problem> {
    let lacks_pod = |shard| !facts.current_pods().any(|pod| pod.shard == shard);
    let deployments = facts.snapshot.deployments.iter();
    let refused = deployments
        .filter(|it| lacks_pod(it.shard))
        .filter_map(problems::of_deployment);
    let faulty = facts
        .current_pods()
        .filter_map(|pod| problems::of_pod(pod, facts.now));
    let mut found = Vec::new();
    for problem in refused.chain(faulty) {
        if !has_reason(&found, &problem) {
            found.push(problem);
        }
    }
    found
}

/// What the up-to-date workers say themselves; those that need a person come first.
pub(super) fn of_workers(facts: &Facts, settled: bool) -> Vec<Problem> {
    let mut found = Vec::new();
    for report in facts.current_pods().filter_map(|pod| facts.report(pod)) {
        // Two of one worker's checks can fail for one reason, as with two missing Secrets. Among
        // workers and partitions, a reason that comes again is the same fault in other words.
        let own = report.problem.iter().chain(&report.more_problems);
        let own: Vec<_> = own.filter(|it| !has_reason(&found, it)).cloned().collect();
        found.extend(own);
        for problem in report.partitions.iter().flat_map(|it| &it.problem) {
            if !has_reason(&found, problem) {
                found.push(problem.clone());
            }
        }
    }
    // While old and new workers overlap, they take partitions from each other by design.
    found.retain(|it| settled || it.reason != OWNED_BY_ANOTHER);
    found.sort_by_key(|it| !it.stalled);
    found
}

pub(super) fn of_polling(facts: &Facts) -> Option<Problem> {
    let pod = facts.current_pods().find(|pod| {
        facts
            .poll_result(pod)
            .is_some_and(|result| result.is_unreachable())
    })?;
    Some(problems::unreachable(pod))
}

/// Of any pod that runs, since an outdated one closes windows too.
pub(super) fn of_clocks(facts: &Facts) -> Option<Problem> {
    facts.live_pods().find_map(|pod| {
        let problem = facts.report(pod)?.clock_problem.clone()?;
        Some(Problem {
            message: format!("Pod {} reports that {}", pod.name, problem.message),
            ..problem
        })
    })
}

fn has_reason(found: &[Problem], problem: &Problem) -> bool {
    found.iter().any(|it| it.reason == problem.reason)
}
