//! Writes a resource's status, and the Events for what changed in it.

use std::sync::atomic::Ordering;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use k8s_openapi::api::core::v1::ObjectReference;
use kube::Api;
use kube::api::{Patch, PatchParams};
use kube::runtime::events::{Event, EventType, Recorder};
use serde_json::json;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tracing::{info, warn};

use super::resource_context::ResourceContext;
use crate::operator::context::API_TIMEOUT;
use crate::operator::kind::Kind;
use crate::operator::labels::MANAGER;
use crate::operator::metrics::WriteKind;
use crate::operator::observe::RawResource;

const ROUTINE_INTERVAL: Duration = Duration::from_secs(15);
/// Routine writes get about half of the budget, so that an urgent one finds no queue.
const ROUTINE_INTERVAL_PER_RESOURCE: Duration = Duration::from_millis(100);

pub(super) async fn run<K: Kind>(
    resource: &ResourceContext<K>,
    mut written: K::Status,
    mut latest: watch::Receiver<K::Status>,
) {
    let context = &resource.context;
    let backoff = ExponentialBuilder::new().with_jitter().without_max_times();
    let mut delays = backoff.build();
    let mut announced = written.clone();
    loop {
        let resource_count = context.resource_count.load(Ordering::Relaxed);
        let interval = ROUTINE_INTERVAL.max(ROUTINE_INTERVAL_PER_RESOURCE * resource_count);
        let _ = timeout_at(
            Instant::now() + interval,
            latest.wait_for(|it| K::is_urgent(&written, it)),
        )
        .await;
        if latest.wait_for(|it| *it != written).await.is_err() {
            return;
        }
        loop {
            context.status_pacer.turn().await;
            let status = latest.borrow().clone();
            // Events first: an operator that stops between the two then repeats one, and loses none.
            for event in K::events(&announced, &status) {
                publish_event(resource, &event).await;
            }
            announced.clone_from(&status);
            if let Err(error) = write(resource, &status).await {
                warn!("cannot write the status: {error:#}");
                sleep(delays.next().unwrap_or(ROUTINE_INTERVAL)).await;
                continue;
            }
            (written, delays) = (status, backoff.build());
            break;
        }
    }
}

async fn write<K: Kind>(resource: &ResourceContext<K>, status: &K::Status) -> anyhow::Result<()> {
    let ResourceContext {
        context, key, uid, ..
    } = resource;
    let object = json!({
        "apiVersion": K::api_version(&()),
        "kind": K::kind(&()),
        // With the UID, a successor of the same name is not given this one's status.
        "metadata": {"name": key.name, "uid": uid},
        "status": status,
    });
    let api = Api::<RawResource<K>>::namespaced(context.client.clone(), &key.namespace);
    context.metrics.count_write(WriteKind::Status);
    timeout(
        API_TIMEOUT,
        api.patch_status(
            &key.name,
            &PatchParams::apply(MANAGER).force(),
            &Patch::Apply(object),
        ),
    )
    .await??;
    Ok(())
}

/// An Event that cannot be written is only logged: status says the same.
async fn publish_event<K: Kind>(resource: &ResourceContext<K>, event: &Event) {
    let ResourceContext {
        context, key, uid, ..
    } = resource;
    let (reason, note) = (&event.reason, event.note.as_deref().unwrap_or_default());
    match event.type_ {
        EventType::Normal => info!(reason, "{note}"),
        EventType::Warning => warn!(reason, "{note}"),
    }
    let regarding = ObjectReference {
        api_version: Some(K::api_version(&()).into()),
        kind: Some(K::kind(&()).into()),
        namespace: Some(key.namespace.clone()),
        name: Some(key.name.clone()),
        uid: Some(uid.clone()),
        ..Default::default()
    };
    // A recorder that is kept would fold Events of one reason into a series with the first one's text.
    let recorder = Recorder::new(context.client.clone(), context.reporter.clone());
    context.metrics.count_write(WriteKind::Event);
    let published =
        async { anyhow::Ok(timeout(API_TIMEOUT, recorder.publish(event, &regarding)).await??) };
    if let Err(error) = published.await {
        warn!("cannot write an Event: {error:#}");
    }
}
