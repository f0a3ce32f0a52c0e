//! What the operator gives a worker: its configuration, and where things are in its pod.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::api::{EventHubCaptureSpec, HubSelection};

/// Where a worker, and the operator itself, serve HTTP.
pub(crate) const PORT: u16 = 8080;
/// Answers with a [`super::Report`].
pub(crate) const STATUS_PATH: &str = "/status";
/// How the operator names itself there. A worker that stops waits for it to read the last report.
pub(crate) const OPERATOR_USER_AGENT: &str = "eventhub-capture-operator";
/// 200 for as long as the process is alive.
pub(crate) const LIVENESS_PATH: &str = "/healthz";
/// 200 when all of a worker's partitions are being captured.
pub(crate) const READINESS_PATH: &str = "/readyz";
pub(crate) const METRICS_PATH: &str = "/metrics";
pub(crate) const METRICS_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Under `--secrets`, the folder with one file for each key of the source's Secret.
pub(crate) const SOURCE_SECRET_DIR: &str = "source";
/// Likewise for the destination's Secret.
pub(crate) const DESTINATION_SECRET_DIR: &str = "destination";
/// And for the checkpoints'.
pub(crate) const CHECKPOINT_SECRET_DIR: &str = "checkpoint";
/// And for the notification endpoint's.
pub(crate) const NOTIFICATION_SECRET_DIR: &str = "notification";

pub(crate) const POD_NAME_ENV: &str = "POD_NAME";
pub(crate) const MEMORY_LIMIT_ENV: &str = "MEMORY_LIMIT_BYTES";

/// How long a worker may take to commit its open files after SIGTERM.
pub(crate) const FLUSH_SECONDS: u32 = 45;

/// The JSON file behind `worker --config`. A worker reads it once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct WorkerConfig {
    /// The resource's name.
    pub name: String,
    /// When the resource was created, which is what `Latest` means. Absent outside a cluster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub creation_time: Option<Timestamp>,
    pub spec: EventHubCaptureSpec,
    /// Older resources with the same checkpoints. A hub that one of them selects is left to it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub elders: Vec<Elder>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Elder {
    /// As a message names it.
    pub resource: String,
    pub hubs: HubSelection,
}
