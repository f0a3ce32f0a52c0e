//! What the user asks for.

use jiff::Timestamp;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::notification::{KeyRef, Notification};
use super::schema;
use super::selection::HubSelection;
use super::start::Start;
use super::status::EventHubCaptureStatus;
use super::throughput::Throughput;
use super::workers::Workers;

/// Which event hubs to archive, where to, and how its files are cut.
#[derive(CustomResource, Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "eventhubcapture.dev",
    version = "v1alpha1",
    kind = "EventHubCapture",
    shortname = "ehc",
    namespaced,
    status = "EventHubCaptureStatus",
    derive = "PartialEq",
    doc = "Archives every event of Azure event hubs to Blob Storage, in the format of Azure's Capture.",
    validation = Rule::new("size(self.metadata.name) <= 63")
        .message("metadata.name is used as a label on the workers: shorten it to 63 characters"),
    printcolumn(name = "Ready", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].status"),
    printcolumn(name = "Reason", type_ = "string", json_path = ".status.conditions[?(@.type==\"Ready\")].reason"),
    printcolumn(name = "Hub", type_ = "string", json_path = ".spec.source.eventHub"),
    printcolumn(name = "Hubs", type_ = "integer", json_path = ".status.hubCount"),
    printcolumn(name = "Window %", type_ = "integer", json_path = ".status.window.percent"),
    printcolumn(name = "Lag", type_ = "integer", json_path = ".status.backlog.lagSeconds"),
    printcolumn(name = "Units", type_ = "integer", json_path = ".status.throughput.requiredUnits"),
    printcolumn(name = "Loss", type_ = "string", json_path = ".status.conditions[?(@.type==\"DataLoss\")].status"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(name = "Last blob", type_ = "string", json_path = ".status.lastBlob.name", priority = "1"),
    printcolumn(name = "Selection", type_ = "string", json_path = ".spec.source.eventHubs", priority = "1")
)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = schema::add_rules)]
#[non_exhaustive]
pub struct EventHubCaptureSpec {
    /// The event hubs to read, all of one namespace.
    pub source: Source,
    /// Where the files go.
    pub destination: Destination,
    /// The length of a window. Windows are cut by enqueued time, on a grid from the Unix epoch.
    #[serde(default = "default_interval")]
    pub interval_in_seconds: i32,
    /// A file is closed at this size, even if its window has not ended.
    #[serde(default = "default_size_limit")]
    pub size_limit_in_bytes: i64,
    /// Write no file for a window without events.
    #[serde(default)]
    pub skip_empty_archives: bool,
    /// The format of the files, which end in .avro, .parquet or .jsonl.
    #[serde(default)]
    pub encoding: Encoding,
    /// Where a partition with no checkpoint begins. If absent: Latest in a cluster, Earliest for the run command. An edit while every partition is being captured has no effect, and restarts nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Start>,
    /// Commit the open files and remove the workers. Capture later resumes where it stopped.
    #[serde(default)]
    pub suspend: bool,
    /// The ServiceAccount of the worker pods, which carries their workload identity. It needs no Kubernetes permissions.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub service_account_name: String,
    /// Where progress is recorded.
    #[serde(default)]
    pub checkpoint: Checkpoint,
    /// Clears the DataLoss condition for every loss detected at or before this time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub acknowledge_data_loss_time: Option<Timestamp>,
    /// Where to announce each file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notification: Option<Notification>,
    /// The load to be ready for, and how fast a backlog may be read.
    #[serde(default, skip_serializing_if = "Throughput::is_default")]
    pub throughput: Throughput,
    /// How many worker pods run, and their settings.
    #[serde(default, skip_serializing_if = "Workers::is_default")]
    pub workers: Workers,
}

impl EventHubCaptureSpec {
    pub(crate) fn with_defaults(source: Source, destination: Destination) -> Self {
        Self {
            source,
            destination,
            interval_in_seconds: default_interval(),
            size_limit_in_bytes: default_size_limit(),
            skip_empty_archives: false,
            encoding: Encoding::default(),
            start: None,
            suspend: false,
            service_account_name: String::new(),
            checkpoint: Checkpoint::default(),
            acknowledge_data_loss_time: None,
            notification: None,
            throughput: Throughput::default(),
            workers: Workers::default(),
        }
    }

    pub(crate) fn notification_secret(&self) -> Option<SecretKeyRef> {
        let KeyRef { name, key } = self.notification.as_ref()?.secret_ref.clone()?;
        Some(SecretKeyRef { name, key })
    }

    /// The two fields mean the same.
    pub(crate) fn namespace_resource_id(&self) -> Option<&str> {
        let ours = self.source.resource_id.as_deref();
        ours.or(self.throughput.namespace_resource_id.as_deref())
    }
}

