//! What the parts of a partition share, and how they retry.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use jiff::Timestamp;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::halt::Halt;
use super::{Announcer, MemoryBudget, Settings, Source};
use crate::capture::progress::{Activity, Observer, SharedProgress};
use crate::fault::Fault;
use crate::storage::Storage;

/// How often a call is tried once we have been told to stop.
const LAST_ATTEMPTS: u32 = 3;

/// Wall time. Waiting goes through tokio, whose time a simulation can pause.
pub(crate) trait Clock: Send + Sync {
    fn now(&self) -> Timestamp;
}

/// What all partitions of one process share.
pub(crate) struct Capture {
    pub settings: Settings,
    pub source: Arc<dyn Source>,
    pub storage: Arc<dyn Storage>,
    pub announcer: Option<Arc<dyn Announcer>>,
    pub clock: Arc<dyn Clock>,
    pub observer: Arc<dyn Observer>,
    /// Shown to other processes that want a partition.
    pub owner_name: String,
    /// Shrinks when partitions are added.
    pub share: watch::Receiver<MemoryBudget>,
    /// When we learnt that some partition of the hub has had an event.
    pub hub_active_since: OnceLock<Timestamp>,
    /// Whether to compress on other threads, which a simulation can't replay.
    pub use_threads: bool,
    pub stop: CancellationToken,
}

/// Endless pauses that grow from 0.25 s to 10 s, each stretched by up to as much again.
pub(crate) fn backoff(seed: u64) -> ExponentialBackoff {
    ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(250))
        .with_max_delay(Duration::from_secs(10))
        .without_max_times()
        .with_jitter()
        .with_jitter_seed(seed)
        .build()
}

pub(crate) struct Context {
    capture: Arc<Capture>,
    pub partition: String,
    pub progress: SharedProgress,
    random: Mutex<StdRng>,
}

impl std::ops::Deref for Context {
    type Target = Capture;

    fn deref(&self) -> &Capture {
        &self.capture
    }
}

impl Context {
    pub fn new(
        capture: Arc<Capture>,
        partition: String,
        progress: SharedProgress,
        seed: [u8; 32],
    ) -> Self {
        Self {
            capture,
            partition,
            progress,
            random: Mutex::new(StdRng::from_seed(seed)),
        }
    }

    pub fn nonce(&self) -> u128 {
        self.random
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .random()
    }

    pub fn share(&self) -> MemoryBudget {
        *self.share.borrow()
    }

    /// Tries until the call succeeds, showing its fault meanwhile.
    pub async fn retry<T, F>(
        &self,
        activity: Activity,
        mut call: impl FnMut() -> F,
    ) -> Result<T, Halt>
    where
        F: Future<Output = Result<T, Fault>>,
    {
        let mut retries = RetryState::new(activity);
        loop {
            match call().await {
                Ok(value) => {
                    retries.clear(self);
                    return Ok(value);
                }
                Err(fault) => retries.pause(self, fault).await?,
            }
        }
    }

    /// Waits until then, or until we are told to stop.
    pub async fn rest_until(&self, deadline: Instant) {
        self.stop
            .run_until_cancelled(tokio::time::sleep_until(deadline))
            .await;
    }
}

/// A run of failures of one activity.
pub(crate) struct RetryState {
    activity: Activity,
    failures: u32,
    pauses: Option<ExponentialBackoff>,
}

impl RetryState {
    pub fn new(activity: Activity) -> Self {
        Self {
            activity,
            failures: 0,
            pauses: None,
        }
    }

    /// Returns when to try again.
    pub fn note(&mut self, cx: &Context, fault: Fault) -> Instant {
        self.failures += 1;
        let reported = self.failures > 1 || !fault.reason.is_blip();
        cx.observer.failed(&cx.partition, &fault, reported);
        if reported {
            cx.progress.lock().faults.insert(self.activity, fault);
        }
        self.next_attempt(cx)
    }

    pub fn next_attempt(&mut self, cx: &Context) -> Instant {
        let pauses = self
            .pauses
            .get_or_insert_with(|| backoff(cx.nonce() as u64));
        Instant::now() + pauses.next().unwrap_or_default()
    }

    pub async fn pause(&mut self, cx: &Context, fault: Fault) -> Result<(), Halt> {
        let hopeless = fault.reason.needs_person();
        let again = self.note(cx, fault);
        cx.rest_until(again).await;
        if cx.stop.is_cancelled() && (hopeless || self.failures >= LAST_ATTEMPTS) {
            return Err(Halt::Abandoned);
        }
        Ok(())
    }

    pub fn clear(&mut self, cx: &Context) {
        *self = Self::new(self.activity);
        self.clear_report(cx);
    }

    /// Withdraws the fault, but keeps pausing longer should it return.
    pub fn clear_report(&self, cx: &Context) {
        cx.progress.lock().faults.remove(&self.activity);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_grow_to_a_bound_and_differ_between_partitions() {
        let pauses = |seed| backoff(seed).take(100).collect::<Vec<_>>();
        let (ours, theirs) = (pauses(1), pauses(2));
        assert!(ours[0] <= Duration::from_millis(500));
        assert!(
            ours[10..]
                .iter()
                .all(|pause| (10..=20).contains(&pause.as_secs()))
        );
        assert!(ours.len() == 100 && ours.iter().zip(&theirs).all(|(a, b)| a != b));
    }
}
