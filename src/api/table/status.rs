//! What the operator reports of a table.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::status::ProblemStatus;

/// How loading is going. While no worker reports, lagSeconds is absent and the other figures are the last that were known.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
// kstatus counts a resource without a status as healthy.
#[schemars(extend("default" = {"observedGeneration": -1}))]
#[non_exhaustive]
pub struct EventHubTableStatus {
    /// The generation of the spec that this status describes.
    pub observed_generation: i64,
    /// Ready, Reconciling, Stalled; once the table has been read, ArchiveGap and RowsRescued; only while True, UpkeepFailing. A reason names the cause, its message the remedy.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// The faults that the operator and the up-to-date workers have found, up to 16. The first is the one that the conditions name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<ProblemStatus>,
    /// The table's URL, without credentials.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The latest version of its log that a worker has read. The counts of rows, files and columns are of that version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<i64>,
    /// How many rows it has. Absent, like rescuedRows and unparsedRows, if another engine has added a file without statistics.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<i64>,
    /// How many data files the table has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<i64>,
    /// The size of the table's data files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<i64>,
    /// How many columns it has, not counting those that begin with eh_.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<i32>,
    /// The latest commit of rows that a worker has reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_commit: Option<TableCommit>,
    /// The age, by its name, of the oldest archive file that has been found and is not in the table; 0 if there is none. Absent unless every worker says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lag_seconds: Option<i64>,
    /// With captureRef: the table has every event of the capture's hubs that it selects, and that was enqueued from the table's beginning until this time, apart from late events, losses and gaps. It is a completeThroughTime that the capture had before every worker last caught up. A change of the archive or of the capture's hubs removes it until that has happened again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub complete_through_time: Option<Timestamp>,
    /// A digest of the archive and the hubs of which completeThroughTime speaks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub archive_revision: Option<String>,
    /// Rows with something in eh_rescued.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rescued_rows: Option<i64>,
    /// Rows whose body could not be parsed, and is in eh_body.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unparsed_rows: Option<i64>,
    /// The fields that the running workers have rescued most often, up to 8.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rescued_fields: Vec<RescuedFieldStatus>,
    /// How many events the archive lacked when the table passed their place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing_events: Option<i64>,
    /// Each partition's latest range of events that the archive lacks, for up to 32 partitions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<TableGap>,
    /// The worker pods.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workers: Option<TableWorkersStatus>,
}

/// A commit of rows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TableCommit {
    /// The version that it made.
    pub version: i64,
    /// When it was made.
    pub time: Timestamp,
    /// How many rows it added.
    pub rows: i64,
}

/// A top-level field of which no column took all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RescuedFieldStatus {
    /// The field's name.
    pub name: String,
    /// In how many rows it was rescued, since the workers started.
    pub rows: i64,
    /// Why, and what to do.
    pub remedy: String,
}

/// Events that the archive lacked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TableGap {
    /// The hub that they were sent to.
    pub hub: String,
    /// Its partition.
    pub partition: String,
    /// The first sequence number that is missing.
    pub first_sequence: i64,
    /// The last one.
    pub last_sequence: i64,
}

/// The worker pods.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TableWorkersStatus {
    /// How many there should be.
    pub desired: i32,
    /// How many are up to date and loading.
    pub ready: i32,
}
