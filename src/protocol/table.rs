//! What the operator gives a table's worker, and what that answers at `/status`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::report::Problem;
use crate::api::{EventHubCaptureSpec, EventHubTableSpec};

/// Under `--secrets`, the folder with one file for each key of the archive's Secret: the table's
/// own, or its capture's destination's. The capture's checkpoints have their usual folder.
pub(crate) const ARCHIVE_SECRET_DIR: &str = "archive";
/// Likewise for `spec.table`.
pub(crate) const TABLE_SECRET_DIR: &str = "table";

/// The JSON file behind `table-worker --config`. A worker reads it once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TableWorkerConfig {
    /// The resource's name.
    pub name: String,
    pub spec: EventHubTableSpec,
    /// With `captureRef`. Only the source's namespace, hubs and `compacted` are read, and
    /// `destination` and `checkpoint`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capture: Option<EventHubCaptureSpec>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct TableReport {
    /// The pod's name.
    pub worker: String,
    pub shard: u32,
    pub shards: u32,
    /// It has opened the table and listed the archive, and nothing keeps it from loading.
    pub loading: bool,
    /// Those of the whole worker first, and then those of its partitions: up to 16.
    pub problems: Vec<Problem>,
    /// Present while compaction, checkpoints or deletion fail. Loading goes on.
    pub upkeep_problem: Option<Problem>,
    /// All of the table, whichever shard wrote it. Absent until its log has been read.
    pub table: Option<TableContents>,
    /// The last commit of rows that this process made.
    pub last_commit: Option<CommitReport>,
    /// How many of the archive's partitions are this shard's.
    pub partitions: u32,
    /// The age, by its name, of the oldest file that it has found and not committed; 0 if there
    /// is none. Absent while the archive can't be listed.
    pub lag_seconds: Option<u64>,
    /// Every file of this shard's partitions that was there this long before the report was made
    /// is in the table. A duration, so that no two clocks are compared.
    pub caught_up_milliseconds_ago: Option<u64>,
    /// In what this process has committed, the commonest first: up to 8.
    pub rescued_fields: Vec<RescuedField>,
    /// The commonest `eh_error` in what this process has committed.
    pub unparsed_cause: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct TableContents {
    /// Never carries a SAS.
    pub url: String,
    pub version: u64,
    pub files: u64,
    pub bytes: u64,
    /// Not counting those that begin with `eh_`.
    pub columns: u32,
    /// These three are absent if another engine has added a file without statistics.
    pub rows: Option<u64>,
    pub rescued_rows: Option<u64>,
    pub unparsed_rows: Option<u64>,
    /// In all gaps that were ever passed.
    pub missing_events: u64,
    /// Each partition's latest, for up to 32 partitions.
    pub gaps: Vec<GapReport>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct CommitReport {
    pub version: u64,
    pub time: Timestamp,
    pub rows: u64,
}

/// Events that the archive lacked when the table passed them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct GapReport {
    pub hub: String,
    pub partition: String,
    pub first_sequence: i64,
    pub last_sequence: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct RescuedField {
    /// The top-level field: a sender's text, cut short and without control characters.
    pub name: String,
    pub rows: u64,
    /// Why, and what to do.
    pub remedy: String,
}
