//! A worker's pod, and what Kubernetes says is wrong with it.

use std::net::IpAddr;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::{ContainerStateTerminated, ContainerStatus, Pod, PodCondition};
use kube::ResourceExt;

use super::child::number_label;
use crate::operator::labels::{CONTAINER, REVISION, SHARD, SHARDS};

/// After this the kubelet, too, forgets a container's earlier crashes.
const LONG_RUN: SignedDuration = SignedDuration::from_mins(10);
/// 128 + SIGKILL.
const KILLED_EXIT_CODE: i32 = 137;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct WorkerPod {
    pub name: String,
    pub created: Timestamp,
    pub shard: Option<u32>,
    pub shards: Option<u32>,
    pub revision: String,
    pub address: Option<IpAddr>,
    /// When a pod that is being deleted will be killed.
    pub deadline: Option<Timestamp>,
    /// Evicted or otherwise over, though the object remains.
    pub finished: bool,
    /// The process answers its startup probe, and so is claiming its partitions.
    pub started: bool,
    /// It has started, now or before a restart.
    pub has_run: bool,
    pub ready: bool,
    pub fault: Option<PodFault>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum PodFault {
    Unschedulable(String),
    ImagePull(String),
    OutOfMemory {
        at: Timestamp,
    },
    /// By SIGKILL, again and again, with no cause given. containerd can miss that memory ran out.
    Killed,
    Crashed(String),
}

impl WorkerPod {
    pub(crate) fn is_live(&self) -> bool {
        self.deadline.is_none() && !self.finished
    }
}

impl From<Pod> for WorkerPod {
    fn from(mut pod: Pod) -> Self {
        let status = pod.status.take().unwrap_or_default();
        let condition = |kind: &str| {
            status
                .conditions
                .iter()
                .flatten()
                .find(|it| it.type_ == kind)
        };
        let container = status
            .container_statuses
            .iter()
            .flatten()
            .find(|it| it.name == CONTAINER);
        let specified = pod
            .spec
            .iter()
            .flat_map(|spec| &spec.containers)
            .find(|it| it.name == CONTAINER);
        let image = specified
            .and_then(|it| it.image.as_deref())
            .unwrap_or_default();
        Self {
            name: pod.name_any(),
            created: pod
                .creation_timestamp()
                .map(|time| time.0)
                .unwrap_or_default(),
            shard: number_label(&pod.metadata, SHARD),
            shards: number_label(&pod.metadata, SHARDS),
            revision: pod.annotations().get(REVISION).cloned().unwrap_or_default(),
            address: status
                .pod_ip
                .as_ref()
                .and_then(|address| address.parse().ok()),
            deadline: pod.metadata.deletion_timestamp.as_ref().map(|time| time.0),
            finished: matches!(status.phase.as_deref(), Some("Failed" | "Succeeded")),
            started: container.is_some_and(|it| it.started == Some(true)),
            has_run: container.is_some_and(has_run),
            ready: condition("Ready").is_some_and(|it| it.status == "True"),
            fault: condition("PodScheduled")
                .and_then(scheduling_fault)
                .or_else(|| container_fault(container?, image)),
        }
    }
}

fn has_run(container: &ContainerStatus) -> bool {
    let exited = container
        .state
        .as_ref()
        .is_some_and(|state| state.terminated.is_some());
    container.started == Some(true) || exited || container.restart_count > 0
}

fn scheduling_fault(scheduled: &PodCondition) -> Option<PodFault> {
    (scheduled.reason.as_deref() == Some("Unschedulable"))
        .then(|| PodFault::Unschedulable(scheduled.message.clone().unwrap_or_default()))
}

fn container_fault(container: &ContainerStatus, image: &str) -> Option<PodFault> {
    let state = container.state.as_ref()?;
    let waiting = state.waiting.as_ref();
    let waiting_for = waiting
        .and_then(|it| it.reason.as_deref())
        .unwrap_or_default();
    if matches!(
        waiting_for,
        "ErrImagePull" | "ImagePullBackOff" | "ErrImageNeverPull" | "InvalidImageName"
    ) {
        return Some(PodFault::ImagePull(image.into()));
    }
    let exit = state
        .terminated
        .as_ref()
        .or_else(|| container.last_state.as_ref()?.terminated.as_ref());
    let detail = waiting
        .and_then(|it| it.message.as_deref())
        .unwrap_or_default();
    match exit {
        // The runtime says so only in words when memory runs out before the program has begun.
        Some(exit)
            if exit.reason.as_deref() == Some("OOMKilled")
                || exit
                    .message
                    .as_ref()
                    .is_some_and(|it| it.contains("OOM-killed")) =>
        {
            Some(PodFault::OutOfMemory {
                at: exit
                    .finished_at
                    .as_ref()
                    .map(|time| time.0)
                    .unwrap_or_default(),
            })
        }
        _ if waiting_for.ends_with("Error") => {
            Some(PodFault::Crashed(format!("{waiting_for}: {detail}")))
        }
        Some(exit) if container.started != Some(true) && is_repeated(exit, container) => {
            Some(match exit.exit_code {
                KILLED_EXIT_CODE => PodFault::Killed,
                code => PodFault::Crashed(format!("exit code {code}")),
            })
        }
        _ => None,
    }
}

/// A first exit, or one after a long run, is mended by the restart that follows it.
fn is_repeated(exit: &ContainerStateTerminated, container: &ContainerStatus) -> bool {
    let has_restarted = container.state.iter().any(|it| it.running.is_some());
    let run = exit.started_at.as_ref().zip(exit.finished_at.as_ref());
    container.restart_count > i32::from(has_restarted)
        && run.is_none_or(|(from, to)| to.0.duration_since(from.0) < LONG_RUN)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::operator::tests::values::{at, merged};

    fn fault(container: Value) -> Option<PodFault> {
        let base = json!({"name": "worker", "image": "what ran last", "imageID": "", "ready": false, "restartCount": 0});
        let spec = json!({"containers": [{"name": "worker", "image": "example/worker:1"}]});
        let pod = json!({"metadata": {}, "spec": spec, "status": {"containerStatuses": [merged(base, container)]}});
        WorkerPod::from(serde_json::from_value::<Pod>(pod).unwrap()).fault
    }

    #[test]
    fn container_states_are_told_apart() {
        let waiting = |reason| json!({"waiting": {"reason": reason, "message": "why"}});
        let exit = |reason| json!({"terminated": {"reason": reason, "exitCode": 137, "finishedAt": at(5)}});
        let after =
            |state, last| fault(json!({"state": state, "lastState": last, "restartCount": 2}));

        assert_eq!(fault(json!({"state": waiting("ContainerCreating")})), None);
        assert_eq!(fault(json!({"state": exit("Error")})), None);
        assert_eq!(
            fault(json!({"state": waiting("ImagePullBackOff")})),
            Some(PodFault::ImagePull("example/worker:1".into()))
        );
        assert_eq!(
            fault(json!({"state": waiting("CreateContainerError")})),
            Some(PodFault::Crashed("CreateContainerError: why".into()))
        );
        assert_eq!(
            after(waiting("CrashLoopBackOff"), exit("OOMKilled")),
            Some(PodFault::OutOfMemory { at: at(5) })
        );
        assert_eq!(
            after(waiting("CrashLoopBackOff"), exit("Error")),
            Some(PodFault::Killed)
        );
        assert_eq!(
            fault(
                json!({"state": {"running": {}}, "started": true, "lastState": exit("Error"), "restartCount": 2})
            ),
            None
        );
    }

    #[test]
    fn a_lone_exit_is_no_crash_loop() {
        let restarting = |restarts: i32, ran_seconds| {
            let exit = json!({"exitCode": 1, "startedAt": at(0), "finishedAt": at(ran_seconds)});
            fault(
                json!({"state": {"running": {}}, "lastState": {"terminated": exit}, "restartCount": restarts}),
            )
        };
        assert_eq!(restarting(1, 5), None);
        assert_eq!(restarting(7, 86_400), None);
        assert_eq!(
            restarting(2, 5),
            Some(PodFault::Crashed("exit code 1".into()))
        );
    }
}
