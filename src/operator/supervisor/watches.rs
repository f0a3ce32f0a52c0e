//! Watches one kind of resource, and its children.

use std::fmt::Debug;

use futures::stream::{BoxStream, select_all};
use futures::{Stream, StreamExt};
use k8s_openapi::NamespaceResourceScope;
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Resource};
use serde::de::DeserializeOwned;
use tracing::warn;

use crate::operator::context::Context;
use crate::operator::kind::Kind;
use crate::operator::labels::{MANAGED_BY, MANAGER};
use crate::operator::observe::Change;

/// Small pages bound the memory that a listing takes.
const PAGE_SIZE: u32 = 100;

/// Never ends: a watch that fails is logged and begun again.
pub(super) fn changes<K: Kind>(
    context: &Context,
    namespace: Option<&str>,
) -> impl Stream<Item = Change<K>> {
    let everything = watcher::Config::default().page_size(PAGE_SIZE);
    let selector = format!("{MANAGED_BY}={MANAGER},{}", K::OWNER_LABEL);
    let children = everything.clone().labels(&selector);
    select_all([
        watch(context, namespace, everything, Change::Resource),
        watch(context, namespace, children.clone(), Change::ConfigMap),
        watch(context, namespace, children.clone(), Change::Deployment),
        watch(context, namespace, children, Change::Pod),
    ])
}

fn watch<T, K: Kind>(
    context: &Context,
    namespace: Option<&str>,
    config: watcher::Config,
    wrap: fn(Box<watcher::Event<T>>) -> Change<K>,
) -> BoxStream<'static, Change<K>>
where
    T: Resource<Scope = NamespaceResourceScope, DynamicType = ()>
        + Clone
        + Debug
        + DeserializeOwned
        + Send
        + 'static,
{
    let client = context.client.clone();
    let api = match namespace {
        Some(namespace) => Api::<T>::namespaced(client, namespace),
        None => Api::all(client),
    };
    let (errors, scope) = (
        context.metrics.watch_errors.clone(),
        namespace.unwrap_or("all namespaces").to_owned(),
    );
    let events = watcher(api, config).default_backoff().filter_map(move |event| {
        let event = event.inspect_err(|error| {
            errors.inc();
            warn!(%error, "cannot watch {} in {scope}; if this lasts, check the CRD and the operator's roles", T::plural(&()));
        });
        std::future::ready(event.ok().map(|event| wrap(Box::new(event))))
    });
    events.boxed()
}
