//! The controller: turns each `EventHubCapture` into worker pods, and their reports into status.
//!
//! [`supervisor`] does what is the same for any [`kind`] of resource, and [`capture`] the rest.

mod capture;
mod children;
mod context;
mod http;
mod kind;
mod labels;
mod leader;
mod metrics;
mod observe;
mod pacer;
mod problems;
mod settings;
mod supervisor;
#[cfg(test)]
mod tests;

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Context as _;
use futures::future::join_all;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use capture::{CaptureReconciler, StatusGauges};
use context::Context;
pub(crate) use leader::Candidate;
use metrics::Metrics;
pub(crate) use settings::WorkerSettings;

pub(crate) struct Options {
    pub workers: WorkerSettings,
    /// Empty for the whole cluster.
    pub namespaces: Vec<String>,
    pub candidate: Candidate,
    pub listen: SocketAddr,
}

/// Runs until `shutdown`, and then gives up the Lease.
pub(crate) async fn run(options: Options, shutdown: CancellationToken) -> anyhow::Result<()> {
    let Options {
        workers,
        mut namespaces,
        candidate,
        listen,
    } = options;
    let config = kube::Config::infer()
        .await
        .context("found no Kubernetes cluster: run the operator in a pod, or set KUBECONFIG")?;
    let listener = TcpListener::bind(listen).await.with_context(|| {
        format!("cannot listen on {listen}: choose another address with --listen")
    })?;
    let gauges = StatusGauges::default();
    let metrics = Metrics::new().with(gauges.clone());
    let lease_client = leader::client(config.clone())?;
    let context = Arc::new(Context::new(
        config.try_into()?,
        workers,
        metrics,
        &candidate.identity,
    )?);

    namespaces.sort();
    namespaces.dedup();
    let mut scopes: Vec<Option<&str>> = namespaces.iter().map(|name| Some(name.as_str())).collect();
    if scopes.is_empty() {
        scopes.push(None);
    }
    let control = async || {
        let captures = scopes.iter().map(|&scope| {
            supervisor::run(&context, scope, |it| CaptureReconciler::new(it, &gauges))
        });
        join_all(captures).await;
    };
    tokio::select! {
        served = http::serve(listener, context.clone()) => served.context("the probe and metrics server stopped"),
        () = candidate.run(lease_client, &context, control, &shutdown) => Ok(()),
    }
}
