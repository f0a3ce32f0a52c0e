//! Each thing that can be wrong, in words that name the cause and the remedy.

use jiff::SignedDuration;

use super::Facts;
use crate::operator::apply::ApplyFailure;
use crate::operator::observe::{PodFault, WorkerPod};
use crate::operator::poll::PollResult;
use crate::protocol::OWNED_BY_ANOTHER;
use crate::protocol::{PORT, Problem};

/// A worker that runs again after running out of memory is likely to do so again.
const OUT_OF_MEMORY_LINGERS: SignedDuration = SignedDuration::from_secs(120);
const START_LIMIT: SignedDuration = SignedDuration::from_secs(90);

fn problem(reason: &str, stalled: bool, message: String) -> Problem {
    Problem {
        reason: reason.into(),
        message,
        stalled,
    }
}

pub(super) fn of_apply(failure: &ApplyFailure) -> Problem {
    let (reason, stalled, remedy) = match failure {
        ApplyFailure::NameTaken(_) => (
            "NameTaken",
            true,
            "Remove it, or recreate this resource under another name.",
        ),
        ApplyFailure::Refused(..) => (
            "ApplyRefused",
            true,
            "Correct spec.workers, or the quota, policy or role that the message names.",
        ),
        ApplyFailure::Transient(..) => (
            "ApplyFailed",
            false,
            "The operator keeps trying; if this lasts, check the API server and its webhooks.",
        ),
    };
    problem(
        reason,
        stalled,
        format!(
            "Workers cannot be updated: {}. {remedy}",
            quoted(&failure.to_string())
        ),
    )
}

pub(super) fn of_pods(facts: &Facts) -> Option<Problem> {
    let lacks_pod = |shard| !facts.current_pods().any(|pod| pod.shard == shard);
    let refused = facts.snapshot.deployments.iter().filter(|it| lacks_pod(it.shard)).find_map(|it| {
        let message = format!(
            "Deployment {} cannot create its pod: {}. Create the ServiceAccount or PriorityClass, or relax the quota or policy, that the message names.",
            it.name,
            quoted(it.refusal.as_ref()?),
        );
        Some(problem("PodRefused", true, message))
    });
    refused.or_else(|| facts.current_pods().find_map(|pod| of_pod(facts, pod)))
}

fn of_pod(facts: &Facts, pod: &WorkerPod) -> Option<Problem> {
    let name = &pod.name;
    Some(match &pod.fault {
        Some(PodFault::Unschedulable(why)) => problem(
            "Unschedulable",
            false,
            format!(
                "No node can run pod {name}: {}. Add capacity, or change the resources, nodeSelector, affinity or tolerations in spec.workers.",
                quoted(why)
            ),
        ),
        Some(PodFault::ImagePull(image)) => problem(
            "ImagePullFailed",
            true,
            format!(
                "Pod {name} cannot pull {image}. Check the chart's image values, and that its imagePullSecrets exist in this namespace."
            ),
        ),
        Some(PodFault::OutOfMemory { at })
            if !pod.started || facts.now.duration_since(*at) < OUT_OF_MEMORY_LINGERS =>
        {
            problem(
                "OutOfMemory",
                true,
                format!(
                    "Pod {name} was killed for exceeding its memory limit. Raise spec.workers.resources.limits.memory."
                ),
            )
        }
        Some(PodFault::Killed) => problem(
            "WorkerCrashing",
            true,
            format!(
                "Pod {name} keeps being killed (exit code 137), and Kubernetes gives no cause. The likely one is memory: raise spec.workers.resources.limits.memory. \
                 A failed probe would show in: kubectl describe pod {name}"
            ),
        ),
        Some(PodFault::Crashed(why)) => problem(
            "WorkerCrashing",
            true,
            format!(
                "Pod {name} does not stay up ({}). See: kubectl logs --previous {name}",
                quoted(why)
            ),
        ),
        None if !pod.has_run && facts.now.duration_since(pod.created) > START_LIMIT => problem(
            "PodNotStarting",
            false,
            format!(
                "Pod {name} has not started after {} s. See its Events: kubectl describe pod {name}",
                START_LIMIT.as_secs()
            ),
        ),
        _ => return None,
    })
}

/// What the up-to-date workers say themselves; one that needs a person comes first.
pub(super) fn of_workers(facts: &Facts, settled: bool) -> Option<Problem> {
    let problems = facts
        .current_pods()
        .filter_map(|pod| facts.poll_result(pod))
        .flat_map(PollResult::problems);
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
    let message = format!(
        "The operator gets no report from pod {}, so Ready follows the pods' readiness and workers are not scaled down. \
         Check the pod's node, and that NetworkPolicies let the operator reach port {PORT}.",
        pod.name,
    );
    Some(problem("WorkersUnreachable", false, message))
}

/// Kubernetes' own words, kept short enough to leave room for the remedy.
fn quoted(text: &str) -> &str {
    text[..text.floor_char_boundary(600)].trim_end_matches(['.', ' ', '\n'])
}
