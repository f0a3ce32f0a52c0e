//! Where capture begins.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where a partition with no checkpoint begins.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Start {
    /// Latest is the moment the resource was created, Earliest the oldest event that the hub retains, and Time the given time. Archive continues after the newest event in the container's files, to take over from Azure's Capture.
    pub from: StartFrom,
    /// With from: Time, the enqueued time to begin at, in RFC 3339.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Timestamp>,
}

/// The kinds of starting point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum StartFrom {
    Latest,
    Earliest,
    Time,
    Archive,
}

/// Where the archive begins, and what became of edits to spec.start.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StartStatus {
    /// The enqueued time at which the archive begins, by the checkpoints. The latest, if partitions differ. Absent if none records a start at a time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Timestamp>,
    /// Events from before that time which the hub held, and which this capture passed over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped_events: Option<i64>,
    /// spec.start as the operator first saw it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initial: Option<Start>,
    /// spec.start as the operator last saw it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed: Option<Start>,
    /// The generation at which an edit of spec.start last replaced the workers, or 0.
    pub applied_generation: i64,
}
