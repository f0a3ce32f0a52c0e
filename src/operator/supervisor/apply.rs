//! Brings a resource's children to what was built, and writes nothing while they are so.

use std::collections::HashMap;
use std::fmt::Debug;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::apps::v1::Deployment;
use kube::api::{DeleteParams, ObjectMeta, Patch, PatchParams};
use kube::{Api, Resource};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, timeout};
use tracing::{debug, warn};

use super::resource_context::ResourceContext;
use crate::operator::children::{Children, DesiredChild};
use crate::operator::context::API_TIMEOUT;
use crate::operator::kind::Kind;
use crate::operator::labels::{MANAGED_BY, MANAGER};
use crate::operator::metrics::WriteKind;
use crate::operator::observe::{Child, ChildVersion, Snapshot};
use crate::operator::problems;
use crate::protocol::Problem;

#[derive(Default)]
pub(crate) struct Applier {
    /// By child: the digest of what was sent, and the version that came of it. Comparing fields
    /// instead would take the API server's defaults and webhooks' changes for drift.
    applied: HashMap<String, (String, ChildVersion)>,
    retry: Option<Retry>,
}

struct Retry {
    failure: Problem,
    generation: i64,
    at: Instant,
    delays: ExponentialBackoff,
}

impl Applier {
    /// What stopped the last attempt.
    pub(crate) fn failure(&self) -> Option<&Problem> {
        self.retry.as_ref().map(|retry| &retry.failure)
    }

    /// After a failure it does nothing until a delay has passed or the spec has changed.
    pub(crate) async fn apply<K: Kind>(
        &mut self,
        resource: &ResourceContext<K>,
        snapshot: &Snapshot<K>,
        children: &Children,
    ) {
        let generation = snapshot.resource.generation;
        self.retry.take_if(|retry| retry.generation != generation);
        if self
            .retry
            .as_ref()
            .is_some_and(|retry| Instant::now() < retry.at)
        {
            return;
        }
        let earlier = self.retry.take();
        if let Err(failure) = self.apply_all(resource, snapshot, children).await {
            resource.context.metrics.apply_errors.inc();
            let fresh = || {
                ExponentialBuilder::new()
                    .with_jitter()
                    .without_max_times()
                    .build()
            };
            let mut delays = earlier.map_or_else(fresh, |retry| retry.delays);
            let at = Instant::now() + delays.next().unwrap_or_default();
            self.retry = Some(Retry {
                failure,
                generation,
                at,
                delays,
            });
        }
    }

    async fn apply_all<K: Kind>(
        &mut self,
        resource: &ResourceContext<K>,
        snapshot: &Snapshot<K>,
        children: &Children,
    ) -> Result<(), Problem> {
        if let Some(config) = &children.config_map {
            self.ensure(resource, config, &snapshot.config_maps).await?;
        }
        for shard in &children.shards {
            self.ensure(resource, &shard.deployment, &snapshot.deployments)
                .await?;
        }
        for surplus in snapshot
            .deployments
            .iter()
            .filter(|it| !children.keeps(&it.name))
        {
            let api = Api::<Deployment>::namespaced(
                resource.context.client.clone(),
                &resource.key.namespace,
            );
            let what = format!("the deletion of Deployment {}", surplus.name);
            resource.context.metrics.count_write(WriteKind::Child);
            let delete = async {
                match api.delete(&surplus.name, &DeleteParams::background()).await {
                    Err(kube::Error::Api(status)) if status.is_not_found() => Ok(()),
                    outcome => outcome.map(drop),
                }
            };
            call(resource, &what, delete).await?;
            self.applied.remove(&surplus.name);
        }
        Ok(())
    }

    async fn ensure<K: Kind, T>(
        &mut self,
        resource: &ResourceContext<K>,
        desired: &DesiredChild<T>,
        seen: &[Child],
    ) -> Result<(), Problem>
    where
        T: Resource<Scope = NamespaceResourceScope, DynamicType = ()>
            + Clone
            + Debug
            + Serialize
            + DeserializeOwned,
    {
        let DesiredChild {
            name,
            digest,
            object,
        } = desired;
        let seen = seen.iter().find(|child| child.name == *name);
        if let (Some(child), Some((sent, version))) = (seen, self.applied.get(name))
            && sent == digest
            && *version == child.version
        {
            return Ok(());
        }

        let api = Api::<T>::namespaced(resource.context.client.clone(), &resource.key.namespace);
        let what = format!("{} {name}", T::kind(&()));
        // Not in the cache: new, someone else's, or written by us so lately that the watch has yet to say.
        if seen.is_none()
            && let Some(existing) = call(resource, &what, api.get_metadata_opt(name)).await?
        {
            if !belongs_to::<K>(&existing.metadata, &resource.key.name) {
                let cause = format!("{what} exists and does not belong to this resource");
                return Err(logged(problems::name_taken, &cause));
            }
            if self.applied.get(name)
                == Some(&(digest.clone(), ChildVersion::from(&existing.metadata)))
            {
                return Ok(());
            }
        }
        debug!("applying {what}");
        resource.context.metrics.count_write(WriteKind::Child);
        let params = PatchParams::apply(MANAGER).force();
        let stored = call(
            resource,
            &what,
            api.patch_metadata(name, &params, &Patch::Apply(object)),
        )
        .await?;
        self.applied.insert(
            name.clone(),
            (digest.clone(), ChildVersion::from(&stored.metadata)),
        );
        Ok(())
    }
}

/// Either mark will do: labels can be edited, and a restore from backup drops owner references.
fn belongs_to<K: Kind>(child: &ObjectMeta, name: &str) -> bool {
    let label = |key: &str| {
        child
            .labels
            .as_ref()
            .and_then(|labels| labels.get(key))
            .map(String::as_str)
    };
    let mut owners = child.owner_references.iter().flatten();
    (label(MANAGED_BY) == Some(MANAGER) && label(K::OWNER_LABEL) == Some(name))
        || owners.any(|owner| owner.kind == K::kind(&()) && owner.name == name)
}

async fn call<K: Kind, T>(
    resource: &ResourceContext<K>,
    what: &str,
    request: impl Future<Output = kube::Result<T>>,
) -> Result<T, Problem> {
    let _permit = resource.context.applies.acquire().await;
    let why = match timeout(API_TIMEOUT, request).await {
        Ok(Ok(value)) => return Ok(value),
        // The same request would be refused again.
        Ok(Err(kube::Error::Api(status))) if matches!(status.code, 400 | 403 | 413 | 422) => {
            let cause = format!("the API server refused {what}: {}", status.message);
            return Err(logged(problems::apply_refused, &cause));
        }
        Ok(Err(kube::Error::Api(status))) => status.message,
        Ok(Err(error)) => error.to_string(),
        Err(_) => "the API server did not answer".into(),
    };
    let cause = format!("{what} could not be written: {why}");
    Err(logged(problems::apply_failed, &cause))
}

/// The log gets the whole cause, which a problem's message may cut short.
fn logged(problem: fn(&str) -> Problem, cause: &str) -> Problem {
    warn!("{cause}");
    problem(cause)
}
