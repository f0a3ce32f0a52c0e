//! Asks a resource's workers for their reports.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use futures::future::join_all;
use tokio::sync::watch;
use tokio::time::sleep;
use tracing::debug;

use super::supervisor::ResourceContext;
use crate::protocol::{PORT, Problem, Report, STATUS_PATH};

const INTERVAL: Duration = Duration::from_secs(2);
/// With many resources the interval stretches, to a hundred resources a second.
const INTERVAL_PER_RESOURCE: Duration = Duration::from_millis(10);
const TIMEOUT: Duration = Duration::from_secs(3);
/// A single failed request means little.
const FAILURES_TO_UNREACHABLE: u32 = 3;
/// Several times the report of a worker with 1,024 partitions.
const MAX_REPORT_BYTES: usize = 8 << 20;

/// By pod name. A pod that has not been asked yet is absent.
pub(super) type Reports = HashMap<String, PollResult>;

#[derive(Clone, Debug, Default)]
pub(super) struct PollResult {
    /// The latest, until the worker counts as unreachable.
    pub report: Option<Arc<Report>>,
    /// Since that report.
    pub failures: u32,
}

impl PollResult {
    pub(super) fn is_unreachable(&self) -> bool {
        self.failures >= FAILURES_TO_UNREACHABLE
    }

    pub(super) fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.report.iter().flat_map(|report| {
            let of_partitions = report.partitions.iter().flat_map(|it| &it.problem);
            report.problem.iter().chain(of_partitions)
        })
    }

    fn after_failure(&self) -> Self {
        let failures = self.failures.saturating_add(1);
        Self {
            report: self
                .report
                .clone()
                .filter(|_| failures < FAILURES_TO_UNREACHABLE),
            failures,
        }
    }
}

pub(super) struct Poller(reqwest::Client);

impl Poller {
    pub(super) fn new() -> reqwest::Result<Self> {
        let client = reqwest::Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .tls_certs_only([])
            .pool_max_idle_per_host(0)
            .timeout(TIMEOUT);
        client.build().map(Self)
    }

    async fn fetch(&self, address: IpAddr) -> anyhow::Result<Report> {
        let url = format!("http://{}{STATUS_PATH}", SocketAddr::new(address, PORT));
        let mut response = self.0.get(url).send().await?.error_for_status()?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            body.extend_from_slice(&chunk);
            ensure!(
                body.len() <= MAX_REPORT_BYTES,
                "the report is over {MAX_REPORT_BYTES} bytes"
            );
        }
        Ok(serde_json::from_slice(&body)?)
    }
}

/// Sends after every round, even an empty one: that is also the clock of the reconcile loop.
pub(super) async fn run(resource: &ResourceContext, reports: watch::Sender<Reports>) {
    let context = &resource.context;
    loop {
        let pods = resource.cache().pods(&resource.key);
        let running = pods
            .into_iter()
            .filter(|pod| pod.started)
            .filter_map(|pod| Some((pod.address?, pod.name)));
        let results = join_all(running.map(async |(address, name)| {
            let fetched = context.poller.fetch(address).await;
            context.metrics.count_poll(fetched.is_ok());
            let result = match fetched {
                Ok(report) => PollResult {
                    report: Some(Arc::new(report)),
                    failures: 0,
                },
                Err(error) => {
                    debug!(pod = name, "no report: {error:#}");
                    reports
                        .borrow()
                        .get(&name)
                        .cloned()
                        .unwrap_or_default()
                        .after_failure()
                }
            };
            (name, result)
        }));
        reports.send_replace(results.await.into_iter().collect());
        let interval = INTERVAL.max(INTERVAL_PER_RESOURCE * context.metrics.resources.count());
        // Jitter spreads resources that all started at once.
        sleep(interval.mul_f64(rand::random_range(0.75..1.25))).await;
    }
}
