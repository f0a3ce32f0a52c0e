//! What the parts of one partition share.

use std::sync::{Arc, Mutex, PoisonError};

use jiff::Timestamp;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tokio::sync::Notify;
use tokio::time::Instant;

use super::pool::PoolShare;
use super::shared::{HubContext, ProcessContext};
use crate::capture::progress::SharedProgress;

pub(crate) struct PartitionContext {
    pub process: Arc<ProcessContext>,
    pub hub: Arc<HubContext>,
    pub partition: String,
    pub progress: SharedProgress,
    pub memory: PoolShare,
    /// Storage has long refused what it holds, and others wait for that memory.
    pub must_give_way: Notify,
    random: Mutex<StdRng>,
}

impl PartitionContext {
    pub fn new(
        process: Arc<ProcessContext>,
        hub: Arc<HubContext>,
        partition: String,
        progress: SharedProgress,
        seed: [u8; 32],
    ) -> Self {
        Self {
            memory: process.memory.share(),
            must_give_way: Notify::new(),
            process,
            hub,
            partition,
            progress,
            random: Mutex::new(StdRng::from_seed(seed)),
        }
    }

    /// The earlier of our clock and storage's: a clock that runs ahead must close no window early.
    pub fn now(&self) -> Timestamp {
        let ours = self.process.clock.now();
        self.hub
            .storage
            .time()
            .map_or(ours, |storage| storage.min(ours))
    }

    /// The later of the two, for what must not be dated too early.
    pub fn latest_now(&self) -> Timestamp {
        let ours = self.process.clock.now();
        self.hub
            .storage
            .time()
            .map_or(ours, |storage| storage.max(ours))
    }

    pub fn nonce(&self) -> u128 {
        self.random
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .random()
    }

    /// Waits until then, or until we are told to stop.
    pub async fn rest_until(&self, deadline: Instant) {
        let rest = tokio::time::sleep_until(deadline);
        self.hub.stop.run_until_cancelled(rest).await;
    }
}
