//! Watches one namespace, or all, and keeps a task running for each resource in it.

use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::{Arc, PoisonError, RwLock};

use futures::StreamExt;
use futures::stream::{BoxStream, select_all};
use k8s_openapi::NamespaceResourceScope;
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Resource};
use serde::de::DeserializeOwned;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;
use tracing::{Instrument, info_span, warn};

use super::context::Context;
use super::labels::{MANAGED_BY, MANAGER};
use super::observe::{Affected, Cache, Capture, Change, Key, Reports};
use super::resource_context::ResourceContext;
use super::{poll, publish, reconcile};

/// Small pages bound the memory that a listing takes.
const PAGE_SIZE: u32 = 100;

/// Dropping it stops the task.
struct Task {
    resource: Arc<ResourceContext>,
    handle: AbortOnDropHandle<()>,
}

/// Never returns. Dropping the future stops every task.
pub(super) async fn run(context: &Arc<Context>, namespace: Option<&str>) {
    let everything = watcher::Config::default().page_size(PAGE_SIZE);
    let children = everything
        .clone()
        .labels(&format!("{MANAGED_BY}={MANAGER}"));
    let mut changes = select_all([
        changes(context, namespace, everything, Change::Capture),
        changes(context, namespace, children.clone(), Change::ConfigMap),
        changes(context, namespace, children.clone(), Change::Deployment),
        changes(context, namespace, children, Change::Pod),
    ]);
    let shared = Arc::new(RwLock::new(Cache::default()));
    let mut tasks: HashMap<Key, Task> = HashMap::new();

    while let Some(change) = changes.next().await {
        let mut cache = shared.write().unwrap_or_else(PoisonError::into_inner);
        let keys = match cache.update(change) {
            _ if !cache.is_complete() => continue,
            Affected::These(keys) => keys,
            Affected::All => cache.keys().chain(tasks.keys()).cloned().collect(),
        };
        for key in keys {
            match (cache.capture(&key), tasks.get(&key)) {
                (Some(capture), Some(task))
                    if task.resource.uid == capture.uid && !task.handle.is_finished() =>
                {
                    task.resource.changed.notify_one();
                }
                (Some(capture), _) => drop(tasks.insert(key, start(context, &shared, capture))),
                (None, _) => drop(tasks.remove(&key)),
            }
        }
    }
}

fn start(context: &Arc<Context>, cache: &Arc<RwLock<Cache>>, capture: &Capture) -> Task {
    let resource = Arc::new(ResourceContext::new(context, cache, capture));
    let (reports_in, reports) = watch::channel(Reports::default());
    let (status_in, status) = watch::channel(capture.status.clone());
    let (it, written) = (resource.clone(), capture.status.clone());
    let loops = async move {
        tokio::join!(
            poll::run(&it, reports_in),
            reconcile::run(&it, reports, status_in),
            publish::run(&it, written, status),
        );
    };
    let span = info_span!("capture", resource = %capture.key);
    Task {
        resource,
        handle: AbortOnDropHandle::new(tokio::spawn(loops.instrument(span))),
    }
}

fn changes<K>(
    context: &Arc<Context>,
    namespace: Option<&str>,
    config: watcher::Config,
    wrap: fn(Box<watcher::Event<K>>) -> Change,
) -> BoxStream<'static, Change>
where
    K: Resource<Scope = NamespaceResourceScope, DynamicType = ()>
        + Clone
        + Debug
        + DeserializeOwned
        + Send
        + 'static,
{
    let client = context.client.clone();
    let api = match namespace {
        Some(namespace) => Api::<K>::namespaced(client, namespace),
        None => Api::all(client),
    };
    let (errors, scope) = (
        context.metrics.watch_errors.clone(),
        namespace.unwrap_or("all namespaces").to_owned(),
    );
    let events = watcher(api, config).default_backoff().filter_map(move |event| {
        let event = event.inspect_err(|error| {
            errors.inc();
            warn!(%error, "cannot watch {} in {scope}; if this lasts, check the CRD and the operator's roles", K::plural(&()));
        });
        std::future::ready(event.ok().map(|event| wrap(Box::new(event))))
    });
    events.boxed()
}
