//! The children that a resource should have: one ConfigMap, and one Deployment for each shard.
//!
//! Not a StatefulSet, which would leave a pod on a dead node unreplaced.

mod config;
mod pod;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use kube::Resource;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::WorkerSettings;
use super::labels::{CAPTURE, MANAGED_BY, MANAGER, REVISION, SHARD, SHARDS};
use super::observe::{Capture, Snapshot};
use super::poll::Reports;
use super::rollout::{Predecessor, Rollout};
use crate::api::{EventHubCapture, EventHubCaptureSpec};

/// A Deployment takes this many seconds for no deadline, and wants `minReadySeconds` below it.
const NEVER: i32 = i32::MAX;

/// The default is no workers at all.
#[derive(Debug, Default)]
pub(super) struct Children {
    pub config_map: Option<Manifest>,
    pub shards: Vec<Shard>,
    /// Deployments beyond `shards` that are still capturing.
    surplus: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Shard {
    pub deployment: Manifest,
    /// What an up-to-date pod is annotated with.
    pub revision: String,
}

#[derive(Debug)]
pub(super) struct Manifest {
    pub name: String,
    pub object: Value,
    pub digest: String,
}

impl Children {
    pub(super) fn keeps(&self, deployment: &str) -> bool {
        self.shards
            .iter()
            .map(|shard| &shard.deployment.name)
            .chain(&self.surplus)
            .any(|name| name == deployment)
    }
}

pub(super) fn build(
    settings: &WorkerSettings,
    operator_version: &str,
    spec: &EventHubCaptureSpec,
    snapshot: &Snapshot,
    reports: &Reports,
    target: u32,
) -> Children {
    let capture = &snapshot.capture;
    let config_name = format!("{}-worker-config", capture.key.name);
    let files = config::files(settings, spec, capture);
    let rollout = Rollout {
        snapshot,
        reports,
        target,
    };

    let shard = |index: u32| {
        let count = rollout.shard_count(index);
        let mut labels = labels(capture, operator_version);
        labels.extend([
            (SHARD.into(), index.to_string()),
            (SHARDS.into(), count.to_string()),
        ]);
        let mut template = pod::template(settings, spec, &config_name, &labels, index, count);
        // A worker reads its files once, so a change in them must replace it.
        let revision = digest(&json!([template, files]));
        template["metadata"]["annotations"][REVISION] = revision.as_str().into();
        let (unavailable, ready_seconds) = match rollout.predecessor(index, &revision) {
            Predecessor::GoesWhenReplaced => (0, 0),
            Predecessor::Stays => (0, NEVER - 1),
            Predecessor::GoesNow => (1, 0),
        };
        let deployment = json!({
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "spec": {
                "replicas": 1,
                "paused": false,
                "minReadySeconds": ready_seconds,
                "progressDeadlineSeconds": NEVER,
                "revisionHistoryLimit": 1,
                "selector": {"matchLabels": {CAPTURE: capture.key.name, SHARD: index.to_string()}},
                "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1, "maxUnavailable": unavailable}},
                "template": template,
            },
        });
        let name = format!("{}-worker-{index}", capture.key.name);
        Shard {
            deployment: manifest(capture, name, &labels, deployment),
            revision,
        }
    };
    let shards = (0..target).map(shard).collect();

    let surplus = snapshot
        .deployments
        .iter()
        .filter(|it| it.shard.is_some_and(|shard| shard >= target));
    let keep = rollout.keeps_old_shards();
    let config_map = json!({"apiVersion": "v1", "kind": "ConfigMap", "data": files});
    Children {
        config_map: Some(manifest(
            capture,
            config_name,
            &labels(capture, operator_version),
            config_map,
        )),
        shards,
        surplus: surplus.filter(|_| keep).map(|it| it.name.clone()).collect(),
    }
}

fn labels(capture: &Capture, operator_version: &str) -> BTreeMap<String, String> {
    let labels = [
        ("app.kubernetes.io/name", MANAGER),
        ("app.kubernetes.io/instance", &capture.key.name),
        ("app.kubernetes.io/component", "worker"),
        ("app.kubernetes.io/version", operator_version),
        ("app.kubernetes.io/part-of", MANAGER),
        (MANAGED_BY, MANAGER),
        (CAPTURE, &capture.key.name),
    ];
    labels
        .into_iter()
        .map(|(key, value)| (key.into(), value.into()))
        .collect()
}

fn manifest(
    capture: &Capture,
    name: String,
    labels: &BTreeMap<String, String>,
    mut object: Value,
) -> Manifest {
    object["metadata"] = json!({
        "name": name,
        "labels": labels,
        "ownerReferences": [{
            "apiVersion": EventHubCapture::api_version(&()),
            "kind": EventHubCapture::kind(&()),
            "name": capture.key.name,
            "uid": capture.uid,
            "controller": true,
        }],
    });
    Manifest {
        name,
        digest: digest(&object),
        object,
    }
}

fn digest(value: &Value) -> String {
    format!("{:.16x}", Sha256::digest(value.to_string()))
}
