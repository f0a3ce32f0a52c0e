//! Keeps a task running for each resource of one [`Kind`], in one namespace or in all.
//!
//! The task runs three loops, so that none waits for another: [`poll`] asks the workers,
//! [`reconcile`] has the kind's [`Reconciler`] apply the children and work out the status, and
//! [`publish`] writes it.

mod apply;
mod optional;
mod poll;
mod publish;
mod reconcile;
mod resource_context;
mod watches;

use std::collections::HashMap;
use std::sync::Arc;

use futures::StreamExt;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

pub(super) use apply::Applier;
pub(super) use optional::while_installed;
pub(super) use reconcile::Reconciler;
pub(super) use resource_context::ResourceContext;

use super::context::Context;
use super::kind::Kind;
use super::observe::{Affected, Key, ObservedResource, Reports, SharedCache};

/// Dropping it stops the task.
struct Task<K: Kind> {
    resource: Arc<ResourceContext<K>>,
    handle: AbortOnDropHandle<()>,
}

/// Never returns. Dropping the future stops every task.
pub(super) async fn run<K: Kind, R: Reconciler<K>>(
    context: &Arc<Context>,
    namespace: Option<&str>,
    shared: SharedCache<K>,
    new_reconciler: impl Fn(&ObservedResource<K>) -> R,
) {
    let mut changes = watches::changes(context, namespace);
    let mut tasks: HashMap<Key, Task<K>> = HashMap::new();

    while let Some(change) = changes.next().await {
        let mut cache = shared.write();
        let keys = match cache.update(change) {
            _ if !cache.is_complete() => continue,
            Affected::These(keys) => keys,
            Affected::All => cache.keys().chain(tasks.keys()).cloned().collect(),
        };
        for key in keys {
            match (cache.resource(&key), tasks.get(&key)) {
                (Some(observed), Some(task))
                    if task.resource.uid == observed.uid && !task.handle.is_finished() =>
                {
                    task.resource.changed.notify_one();
                }
                (Some(observed), _) => {
                    let resource = ResourceContext::new(context, &shared, observed);
                    tasks.insert(
                        key,
                        start(resource, &observed.status, new_reconciler(observed)),
                    );
                }
                (None, _) => drop(tasks.remove(&key)),
            }
        }
    }
}

fn start<K: Kind>(
    resource: ResourceContext<K>,
    written: &K::Status,
    reconciler: impl Reconciler<K>,
) -> Task<K> {
    let resource = Arc::new(resource);
    let (reports_in, reports) = watch::channel(Reports::default());
    let (status_in, status) = watch::channel(written.clone());
    let (it, written) = (resource.clone(), written.clone());
    let loops = async move {
        tokio::join!(
            poll::run(&it, reports_in),
            reconcile::run(&it, reconciler, reports, status_in),
            publish::run(&it, written, status),
        );
    };
    let span = K::log_span(&resource.key.to_string());
    Task {
        resource,
        handle: AbortOnDropHandle::new(tokio::spawn(loops.instrument(span))),
    }
}
