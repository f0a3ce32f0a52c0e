//! The children that a resource should have: one ConfigMap, and one Deployment for each shard.
//!
//! Not a StatefulSet, which would leave a pod on a dead node unreplaced.

mod config;
mod pod;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use k8s_openapi::api::apps::v1::{
    Deployment, DeploymentSpec, DeploymentStrategy, RollingUpdateDeployment,
};
use k8s_openapi::api::core::v1::{ConfigMap, PodTemplateSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, OwnerReference};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::api::ObjectMeta;
use kube::{Resource, ResourceExt};
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::labels::{CAPTURE, MANAGED_BY, MANAGER, REVISION, SHARD, SHARDS};
use super::observe::{Capture, Reports, Snapshot};
use super::rollout::{Predecessor, Rollout};
use super::settings::WorkerSettings;
use crate::api::{EventHubCapture, EventHubCaptureSpec};

/// A Deployment takes this many seconds for no deadline, and wants `minReadySeconds` below it.
const NEVER: i32 = i32::MAX;

/// The default is no workers at all.
#[derive(Debug, Default)]
pub(super) struct Children {
    pub config_map: Option<DesiredChild<ConfigMap>>,
    pub shards: Vec<DesiredShard>,
    /// Deployments beyond `shards` that are still capturing.
    surplus: Vec<String>,
}

#[derive(Debug)]
pub(super) struct DesiredShard {
    pub deployment: DesiredChild<Deployment>,
    /// What an up-to-date pod is annotated with.
    pub revision: String,
}

#[derive(Debug)]
pub(super) struct DesiredChild<T> {
    pub name: String,
    pub object: T,
    pub digest: String,
}

impl<T: Resource + Serialize> DesiredChild<T> {
    pub(super) fn new(object: T) -> Self {
        Self {
            name: object.name_any(),
            digest: digest(&object),
            object,
        }
    }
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
        let revision = digest(&(&template, &files));
        let annotations = &mut template.metadata.get_or_insert_default().annotations;
        annotations
            .get_or_insert_default()
            .insert(REVISION.into(), revision.clone());
        let predecessor = rollout.predecessor(index, &revision);
        let name = format!("{}-worker-{index}", capture.key.name);
        let deployment = Deployment {
            metadata: metadata(capture, name, labels),
            spec: Some(deployment_spec(capture, index, predecessor, template)),
            status: None,
        };
        DesiredShard {
            deployment: DesiredChild::new(deployment),
            revision,
        }
    };
    let shards = (0..target).map(shard).collect();

    let surplus = snapshot
        .deployments
        .iter()
        .filter(|it| it.shard.is_some_and(|shard| shard >= target));
    let keep = rollout.keeps_old_shards();
    let config_map = ConfigMap {
        metadata: metadata(capture, config_name, labels(capture, operator_version)),
        data: Some(files),
        ..Default::default()
    };
    Children {
        config_map: Some(DesiredChild::new(config_map)),
        shards,
        surplus: surplus.filter(|_| keep).map(|it| it.name.clone()).collect(),
    }
}

fn deployment_spec(
    capture: &Capture,
    shard: u32,
    predecessor: Predecessor,
    template: PodTemplateSpec,
) -> DeploymentSpec {
    let (unavailable, ready_seconds) = match predecessor {
        Predecessor::GoesWhenReplaced => (0, 0),
        Predecessor::Stays => (0, NEVER - 1),
        Predecessor::GoesNow => (1, 0),
    };
    DeploymentSpec {
        replicas: Some(1),
        paused: Some(false),
        min_ready_seconds: Some(ready_seconds),
        progress_deadline_seconds: Some(NEVER),
        revision_history_limit: Some(1),
        selector: LabelSelector {
            match_labels: Some(BTreeMap::from([
                (CAPTURE.into(), capture.key.name.clone()),
                (SHARD.into(), shard.to_string()),
            ])),
            match_expressions: None,
        },
        strategy: Some(DeploymentStrategy {
            type_: Some("RollingUpdate".into()),
            rolling_update: Some(RollingUpdateDeployment {
                max_surge: Some(IntOrString::Int(1)),
                max_unavailable: Some(IntOrString::Int(unavailable)),
            }),
        }),
        template,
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

fn metadata(capture: &Capture, name: String, labels: BTreeMap<String, String>) -> ObjectMeta {
    ObjectMeta {
        name: Some(name),
        labels: Some(labels),
        owner_references: Some(vec![OwnerReference {
            api_version: EventHubCapture::api_version(&()).into(),
            kind: EventHubCapture::kind(&()).into(),
            name: capture.key.name.clone(),
            uid: capture.uid.clone(),
            controller: Some(true),
            block_owner_deletion: None,
        }]),
        ..Default::default()
    }
}

/// Of the JSON with its keys sorted, so that the order of a type's fields doesn't count.
pub(super) fn digest(value: &impl Serialize) -> String {
    format!("{:.16x}", Sha256::digest(json!(value).to_string()))
}