/// Event hubs of one namespace, and how to reach them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Source {
    /// The Event Hubs namespace, or its full host name. Its first label is {Namespace} in file names. Immutable.
    pub namespace: String,
    /// The event hub's name. Give this or eventHubs. It can make way for eventHubs, but cannot name another hub.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub event_hub: String,
    /// Instead of eventHub: names, or patterns in which * stands for any text. Letter case is ignored. Patterns need resourceId.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub event_hubs: Vec<String>,
    /// Names or patterns to leave out of eventHubs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exclude_event_hubs: Vec<String>,
    /// The namespace's Azure resource ID, on which the workers' workload identity needs the Reader role. With it the hubs are listed once a minute, each one's retention and cleanup policy come from Azure, and status shows the namespace's units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource_id: Option<String>,
    /// The consumer group to read with. Give capture its own: an event processor in the same group shuts it out.
    pub consumer_group: String,
    /// A Secret that holds a connection string with the Listen right. It gives the host. If absent, workload identity is used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connection_string_secret_ref: Option<SecretKeyRef>,
    /// Amqp uses port 5671. AmqpWebSockets uses port 443, for networks where that one is closed. Only AmqpWebSockets goes through an HTTPS proxy.
    #[serde(default)]
    pub transport: Transport,
    /// How long the hub keeps events. Used only for the RetentionAtRisk condition. With resourceId, what Azure says replaces it.
    #[serde(default = "default_retention")]
    pub retention_time_in_hours: i32,
    /// The hub's cleanup policy is Compact, so gaps in sequence numbers are not loss. With resourceId, what Azure says replaces it.
    #[serde(default)]
    pub compacted: bool,
}

impl Source {
    /// It selects no hub yet.
    pub(crate) fn of_namespace(namespace: String) -> Self {
        Self {
            namespace,
            event_hub: String::new(),
            event_hubs: Vec::new(),
            exclude_event_hubs: Vec::new(),
            resource_id: None,
            consumer_group: "$Default".into(),
            connection_string_secret_ref: None,
            transport: Transport::default(),
            retention_time_in_hours: default_retention(),
            compacted: false,
        }
    }

    /// What `{Namespace}` stands for: the first label of `namespace`.
    pub fn namespace_label(&self) -> &str {
        self.namespace.split('.').next().unwrap_or_default()
    }

    pub(crate) fn selection(&self) -> HubSelection {
        let single = Some(&self.event_hub).filter(|name| !name.is_empty());
        HubSelection {
            include: Vec::from_iter(single.into_iter().chain(&self.event_hubs).cloned()),
            exclude: self.exclude_event_hubs.clone(),
        }
    }
}

/// What carries AMQP to the hub.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum Transport {
    #[default]
    Amqp,
    AmqpWebSockets,
}

/// A blob container, and the names of the files in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Destination {
    /// The storage account's name, URL or resource ID. Not needed with a connection string. Immutable once set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub storage_account: Option<String>,
    /// The container for the files. It must exist. Immutable.
    pub blob_container: String,
    /// The name of each file, to which the encoding's extension is appended. It needs all nine tokens of the default, in any order. Times are UTC, and a backslash counts as a slash.
    #[serde(default = "default_name_format")]
    pub archive_name_format: String,
    /// A Secret that holds the storage account's connection string, with a key or a SAS. If absent, workload identity is used, with storageAccount.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connection_string_secret_ref: Option<SecretKeyRef>,
}

/// One value in a Secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SecretKeyRef {
    /// The Secret's name, in the resource's own Kubernetes namespace.
    pub name: String,
    /// The key within the Secret.
    #[serde(default = "default_secret_key")]
    pub key: String,
}

/// The format of the files, which end in .avro, .parquet or .jsonl.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum Encoding {
    #[default]
    Avro,
    AvroDeflate,
    Parquet,
    #[serde(rename = "JSONLines")]
    JsonLines,
}

/// Where progress is recorded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The container for checkpoints, created if missing. It must not have the name of the archive's. Immutable.
    pub container: String,
    /// Tells apart several captures of one hub into one container. Immutable.
    pub name: String,
    /// The name, URL or resource ID of another storage account for the checkpoints, reached with workload identity unless connectionStringSecretRef is set here. With neither, they share the destination's account and credential. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub storage_account: Option<String>,
    /// A Secret that holds a connection string for the checkpoints alone, such as a SAS for their container.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connection_string_secret_ref: Option<SecretKeyRef>,
}

impl Default for Checkpoint {
    fn default() -> Self {
        Self {
            container: "eventhub-capture-state".into(),
            name: "default".into(),
            storage_account: None,
            connection_string_secret_ref: None,
        }
    }
}

fn default_interval() -> i32 {
    300
}

fn default_size_limit() -> i64 {
    300 << 20
}

pub(crate) fn default_retention() -> i32 {
    24
}

pub(crate) fn default_name_format() -> String {
    "{Namespace}/{EventHub}/{PartitionId}/{Year}/{Month}/{Day}/{Hour}/{Minute}/{Second}".into()
}

fn default_secret_key() -> String {
    "connectionString".into()
}
