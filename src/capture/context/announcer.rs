//! Whoever is told of each committed file.

use async_trait::async_trait;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::archive::EventRange;
use crate::fault::Fault;

#[async_trait]
pub(crate) trait Announcer: Send + Sync {
    /// Ends in bounded time.
    async fn announce(&self, partition: &str, url: &str, notice: &Notice) -> Result<(), Fault>;
}

/// Checkpoints store this.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Notice {
    /// The file's intent, so every announcement of one file has the same.
    pub id: String,
    pub name: String,
    pub bytes: u64,
    pub events: Option<EventRange>,
    pub time: Timestamp,
}
