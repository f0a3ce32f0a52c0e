//! Where a partition's archive begins.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Checkpoints store this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Beginning {
    /// The start time that was asked for.
    pub time: Timestamp,
    /// Events from before that time which the hub had, and which were passed over.
    pub skipped_events: u64,
}
