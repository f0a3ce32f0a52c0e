//! What can be wrong with a resource's children, in words that name the cause and the remedy.

use jiff::{SignedDuration, Timestamp};

use super::observe::{Child, PodFault, WorkerPod};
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

pub(super) fn name_taken(cause: &str) -> Problem {
    let remedy = "Remove it, or recreate this resource under another name.";
    problem("NameTaken", true, not_updated(cause, remedy))
}

pub(super) fn apply_refused(cause: &str) -> Problem {
    let remedy = "Correct spec.workers, or the quota, policy or role that the message names.";
    problem("ApplyRefused", true, not_updated(cause, remedy))
}

pub(super) fn apply_failed(cause: &str) -> Problem {
    let remedy = "The operator keeps trying; if this lasts, check the API server and its webhooks.";
    problem("ApplyFailed", false, not_updated(cause, remedy))
}

fn not_updated(cause: &str, remedy: &str) -> String {
    format!("Workers cannot be updated: {}. {remedy}", quoted(cause))
}

pub(super) fn of_deployment(deployment: &Child) -> Option<Problem> {
    let message = format!(
        "Deployment {} cannot create its pod: {}. Create the ServiceAccount or PriorityClass, or relax the quota or policy, that the message names.",
        deployment.name,
        quoted(deployment.refusal.as_ref()?),
    );
    Some(problem("PodRefused", true, message))
}

pub(super) fn of_pod(pod: &WorkerPod, now: Timestamp) -> Option<Problem> {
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
            if !pod.started || now.duration_since(*at) < OUT_OF_MEMORY_LINGERS =>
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
        None if !pod.has_run && now.duration_since(pod.created) > START_LIMIT => problem(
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

pub(super) fn unreachable(pod: &WorkerPod, consequence: &str) -> Problem {
    let message = format!(
        "The operator gets no report from pod {}, so Ready follows the pods' readiness and {consequence}. \
         Check the pod's node, and that NetworkPolicies and any service mesh let the operator reach port {PORT}.",
        pod.name,
    );
    problem("WorkersUnreachable", false, message)
}

/// Kubernetes' own words, kept short enough to leave room for the remedy.
fn quoted(text: &str) -> &str {
    text[..text.floor_char_boundary(600)].trim_end_matches(['.', ' ', '\n'])
}
