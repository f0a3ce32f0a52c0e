//! The state that connections, the control API and the clock share.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::clock::now_ms;
use super::config::Config;
use super::connections::{Connections, Rules};
use super::hub::{Hub, Traffic};
use super::limits::{CallRate, Ingress, Throttle};
use super::refusal::{Refusal, not_found};
use super::token::Keys;

const TICK: Duration = Duration::from_millis(50);

pub(super) struct Namespace {
    pub(super) hubs: Vec<Hub>,
    /// In lower case.
    pub(super) consumer_groups: Vec<String>,
    pub(super) keys: Keys,
    pub(super) throttle: Option<Throttle>,
    pub(super) ingress: Ingress,
    pub(super) runtime_calls: CallRate,
    pub(super) connections: Connections,
    pub(super) tokens_accepted: u64,
    pub(super) tokens_refused: u64,
    /// Cancelled to cut the connections that are open now.
    pub(super) connected: CancellationToken,
    retention_ms: Option<i64>,
}

impl Namespace {
    pub(super) fn hub_index(&self, name: &str) -> Result<usize, Refusal> {
        self.hubs
            .iter()
            .position(|hub| hub.name.eq_ignore_ascii_case(name))
            .ok_or_else(|| not_found(name))
    }

    pub(super) fn hub(&mut self, name: &str) -> Result<&mut Hub, Refusal> {
        let index = self.hub_index(name)?;
        Ok(&mut self.hubs[index])
    }

    fn apply_retention(&mut self) {
        let Some(retention_ms) = self.retention_ms else {
            return;
        };
        let oldest_ms = now_ms() - retention_ms;
        for partition in self.hubs.iter_mut().flat_map(|hub| &mut hub.partitions) {
            partition.log.expire_older_than(oldest_ms);
        }
    }
}

pub(super) struct Shared {
    namespace: Mutex<Namespace>,
    pub(super) rules: Rules,
    /// Wakes connections when their readers may have something to do.
    pub(super) changed: watch::Sender<()>,
    pub(super) stopped: CancellationToken,
}

impl Shared {
    pub(super) fn new(config: &Config) -> Self {
        let now = Instant::now();
        let hub = |name: &String| {
            Hub::new(
                name,
                config.partitions,
                Traffic::new(config.rate, config.event_bytes, now),
                now_ms(),
            )
        };
        let groups = config
            .consumer_groups
            .iter()
            .map(String::as_str)
            .chain(["$Default", "capture"]);
        let namespace = Namespace {
            hubs: config.hubs.iter().map(hub).collect(),
            consumer_groups: groups.map(str::to_lowercase).collect(),
            keys: Keys {
                name: config.key_name.clone(),
                shared: config.key.clone(),
                jwt: config.jwt_key.clone(),
            },
            throttle: config
                .throughput_units
                .map(|units| Throttle::new(units, now)),
            ingress: Ingress::new(config.throughput_units),
            runtime_calls: CallRate::new(config.runtime_calls_per_second),
            connections: Connections::default(),
            tokens_accepted: 0,
            tokens_refused: 0,
            connected: CancellationToken::new(),
            retention_ms: config
                .retention_seconds
                .map(|seconds| i64::from(seconds.get()) * 1000),
        };
        Self {
            namespace: Mutex::new(namespace),
            rules: Rules::new(config),
            changed: watch::Sender::new(()),
            stopped: CancellationToken::new(),
        }
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Namespace> {
        self.namespace
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes a change that readers must hear of.
    pub(super) fn change<T>(&self, change: impl FnOnce(&mut Namespace) -> T) -> T {
        let mut namespace = self.lock();
        let outcome = change(&mut namespace);
        namespace.apply_retention();
        self.changed.send_replace(());
        outcome
    }

    /// Runs a task until the sandbox stops.
    pub(super) fn spawn(&self, task: impl Future<Output: Send> + Send + 'static) {
        tokio::spawn(self.stopped.clone().run_until_cancelled_owned(task));
    }

    /// Adds sample traffic and expires old events.
    pub(super) async fn keep_time(self: Arc<Self>) {
        loop {
            tokio::time::sleep(TICK).await;
            let mut namespace = self.lock();
            let added: u64 = namespace
                .hubs
                .iter_mut()
                .map(|hub| hub.add_traffic(Instant::now(), now_ms()))
                .sum();
            namespace.apply_retention();
            if added > 0 {
                self.changed.send_replace(());
            }
        }
    }
}
