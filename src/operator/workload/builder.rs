//! A resource's ConfigMap and Deployments.

use std::collections::BTreeMap;

use k8s_openapi::api::apps::v1::{
    Deployment, DeploymentSpec, DeploymentStrategy, RollingUpdateDeployment,
};
use k8s_openapi::api::core::v1::{ConfigMap, PodTemplateSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, OwnerReference};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::api::ObjectMeta;

use super::pod::{self, PodPlan};
use crate::operator::children::{DesiredChild, DesiredShard};
use crate::operator::kind::Kind;
use crate::operator::labels::{MANAGED_BY, MANAGER, REVISION, SHARD, SHARDS};
use crate::operator::observe::ObservedResource;
use crate::operator::settings::WorkerSettings;

/// A Deployment takes this many seconds for no deadline, and wants `minReadySeconds` below it.
const NEVER: i32 = i32::MAX;

/// What becomes of a shard's outdated pod.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Predecessor {
    /// This keeps a working pod through a bad upgrade.
    GoesWhenReplaced,
    /// Some of its partitions pass to another shard, which has yet to take them.
    Stays,
    GoesNow,
}

pub(crate) struct Workload<'a, K: Kind> {
    pub owner: &'a ObservedResource<K>,
    /// Children are named `OWNER-ROLE-config` and `OWNER-ROLE-SHARD`. With a word of its own, no
    /// kind's children can have the name of another's.
    pub role: &'static str,
    pub settings: &'a WorkerSettings,
    pub operator_version: &'a str,
    pub pod: PodPlan,
}

impl<K: Kind> Workload<'_, K> {
    pub(crate) fn config_map(&self, files: BTreeMap<String, String>) -> DesiredChild<ConfigMap> {
        DesiredChild::new(ConfigMap {
            metadata: self.metadata(self.child_name("config"), self.labels()),
            data: Some(files),
            ..Default::default()
        })
    }

    /// A worker reads its files once, so `revision` must digest them along with the pod.
    pub(crate) fn shard(
        &self,
        index: u32,
        count: u32,
        revision: impl FnOnce(&PodTemplateSpec) -> String,
        predecessor: impl FnOnce(&str) -> Predecessor,
    ) -> DesiredShard {
        let mut labels = self.labels();
        labels.extend([
            (SHARD.into(), index.to_string()),
            (SHARDS.into(), count.to_string()),
        ]);
        let config_map = &self.child_name("config");
        let mut template =
            pod::template(self.settings, &self.pod, config_map, &labels, index, count);
        let revision = revision(&template);
        let annotations = &mut template.metadata.get_or_insert_default().annotations;
        annotations
            .get_or_insert_default()
            .insert(REVISION.into(), revision.clone());
        let deployment = Deployment {
            metadata: self.metadata(self.child_name(&index.to_string()), labels),
            spec: Some(self.deployment_spec(index, predecessor(&revision), template)),
            status: None,
        };
        DesiredShard {
            deployment: DesiredChild::new(deployment),
            revision,
        }
    }

    fn child_name(&self, suffix: &str) -> String {
        format!("{}-{}-{suffix}", self.owner.key.name, self.role)
    }

    fn deployment_spec(
        &self,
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
                    (K::OWNER_LABEL.into(), self.owner.key.name.clone()),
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

    fn labels(&self) -> BTreeMap<String, String> {
        let labels = [
            ("app.kubernetes.io/name", MANAGER),
            ("app.kubernetes.io/instance", &self.owner.key.name),
            ("app.kubernetes.io/component", "worker"),
            ("app.kubernetes.io/version", self.operator_version),
            ("app.kubernetes.io/part-of", MANAGER),
            (MANAGED_BY, MANAGER),
            (K::OWNER_LABEL, &self.owner.key.name),
        ];
        labels
            .into_iter()
            .map(|(key, value)| (key.into(), value.into()))
            .collect()
    }

    fn metadata(&self, name: String, labels: BTreeMap<String, String>) -> ObjectMeta {
        ObjectMeta {
            name: Some(name),
            labels: Some(labels),
            owner_references: Some(vec![OwnerReference {
                api_version: K::api_version(&()).into(),
                kind: K::kind(&()).into(),
                name: self.owner.key.name.clone(),
                uid: self.owner.uid.clone(),
                controller: Some(true),
                block_owner_deletion: None,
            }]),
            ..Default::default()
        }
    }
}
