//! Serves a kind only while the cluster has its CRD, and the operator the right to it.

use std::time::Duration;

use kube::api::ListParams;
use kube::core::Request;
use tokio::time::{sleep, timeout};
use tracing::{info, warn};

use crate::operator::context::{API_TIMEOUT, Context};
use crate::operator::kind::Kind;

const RECHECK: Duration = Duration::from_secs(10);

/// Never returns. Each absence is logged once, where a watch would log every attempt.
pub(crate) async fn while_installed<K: Kind, F: Future<Output = ()>>(
    context: &Context,
    namespace: Option<&str>,
    serve: impl Fn() -> F,
) {
    let (kind, scope) = (K::kind(&()), namespace.unwrap_or("all namespaces"));
    loop {
        if let Some(cause) = obstacle::<K>(context, namespace).await {
            warn!(
                "{kind} is not served in {scope}, because {cause}. All else goes on. \
                 To use it, upgrade the chart or apply crds/ and deploy/; the operator needs no restart"
            );
            while obstacle::<K>(context, namespace).await.is_some() {
                sleep(RECHECK).await;
            }
            info!("{kind} is now served in {scope}");
        }
        tokio::select! {
            () = serve() => {}
            () = removal::<K>(context, namespace) => {}
        }
    }
}

/// It asks only after a watch has failed, and so costs nothing at rest.
async fn removal<K: Kind>(context: &Context, namespace: Option<&str>) {
    let errors = &context.metrics.watch_errors;
    let mut known = errors.get();
    loop {
        sleep(RECHECK).await;
        let counted = errors.get();
        if std::mem::replace(&mut known, counted) != counted
            && obstacle::<K>(context, namespace).await.is_some()
        {
            return;
        }
    }
}

/// Any other failure is for the watch to report and retry.
async fn obstacle<K: Kind>(context: &Context, namespace: Option<&str>) -> Option<&'static str> {
    let first = ListParams::default().limit(1);
    let request = Request::new(K::url_path(&(), namespace))
        .list(&first)
        .ok()?;
    // Not through `Api`, which logs each answer that is no JSON, as that for a missing CRD is.
    let answer = timeout(API_TIMEOUT, context.client.send(request.map(Into::into)));
    match answer.await.ok()?.ok()?.status().as_u16() {
        403 => Some("the operator's role does not let it list them"),
        404 => Some("its CRD is not installed"),
        _ => None,
    }
}
