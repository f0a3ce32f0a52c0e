//! What the operator reports.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::notification::NotificationStatus;
use super::start::StartStatus;
use super::throughput::{Scale, ThroughputStatus};

/// How capture is going, summed over the hubs. While no worker reports, the figures of the moment (window, backlog, partitions and ingress) are absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
// kstatus counts a resource without a status as healthy.
#[schemars(extend("default" = {"observedGeneration": -1}))]
#[non_exhaustive]
pub struct EventHubCaptureStatus {
    /// The generation of the spec that this status describes.
    pub observed_generation: i64,
    /// Ready, Reconciling, Stalled, DataLoss, RetentionAtRisk; while workers report, ClockSkewed; with spec.notification, NotificationFailing; with spec.source.resourceId, ResourceManagerReady; only while True, HubListingFailing, HubsHeldByOlder and CapturedByAzure. A reason names the cause, its message the remedy.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// The faults that the operator and the up-to-date workers have found, up to 16. The first is the one that the conditions name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<ProblemStatus>,
    /// The last change of the spec.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_change: Option<SpecChange>,
    /// Where the archive begins, and what became of edits to spec.start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<StartStatus>,
    /// How many hubs the spec selects. With patterns, absent until they have been listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hub_count: Option<i32>,
    /// Each hub's progress, by name. Beyond 50, those in trouble and then those furthest behind.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hubs: Vec<HubStatus>,
    /// With patterns, when the hubs were last listed. One that was created since is not captured yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hubs_listed_time: Option<Timestamp>,
    /// Hubs that were deleted while they were captured, oldest first: the latest 32.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deleted_hubs: Vec<DeletedHub>,
    /// The oldest open window, summed over the partitions that are in it. Its percent is the fullest one's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<Window>,
    /// Every event enqueued from the start until this time, on every partition of every hub, is in a committed file or a reported loss, late events aside. Absent while some hub has no such time, and never after hubsListedTime.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub complete_through_time: Option<Timestamp>,
    /// The latest commit that a worker has reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_blob: Option<Blob>,
    /// The loss of events that was detected last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_loss: Option<Loss>,
    /// The losses that are not acknowledged, oldest first. Beyond 32, the latest 32.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub losses: Vec<Loss>,
    /// What the hubs hold and the workers have not read. Absent while that of some hub is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backlog: Option<Backlog>,
    /// How many partitions the hubs have, leaving out any hub whose fault keeps it from saying.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition_count: Option<i32>,
    /// Each partition's progress. Beyond 32, the 32 that are furthest behind.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub partitions: Vec<Partition>,
    /// What producers send to the partitions that are being read, by enqueued time, and the namespace's units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub throughput: Option<ThroughputStatus>,
    /// Present with spec.notification.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notification: Option<NotificationStatus>,
    /// The worker pods.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workers: Option<WorkersStatus>,
}

/// One hub's progress.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HubStatus {
    /// The hub's name.
    pub name: String,
    /// How many partitions it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition_count: Option<i32>,
    /// What is wrong with this hub, if anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The older EventHubCapture that it is left to. It then counts towards no total.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_by: Option<String>,
    /// Its unread events.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backlog: Option<Backlog>,
    /// Its events enqueued from the start until this time are in a committed file or a reported loss.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub complete_through_time: Option<Timestamp>,
    /// With no completeThroughTime: since when it has been selected and not read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiting_since_time: Option<Timestamp>,
    /// Its latest commit that a worker has reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_blob: Option<Blob>,
    /// How long it keeps events, by what Azure says, where 1,000,000 stands for ever. If absent, the spec's figure applies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retention_time_in_hours: Option<i32>,
    /// Azure's own Capture still writes this hub to the same container.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub captured_by_azure: bool,
}

/// A hub that is gone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DeletedHub {
    /// The hub's name.
    pub name: String,
    /// When a worker noticed.
    pub time: Timestamp,
}

/// One thing that is wrong.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ProblemStatus {
    /// Its name, as in a condition.
    pub reason: String,
    /// The cause and the remedy.
    pub message: String,
}

/// A change of the spec.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SpecChange {
    /// The generation that it made.
    pub generation: i64,
    /// When the operator saw it.
    pub time: Timestamp,
    /// The fields that differ from the last valid spec. Absent if the running operator never saw that one, or this one is invalid.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<String>,
}

/// A window that is being filled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Window {
    /// The enqueued time at which the window begins.
    pub start_time: Timestamp,
    /// The enqueued time at which the next one begins.
    pub end_time: Timestamp,
    /// Events read and not yet committed.
    pub events: i64,
    /// The encoded size of the window's open file. Events that are still to be compressed count in full.
    pub bytes: i64,
    /// Progress towards the time or the size limit, whichever is nearer.
    pub percent: i32,
}

/// A committed file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Blob {
    /// The blob's URL, without credentials.
    pub url: String,
    /// Its name in the container.
    pub name: String,
    /// The hub that its events came from.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub hub: String,
    /// The partition that its events came from.
    pub partition: String,
    /// How many events it holds.
    pub events: i64,
    /// Its size.
    pub bytes: i64,
    /// What closed it: Time, Size or Shutdown.
    pub trigger: String,
    /// When it was committed.
    pub write_time: Timestamp,
}

/// Events that could not be archived.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Loss {
    /// The hub that held the events.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub hub: String,
    /// The partition that held the events.
    pub partition: String,
    /// The first sequence number that is missing.
    pub first_sequence: i64,
    /// The last one. Absent if the hub was recreated, as nobody knows how far the old one went.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_sequence: Option<i64>,
    /// Expired, HubRecreated or Undecodable.
    pub cause: String,
    /// When a worker noticed. Copy it to spec.acknowledgeDataLossTime to clear the DataLoss condition.
    pub detected_time: Timestamp,
}

/// Events waiting in the hub.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Backlog {
    /// How many events are unread.
    pub events: i64,
    /// How far the slowest reader is behind its partition's newest event, by enqueued time.
    pub lag_seconds: i64,
    /// An estimate of how long the backlog will last, from how fast it has been shrinking. Absent unless it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub catch_up_seconds: Option<i64>,
}

/// One partition's progress.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Partition {
    /// The hub that it belongs to.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub hub: String,
    /// The partition's ID.
    pub id: String,
    /// The pod that it is assigned to.
    pub worker: String,
    /// It is claimed in storage and being read.
    pub capturing: bool,
    /// What is wrong with it, if anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Its open window.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<Window>,
    /// The last sequence number that is in a committed file, in a reported loss, or from before the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub archived_sequence: Option<i64>,
    /// Its events enqueued from the start until this time are in a committed file or a reported loss.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub complete_through_time: Option<Timestamp>,
    /// Its unread events.
    pub backlog: Backlog,
}

/// The worker pods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WorkersStatus {
    /// How many there should be.
    pub desired: i32,
    /// How many are capturing all their partitions, but for those of a hub that has a fault while others have none.
    pub ready: i32,
    /// The last change of their number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_scale: Option<Scale>,
    /// Fewer workers would do, and their number falls when the hold ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale_down: Option<ScaleDown>,
}

/// A hold before workers are removed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ScaleDown {
    /// When the hold began. It lasts for workers.scaleDownHoldSeconds.
    pub since_time: Timestamp,
    /// The most workers that were needed since then.
    pub to: i32,
}
