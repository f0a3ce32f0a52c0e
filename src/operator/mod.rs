//! The controller: turns each resource into worker pods, and their reports into status.
//!
//! [`supervisor`], [`workload`] and [`status`] do what is the same for any [`kind`] of resource, and
//! [`capture`] and [`table`] the rest.

mod account;
mod capture;
mod children;
mod context;
mod gauges;
mod http;
mod kind;
mod kinds;
mod labels;
mod leader;
mod metrics;
mod observe;
mod pacer;
mod problems;
mod settings;
mod status;
mod supervisor;
mod table;
#[cfg(test)]
mod tests;
mod workload;

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Context as _;
use futures::future::join_all;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use context::Context;
use kinds::Gauges;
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
    let gauges = Gauges::default();
    let metrics = Metrics::new()
        .with(gauges.captures.clone())
        .with(gauges.tables.clone());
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
        let serve = |&scope| kinds::serve(&context, scope, &gauges);
        join_all(scopes.iter().map(serve)).await;
    };
    tokio::select! {
        served = http::serve(listener, context.clone()) => served.context("the probe and metrics server stopped"),
        () = candidate.run(lease_client, &context, control, &shutdown) => Ok(()),
    }
}
