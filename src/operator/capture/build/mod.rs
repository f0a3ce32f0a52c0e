//! Builds a capture's children.

mod config;
mod pod;
#[cfg(test)]
mod tests;

use k8s_openapi::api::core::v1::PodTemplateSpec;

use super::rollout::Rollout;
use crate::api::{EventHubCapture, EventHubCaptureSpec, StartStatus};
use crate::operator::children::{Children, digest};
use crate::operator::observe::{Reports, Snapshot};
use crate::operator::settings::WorkerSettings;
use crate::operator::workload::Workload;
use crate::protocol::Report;

pub(super) fn build(
    settings: &WorkerSettings,
    operator_version: &str,
    spec: &EventHubCaptureSpec,
    start: &StartStatus,
    snapshot: &Snapshot<EventHubCapture>,
    reports: &Reports<Report>,
    target: u32,
) -> Children {
    let workload = Workload {
        owner: &snapshot.resource,
        role: "worker",
        settings,
        operator_version,
        pod: pod::plan(settings, spec),
    };
    let files = config::files(settings, spec, snapshot);
    // An edit of the start counts towards the revision only through its `applied_generation`.
    let mut unedited = spec.clone();
    unedited.start.clone_from(&start.initial);
    let unedited_files = config::files(settings, &unedited, snapshot);
    let rollout = Rollout {
        snapshot,
        reports,
        target,
    };

    let revision = |template: &PodTemplateSpec| match start.applied_generation {
        0 => digest(&(template, &unedited_files)),
        generation => digest(&(template, &unedited_files, generation)),
    };
    let shard = |index: u32| {
        let predecessor = |revision: &str| rollout.predecessor(index, revision);
        workload.shard(index, rollout.shard_count(index), revision, predecessor)
    };

    let surplus = snapshot
        .deployments
        .iter()
        .filter(|it| it.shard.is_some_and(|shard| shard >= target));
    let keep = rollout.keeps_old_shards();
    Children {
        config_map: Some(workload.config_map(files)),
        shards: (0..target).map(shard).collect(),
        surplus: surplus.filter(|_| keep).map(|it| it.name.clone()).collect(),
    }
}
