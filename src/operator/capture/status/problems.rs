//! Finds the problems among a resource's pods and their reports.

use std::collections::{BTreeSet, HashSet};

use super::facts::Facts;
use super::hub::DUPLICATE_CAPTURE;
use super::names;
use super::progress::Progress;
use super::roster::key;
use crate::operator::problems;
use crate::protocol::{OWNED_BY_ANOTHER, Problem, Report};

/// What the up-to-date workers say themselves; those that need a person come first.
pub(super) fn of_workers(facts: &Facts, settled: bool) -> Vec<Problem> {
    let mut found = Vec::new();
    for report in facts.fleet().current_reports() {
        // Two of one worker's checks can fail for one reason, as with two missing Secrets. Among
        // workers and partitions, a reason that comes again is the same fault in other words.
        let own = report.problem.iter().chain(&report.more_problems);
        let own: Vec<_> = own.filter(|it| !has_reason(&found, it)).cloned().collect();
        found.extend(own);
    }
    // Once patterns have been matched, a listing that fails holds up no hub that is known.
    let is_unlisted =
        |it: &&Report| it.listing.is_none() && facts.spec.source.selection().has_patterns();
    let unlisted = facts.fleet().current_reports().filter(is_unlisted);
    let of_listing = unlisted.flat_map(|it| it.listing_problem.clone());
    let of_selection = of_selection(facts.progress);
    for problem in of_listing.chain(of_hubs(facts)).chain(of_selection) {
        if !has_reason(&found, &problem) {
            found.push(problem);
        }
    }
    // While old and new workers overlap, they take partitions from each other by design.
    found.retain(|it| settled || it.reason != OWNED_BY_ANOTHER);
    found.sort_by_key(|it| !it.stalled);
    found
}

/// One of each reason, which names all the hubs that have it.
fn of_hubs(facts: &Facts) -> Vec<Problem> {
    let ours = HashSet::<_>::from_iter(facts.progress.ours().map(|it| key(&it.known.name)));
    let mut by_reason: Vec<(&Problem, Vec<&str>)> = Vec::new();
    for report in facts.fleet().current_reports() {
        let whole = report.hubs.iter().map(|it| (&it.name, &it.problem));
        let parts = report.partitions.iter().map(|it| (&it.hub, &it.problem));
        for (hub, problem) in whole.chain(parts) {
            let is_ours = || hub.is_empty() || ours.contains(&key(hub));
            let Some(problem) = problem.as_ref().filter(|_| is_ours()) else {
                continue;
            };
            match by_reason
                .iter_mut()
                .find(|(it, _)| it.reason == problem.reason)
            {
                Some((_, hubs)) if hubs.contains(&hub.as_str()) => {}
                Some((_, hubs)) => hubs.push(hub),
                None => by_reason.push((problem, vec![hub])),
            }
        }
    }
    let is_single = !facts.spec.source.event_hub.is_empty();
    let named = |(problem, hubs): (&Problem, Vec<&str>)| match is_single {
        true => problem.clone(),
        false => Problem {
            message: format!("In {}: {}", names::hubs(&hubs), problem.message),
            ..problem.clone()
        },
    };
    by_reason.into_iter().map(named).collect()
}

/// Why there is no hub to capture, if that is so.
pub(super) fn of_selection(progress: &Progress) -> Option<Problem> {
    if !progress.has_nothing_to_do() {
        return None;
    }
    let (reason, message, stalled) = match held(progress) {
        Some(held) => (
            DUPLICATE_CAPTURE,
            format!(
                "{held} That leaves this one no hub. Delete one of them, or recreate this one with another blobContainer."
            ),
            true,
        ),
        None => (
            "NoHubSelected",
            "No hub of the namespace matches spec.source.eventHubs and is not in excludeEventHubs. Correct those, or create the hub."
                .into(),
            false,
        ),
    };
    Some(Problem {
        reason: reason.into(),
        message,
        stalled,
    })
}

/// A sentence, if any hub is left to an older resource.
pub(super) fn held(progress: &Progress) -> Option<String> {
    let held = || progress.hubs.iter().filter(|it| it.held_by.is_some());
    let elders = BTreeSet::from_iter(held().filter_map(|it| it.held_by.as_deref()));
    let who = match (elders.first()?, elders.len() - 1) {
        (elder, 0) => format!("{elder} selects"),
        (elder, more) => format!("{elder}, and {more} more, select"),
    };
    let hubs = names::hubs(&Vec::from_iter(held().map(|it| &it.known.name)));
    Some(format!(
        "The older EventHubCapture {who} {hubs} with the same checkpoint."
    ))
}

pub(super) fn of_polling(facts: &Facts) -> Option<Problem> {
    let pod = facts.fleet().unreachable_pod()?;
    Some(problems::unreachable(pod, "workers are not scaled down"))
}

/// Of any pod that runs, since an outdated one closes windows too.
pub(super) fn of_clocks(facts: &Facts) -> Option<Problem> {
    facts.fleet().live_pods().find_map(|pod| {
        let problem = facts.fleet().report(pod)?.clock_problem.clone()?;
        Some(Problem {
            message: format!("Pod {} reports that {}", pod.name, problem.message),
            ..problem
        })
    })
}

fn has_reason(found: &[Problem], problem: &Problem) -> bool {
    found.iter().any(|it| it.reason == problem.reason)
}
