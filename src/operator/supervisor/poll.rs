//! Asks a resource's workers for their reports.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use futures::future::join_all;
use tokio::sync::watch;
use tokio::time::sleep;
use tracing::debug;

use super::resource_context::ResourceContext;
use crate::operator::kind::Kind;
use crate::operator::observe::{PollResult, Reports, keep_unread};

const INTERVAL: Duration = Duration::from_secs(2);
/// With many resources the interval stretches, to a hundred resources a second.
const INTERVAL_PER_RESOURCE: Duration = Duration::from_millis(10);

/// Sends after every round, even an empty one: that is also the clock of the reconcile loop.
pub(super) async fn run<K: Kind>(
    resource: &ResourceContext<K>,
    reports: watch::Sender<Reports<K::Report>>,
) {
    let context = &resource.context;
    loop {
        let pods = resource.cache().pods(&resource.key);
        let running = pods
            .into_iter()
            .filter(|pod| pod.started)
            .filter_map(|pod| Some((pod.address?, pod.name)));
        let results = join_all(running.map(async |(address, name)| {
            let asked = Some(Instant::now());
            let fetched = context.report_client.fetch(address).await;
            context.metrics.count_poll(fetched.is_ok());
            let result = match fetched {
                Ok(report) => PollResult {
                    report: Some(Arc::new(report)),
                    asked,
                    failures: 0,
                },
                Err(error) => {
                    debug!(pod = name, "no report: {error:#}");
                    PollResult::after_failure(reports.borrow().get(&name))
                }
            };
            (name, result)
        }));
        let results = results.await.into_iter().collect();
        reports.send_modify(|latest| {
            let previous = std::mem::replace(latest, results);
            // A pass can wait on the API server for longer than a stopping worker stays.
            if resource.has_unread_reports.swap(true, Ordering::Relaxed) {
                keep_unread(latest, previous);
            }
        });
        let resource_count = context.resource_count.load(Ordering::Relaxed);
        let interval = INTERVAL.max(INTERVAL_PER_RESOURCE * resource_count);
        // Jitter spreads resources that all started at once.
        sleep(interval.mul_f64(rand::random_range(0.75..1.25))).await;
    }
}
