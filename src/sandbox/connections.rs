//! What the namespace allows a connection, and the count of how connections have fared.

use std::num::NonZeroU32;
use std::time::Duration;

use super::config::Config;
use super::refusal::{Condition, Refusal};

#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub(super) idle_timeout: Option<Duration>,
    pub(super) unused_timeout: Option<Duration>,
    pub(super) max_connections: Option<NonZeroU32>,
    pub(super) channel_max: u16,
    pub(super) handle_max: u32,
}

impl Rules {
    pub(super) fn new(config: &Config) -> Self {
        let unless_zero = |seconds: u32| (seconds > 0).then(|| Duration::from_secs(seconds.into()));
        Self {
            idle_timeout: unless_zero(config.idle_timeout_seconds),
            unused_timeout: unless_zero(config.unused_connection_seconds),
            max_connections: config.max_connections,
            channel_max: config.channel_max,
            handle_max: config.handle_max,
        }
    }
}

/// A connection counts from its `open` frame on.
#[derive(Default)]
pub(super) struct Connections {
    pub(super) open: u64,
    pub(super) opened: u64,
    pub(super) peak: u64,
    pub(super) refused: u64,
    pub(super) timed_out: u64,
    pub(super) closed_unused: u64,
    pub(super) closed_by_client: u64,
}

impl Connections {
    pub(super) fn admit(&mut self, most: Option<NonZeroU32>) -> Result<(), Refusal> {
        if most.is_some_and(|most| self.open >= most.get().into()) {
            self.refused += 1;
            return Err(Condition::Quota.because("ConnectionsQuotaExceeded for namespace sandbox."));
        }
        self.open += 1;
        self.opened += 1;
        self.peak = self.peak.max(self.open);
        Ok(())
    }
}
