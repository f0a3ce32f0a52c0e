//! The children that a resource should have, whatever its kind.

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::{Resource, ResourceExt};
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

/// The default is no workers at all.
#[derive(Debug, Default)]
pub(crate) struct Children {
    pub config_map: Option<DesiredChild<ConfigMap>>,
    pub shards: Vec<DesiredShard>,
    /// Deployments beyond `shards` that are still needed.
    pub surplus: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct DesiredShard {
    pub deployment: DesiredChild<Deployment>,
    /// What an up-to-date pod is annotated with.
    pub revision: String,
}

#[derive(Debug)]
pub(crate) struct DesiredChild<T> {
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

/// Of the JSON with its keys sorted, so that the order of a type's fields doesn't count.
pub(super) fn digest(value: &impl Serialize) -> String {
    format!("{:.16x}", Sha256::digest(json!(value).to_string()))
}
