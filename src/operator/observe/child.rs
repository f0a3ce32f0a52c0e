//! A ConfigMap or a Deployment of ours.

use std::collections::BTreeMap;

use k8s_openapi::api::apps::v1::Deployment;
use kube::api::ObjectMeta;

use crate::operator::labels::{SHARD, SHARDS};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Child {
    pub name: String,
    pub version: ChildVersion,
    pub shard: Option<u32>,
    pub shards: Option<u32>,
    /// Why the API server will not create a Deployment's pod.
    pub refusal: Option<String>,
}

/// Changes when someone edits the object, but not when its status changes.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ChildVersion {
    uid: Option<String>,
    generation_or_version: Option<String>,
    labels: Option<BTreeMap<String, String>>,
    owners: Vec<String>,
}

impl From<&ObjectMeta> for ChildVersion {
    fn from(meta: &ObjectMeta) -> Self {
        Self {
            uid: meta.uid.clone(),
            // A ConfigMap has no generation, and no status either.
            generation_or_version: meta
                .generation
                .map(|number| number.to_string())
                .or_else(|| meta.resource_version.clone()),
            labels: meta.labels.clone(),
            owners: meta
                .owner_references
                .iter()
                .flatten()
                .map(|owner| owner.uid.clone())
                .collect(),
        }
    }
}

impl From<&ObjectMeta> for Child {
    fn from(meta: &ObjectMeta) -> Self {
        Self {
            name: meta.name.clone().unwrap_or_default(),
            version: meta.into(),
            shard: number_label(meta, SHARD),
            shards: number_label(meta, SHARDS),
            refusal: None,
        }
    }
}

impl From<Deployment> for Child {
    fn from(deployment: Deployment) -> Self {
        let conditions = deployment
            .status
            .and_then(|status| status.conditions)
            .unwrap_or_default();
        let failure = conditions
            .into_iter()
            .find(|it| it.type_ == "ReplicaFailure" && it.status == "True");
        Self {
            refusal: failure.and_then(|it| it.message),
            ..Self::from(&deployment.metadata)
        }
    }
}

pub(super) fn number_label(meta: &ObjectMeta, label: &str) -> Option<u32> {
    meta.labels.as_ref()?.get(label)?.parse().ok()
}
