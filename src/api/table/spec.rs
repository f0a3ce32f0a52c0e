//! What the user asks of a table.

use std::collections::BTreeMap;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::{Affinity, Toleration};
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::schema;
use super::status::EventHubTableStatus;
use crate::api::spec::SecretKeyRef;
use crate::api::workers::Resources;

/// Which archive to load, into which Delta table, and how bodies become rows.
#[derive(CustomResource, Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "eventhubcapture.dev",
    version = "v1alpha1",
    kind = "EventHubTable",
    shortname = "eht",
    namespaced,
    status = "EventHubTableStatus",
    derive = "PartialEq",
    doc = "Loads an archive of Azure event hubs into a typed, compact Delta table, each event once.",
    validation = Rule::new("size(self.metadata.name) <= 63")
        .message("metadata.name is used as a label on the workers: shorten it to 63 characters"),
    printcolumn(name = "Ready", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].status"),
    printcolumn(name = "Reason", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].reason"),
    printcolumn(name = "Rows", type_ = "integer", json_path = ".status.rows"),
    printcolumn(name = "Version", type_ = "integer", json_path = ".status.version"),
    printcolumn(name = "Lag", type_ = "integer", json_path = ".status.lagSeconds"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(name = "Files", type_ = "integer", json_path = ".status.files", priority = "1"),
    printcolumn(name = "URL", type_ = "string", json_path = ".status.url", priority = "1")
)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = schema::add_rules)]
#[non_exhaustive]
pub struct EventHubTableSpec {
    /// The files to load.
    pub archive: TableArchive,
    /// Where the table is. Immutable, but for connectionStringSecretRef.
    pub table: TableLocation,
    /// What the events' bodies hold.
    #[serde(default)]
    pub body: TableBody,
    /// Columns whose names and types you choose. One that is added later applies to later rows. Its type and path cannot change.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<TableColumn>,
    /// What becomes of a top-level field that has no column: AddColumn gives it one, and Rescue keeps it in eh_rescued.
    #[serde(default)]
    pub new_fields: NewFields,
    /// No field is given a column once the table has this many, not counting those that begin with eh_.
    #[serde(default = "default_max_columns")]
    pub max_columns: i32,
    /// Events enqueued before this time are left out. If absent, the table begins with the oldest file. Moving it back loads nothing that was passed over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_time: Option<Timestamp>,
    /// How often new files are looked for and committed.
    #[serde(default = "default_commit_interval")]
    pub commit_interval_in_seconds: i32,
    /// Remove the workers. Loading later resumes where it stopped.
    #[serde(default)]
    pub suspend: bool,
    /// The ServiceAccount of the worker pods, which carries their workload identity. If absent, that of the capture in captureRef. It needs no Kubernetes permissions.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub service_account_name: String,
    /// How many worker pods run, and their settings.
    #[serde(default, skip_serializing_if = "TableWorkers::is_default")]
    pub workers: TableWorkers,
}

/// An archive: that of an EventHubCapture, or any other, such as one that Azure's Capture writes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TableArchive {
    /// An EventHubCapture in this Kubernetes namespace. It stands for namespace, storageAccount, blobContainer, archiveNameFormat and connectionStringSecretRef.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capture_ref: Option<CaptureRef>,
    /// Names, or patterns in which * stands for any text. Required without captureRef, and with it all of the capture's hubs if absent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub event_hubs: Vec<String>,
    /// The Event Hubs namespace, or its full host name. Its first label is {Namespace} in file names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// The storage account's name, URL or resource ID. Not needed with a connection string.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub storage_account: Option<String>,
    /// The container of the files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blob_container: Option<String>,
    /// How the files are named. If absent, Azure's default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub archive_name_format: Option<String>,
    /// How older files are named, oldest first. With captureRef, only those that its checkpoints no longer record.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_name_formats: Vec<String>,
    /// The hubs' cleanup policy is Compact, so gaps in sequence numbers are not reported. With captureRef, its source.compacted counts too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub compacted: bool,
    /// A Secret that holds the storage account's connection string. If absent, workload identity is used, with storageAccount.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connection_string_secret_ref: Option<SecretKeyRef>,
}

/// An EventHubCapture in the same Kubernetes namespace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CaptureRef {
    /// Its name.
    pub name: String,
}

/// A folder in a blob container. With neither storageAccount nor connectionStringSecretRef, it has the archive's account and credential.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TableLocation {
    /// The container. It must exist.
    pub blob_container: String,
    /// The table's folder, which must hold nothing else: letters, digits and any of ._=-, with / between folders.
    pub path: String,
    /// The name, URL or resource ID of the storage account, reached with workload identity unless connectionStringSecretRef is set here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub storage_account: Option<String>,
    /// A Secret that holds a connection string for the table alone. It may change, but must lead to the same account.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connection_string_secret_ref: Option<SecretKeyRef>,
}

/// How a body is read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TableBody {
    /// JSON and Avro give typed columns. Text gives the string column body, and Binary only eh_body. Immutable.
    #[serde(default)]
    pub format: BodyFormat,
    /// A top-level field that holds an array, each element of which is a row. Azure Monitor's is records.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub records_field: Option<String>,
    /// With Avro, the schema as JSON, for bodies that are one datum. A body that is a container file brings its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub avro_schema: Option<String>,
}

/// JSON and Avro give typed columns. Text gives the string column body, and Binary only eh_body. Immutable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum BodyFormat {
    #[default]
    #[serde(rename = "JSON")]
    Json,
    Avro,
    Text,
    Binary,
}

/// One typed column.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TableColumn {
    /// Its name, which cannot begin with eh_, hold a space or any of ,;{}()=, or differ from another only in letter case.
    pub name: String,
    /// string, long, double, boolean, timestamp, date, decimal(p,s), binary or json.
    #[serde(rename = "type")]
    pub type_: String,
    /// A JSON Pointer to its value in a record, such as /reading/celsius. If absent, the top-level field of that name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

/// What becomes of a top-level field that has no column: AddColumn gives it one, and Rescue keeps it in eh_rescued.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum NewFields {
    #[default]
    AddColumn,
    Rescue,
}

/// How many worker pods run, and their settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct TableWorkers {
    /// How many workers divide the partitions. The first also does the upkeep.
    pub replicas: i32,
    /// The CPU and memory of each worker. The memory limit must be at least 256Mi.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resources: Option<Resources>,
    /// Labels that a node must have to run a worker.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub node_selector: BTreeMap<String, String>,
    /// Taints that the workers tolerate, as in a Pod.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tolerations: Vec<Toleration>,
    /// Scheduling constraints, as in a Pod.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub affinity: Option<Affinity>,
    /// The workers' PriorityClass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority_class_name: Option<String>,
    /// Labels added to the pods. The operator's own take precedence.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pod_labels: BTreeMap<String, String>,
    /// Annotations added to the pods. The operator's own take precedence.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pod_annotations: BTreeMap<String, String>,
}

impl Default for TableWorkers {
    fn default() -> Self {
        Self {
            replicas: 1,
            resources: None,
            node_selector: BTreeMap::new(),
            tolerations: Vec::new(),
            affinity: None,
            priority_class_name: None,
            pod_labels: BTreeMap::new(),
            pod_annotations: BTreeMap::new(),
        }
    }
}

impl TableWorkers {
    fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

fn default_max_columns() -> i32 {
    200
}

fn default_commit_interval() -> i32 {
    300
}
