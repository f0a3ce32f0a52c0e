//! Leader election. It only keeps replicas from working against each other: no data depends on it.

use std::sync::atomic::Ordering;
use std::time::Duration;

use kube_lease_manager::{LeaseManager, LeaseManagerBuilder, LeaseManagerError};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

use super::context::Context;

const LEASE_SECONDS: u64 = 15;
/// The leader renews this long before the Lease would run out.
const RENEW_AHEAD_SECONDS: u64 = 10;
const RETRY: Duration = Duration::from_secs(2);
const RELEASE_TIMEOUT: Duration = Duration::from_secs(5);
/// A renewal that hangs must fail before the Lease runs out.
const CALL_TIMEOUT: Duration = Duration::from_secs(RENEW_AHEAD_SECONDS - 2);

pub(super) fn client(mut config: kube::Config) -> kube::Result<kube::Client> {
    config.connect_timeout = Some(CALL_TIMEOUT);
    config.read_timeout = Some(CALL_TIMEOUT);
    config.write_timeout = Some(CALL_TIMEOUT);
    config.try_into()
}

pub(crate) struct Candidate {
    pub lease_name: String,
    pub lease_namespace: String,
    pub identity: String,
}

impl Candidate {
    /// Runs `control` whenever this replica leads, and drops it as soon as that is in doubt.
    pub(super) async fn run(
        &self,
        client: kube::Client,
        context: &Context,
        control: impl AsyncFn(),
        shutdown: &CancellationToken,
    ) {
        while !shutdown.is_cancelled() {
            let outcome = self
                .run_election(client.clone(), context, &control, shutdown)
                .await;
            context.metrics.leader.set(0);
            if let Err(error) = outcome {
                context.connected.store(false, Ordering::Relaxed);
                let Self {
                    lease_name,
                    lease_namespace,
                    ..
                } = self;
                warn!(%error, "cannot use the Lease {lease_namespace}/{lease_name}; standing by until the API server allows it");
                shutdown.run_until_cancelled(sleep(RETRY)).await;
            }
        }
    }

    async fn run_election(
        &self,
        client: kube::Client,
        context: &Context,
        control: &impl AsyncFn(),
        shutdown: &CancellationToken,
    ) -> Result<(), LeaseManagerError> {
        let connect = LeaseManagerBuilder::new(client, &self.lease_name)
            .with_namespace(&self.lease_namespace)
            .with_identity(&self.identity)
            .with_grace(RENEW_AHEAD_SECONDS)
            .with_duration(LEASE_SECONDS)
            .build();
        let Some(lease) = shutdown.run_until_cancelled(connect).await.transpose()? else {
            return Ok(());
        };
        context.connected.store(true, Ordering::Relaxed);
        if let Some(outcome) = shutdown
            .run_until_cancelled(lead_when_elected(&lease, context, control))
            .await
        {
            return outcome;
        }
        if !matches!(timeout(RELEASE_TIMEOUT, lease.release()).await, Ok(Ok(()))) {
            warn!("could not give up the Lease; it runs out within {LEASE_SECONDS} s");
        }
        Ok(())
    }
}

/// Waits to be elected, and leads until the Lease is lost or cannot be renewed.
async fn lead_when_elected(
    lease: &LeaseManager,
    context: &Context,
    control: &impl AsyncFn(),
) -> Result<(), LeaseManagerError> {
    while !lease.changed().await? {}
    info!("this replica is now the leader");
    context.metrics.leader.set(1);
    tokio::select! {
        () = control() => {}
        lost = lease.changed() => {
            lost?;
            warn!("another replica took the Lease; standing by");
        }
    }
    Ok(())
}
