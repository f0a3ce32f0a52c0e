//! The event hub, as capture sees it.

use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use tokio::time::Instant;

use crate::archive::{Event, PartitionState};
use crate::fault::Fault;

/// Every call ends in bounded time, and its answer is one that the hub gave after the call began.
#[async_trait]
pub(crate) trait Source: Send + Sync {
    async fn hub(&self) -> Result<HubState, Fault>;

    /// With how long the question waited for its turn. The hub answered after that.
    async fn partition_in_turn(&self, id: &str) -> Result<(PartitionState, Duration), Fault>;

    async fn partition(&self, id: &str) -> Result<PartitionState, Fault> {
        Ok(self.partition_in_turn(id).await?.0)
    }

    /// Starts reading. The link reports any failure.
    fn attach(&self, id: &str, from: ReadFrom) -> Box<dyn Link>;

    /// Says goodbye, so that the next reader finds our places free.
    async fn close(&self);
}

#[async_trait]
pub(crate) trait Link: Send {
    /// The next events. An empty batch says that the link is attached. Safe to cancel.
    async fn next(&mut self) -> Result<Vec<Event>, LinkEnd>;

    /// When the next event was last seen to be arriving, or was kept waiting on our side.
    fn excused_at(&self) -> Option<Instant>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum LinkEnd {
    /// The hub doesn't know the place to start from.
    StartRefused,
    /// Nothing is wrong, but the link must make way for a new one: its key was rotated, for example.
    Retired,
    Fault(Fault),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ReadFrom {
    AfterOffset(String),
    /// This event or, if it is gone, the next that the hub has.
    Sequence(i64),
    /// The first event enqueued at or after this time.
    Time(Timestamp),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HubState {
    /// Tells a hub from an earlier one of the same name.
    pub created: Timestamp,
    pub partitions: Vec<String>,
}
