//! A user's program, written against the release's library. Never edit it to make it compile.
//!
//! Every type but `EventHubCapture` was `#[non_exhaustive]`, so a user could build them only by
//! `Default` or by deserialising, and had to end each pattern in `..` or `_`.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::process::ExitCode;

use eventhub_capture::api::{
    AutoDeflate, AutoDeflateStatus, Backlog, Blob, Checkpoint, Destination, Encoding,
    EventHubCapture, EventHubCaptureSpec, EventHubCaptureStatus, EventSchema, InvalidSpec, KeyRef,
    Loss, Notification, NotificationStatus, Partition, Resources, Scale, ScaleDown, SecretKeyRef,
    Source, Start, StartFrom, Throughput, ThroughputStatus, Transport, Violation, Window, Workers,
    WorkersStatus, validate,
};
use jiff::Timestamp;
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::core::v1::{Affinity, Toleration};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, ObjectMeta};
use kube::core::object::{HasSpec, HasStatus};
use kube::{CustomResourceExt, Resource};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

/// Compiles only if each field is public and has just that type.
macro_rules! fields {
    ($($owner:ident { $($field:ident: $kind:ty),* $(,)? })*) => {$(
        const _: fn($owner) -> ($($kind,)*) = |$owner { $($field,)* .. }| ($($field,)*);
    )*};
}

macro_rules! implement {
    ($bound:path: $($kind:ty),*) => {
        const _: fn() = || {
            fn check<T: $bound>() {}
            $(check::<$kind>();)*
        };
    };
}

fields! {
    EventHubCaptureSpec {
        source: Source, destination: Destination, interval_in_seconds: i32,
        size_limit_in_bytes: i64, skip_empty_archives: bool, encoding: Encoding,
        start: Option<Start>, suspend: bool, service_account_name: String, checkpoint: Checkpoint,
        acknowledge_data_loss_time: Option<Timestamp>, notification: Option<Notification>,
        throughput: Throughput, workers: Workers,
    }
    Source {
        namespace: String, event_hub: String, consumer_group: String,
        connection_string_secret_ref: Option<SecretKeyRef>, transport: Transport,
        retention_time_in_hours: i32, compacted: bool,
    }
    Destination {
        storage_account: Option<String>, blob_container: String, archive_name_format: String,
        connection_string_secret_ref: Option<SecretKeyRef>,
    }
    SecretKeyRef { name: String, key: String }
    Start { from: StartFrom, time: Option<Timestamp> }
    Checkpoint { container: String, name: String }
    Notification {
        url: Option<String>, schema: EventSchema, secret_ref: Option<KeyRef>, header: String,
    }
    KeyRef { name: String, key: String }
    Throughput {
        units: Option<i32>, processing_units: Option<i32>, catch_up_units: Option<i32>,
        namespace_resource_id: Option<String>, auto_deflate: Option<AutoDeflate>,
    }
    AutoDeflate { min_units: i32, target_utilization_percent: i32, dry_run: bool }
    Workers {
        min_replicas: i32, max_replicas: i32, units_per_worker: i32, scale_down_hold_seconds: i32,
        resources: Option<Resources>, node_selector: BTreeMap<String, String>,
        tolerations: Vec<Toleration>, affinity: Option<Affinity>,
        priority_class_name: Option<String>, pod_labels: BTreeMap<String, String>,
        pod_annotations: BTreeMap<String, String>,
    }
    Resources { requests: BTreeMap<String, Quantity>, limits: BTreeMap<String, Quantity> }

    EventHubCaptureStatus {
        observed_generation: i64, conditions: Vec<Condition>, window: Option<Window>,
        complete_through_time: Option<Timestamp>, last_blob: Option<Blob>, last_loss: Option<Loss>,
        backlog: Option<Backlog>, partition_count: Option<i32>, partitions: Vec<Partition>,
        throughput: Option<ThroughputStatus>, notification: Option<NotificationStatus>,
        workers: Option<WorkersStatus>,
    }
    Window { start_time: Timestamp, end_time: Timestamp, events: i64, bytes: i64, percent: i32 }
    Blob {
        url: String, name: String, partition: String, events: i64, bytes: i64, trigger: String,
        write_time: Timestamp,
    }
    Loss {
        partition: String, first_sequence: i64, last_sequence: Option<i64>, cause: String,
        detected_time: Timestamp,
    }
    Backlog { events: i64, lag_seconds: i64, catch_up_seconds: Option<i64> }
    Partition {
        id: String, worker: String, capturing: bool, reason: Option<String>, window: Option<Window>,
        archived_sequence: Option<i64>, complete_through_time: Option<Timestamp>, backlog: Backlog,
    }
    ThroughputStatus {
        required_units: Option<i32>, ingress_bytes_per_second: Option<i64>,
        ingress_events_per_second: Option<i64>, tier: Option<String>,
        provisioned_units: Option<i32>, auto_inflate: Option<bool>, maximum_units: Option<i32>,
        namespace_utilization_percent: Option<i32>, auto_deflate: Option<AutoDeflateStatus>,
        last_scale: Option<Scale>,
    }
    AutoDeflateStatus { reason: String, message: String, target_units: Option<i32> }
    Scale { time: Timestamp, from: i32, to: i32, reason: String }
    NotificationStatus { waiting: i64 }
    WorkersStatus {
        desired: i32, ready: i32, last_scale: Option<Scale>, scale_down: Option<ScaleDown>,
    }
    ScaleDown { since_time: Timestamp, to: i32 }

    InvalidSpec { violations: Vec<Violation> }
    Violation { field: String, message: String }
}

trait Plain: Clone + Debug + PartialEq + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}
impl<T: Clone + Debug + PartialEq + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> Plain for T {}

trait Stored: Plain + Serialize + DeserializeOwned + JsonSchema {}
impl<T: Plain + Serialize + DeserializeOwned + JsonSchema> Stored for T {}

implement! {
    Stored: AutoDeflate, AutoDeflateStatus, Backlog, Blob, Checkpoint, Destination, Encoding,
    EventHubCapture, EventHubCaptureSpec, EventHubCaptureStatus, EventSchema, KeyRef, Loss,
    Notification, NotificationStatus, Partition, Resources, Scale, ScaleDown, SecretKeyRef, Source,
    Start, StartFrom, Throughput, ThroughputStatus, Transport, Window, Workers, WorkersStatus
}
implement! {
    Default: AutoDeflate, AutoDeflateStatus, Backlog, Blob, Checkpoint, Encoding,
    EventHubCaptureStatus, EventSchema, Loss, Notification, NotificationStatus, Partition,
    Resources, Scale, ScaleDown, Throughput, ThroughputStatus, Transport, Window, Workers,
    WorkersStatus
}
implement! {
    Eq: AutoDeflate, Checkpoint, Encoding, EventSchema, InvalidSpec, KeyRef, Notification,
    NotificationStatus, SecretKeyRef, Start, StartFrom, Transport, Violation
}
implement! { Copy: Encoding, EventSchema, StartFrom, Transport }
implement! { Plain: InvalidSpec, Violation }
implement! { std::error::Error: InvalidSpec }
implement! { Resource<DynamicType = (), Scope = NamespaceResourceScope>: EventHubCapture }
implement! { HasSpec<Spec = EventHubCaptureSpec>: EventHubCapture }
implement! { HasStatus<Status = EventHubCaptureStatus>: EventHubCapture }

const _: fn() -> ExitCode = eventhub_capture::main;
const _: fn(&EventHubCaptureSpec) -> Result<(), InvalidSpec> = validate;

// A cast compiles only while no variant has fields. New variants go last, to keep the numbers.
const _: () = {
    use {Encoding::*, EventSchema::*, StartFrom::*, Transport::*};
    assert!(Avro as u8 == 0 && AvroDeflate as u8 == 1);
    assert!(Parquet as u8 == 2 && JsonLines as u8 == 3);
    assert!(EventGrid as u8 == 0 && CloudEvents as u8 == 1);
    assert!(Latest as u8 == 0 && Earliest as u8 == 1 && Time as u8 == 2 && Archive as u8 == 3);
    assert!(Amqp as u8 == 0 && AmqpWebSockets as u8 == 1);
};

fn extension(encoding: Encoding) -> Option<&'static str> {
    match encoding {
        Encoding::Avro | Encoding::AvroDeflate => Some("avro"),
        Encoding::Parquet => Some("parquet"),
        Encoding::JsonLines => Some("jsonl"),
        _ => None,
    }
}

pub fn main() {
    let mut spec: EventHubCaptureSpec = serde_json::from_value(json!({
        "source": {"namespace": "my-namespace.example", "eventHub": "hub", "consumerGroup": "group"},
        "destination": {"storageAccount": "account", "blobContainer": "archive"},
    }))
    .unwrap();
    assert_eq!(spec.source.namespace_label(), "my-namespace");
    assert_eq!(extension(spec.encoding), Some("avro"));
    assert_eq!(validate(&spec), Ok(()));

    spec.workers.min_replicas = 0;
    let InvalidSpec { violations, .. } = validate(&spec).unwrap_err();
    assert_eq!(violations[0].field, "spec.workers.minReplicas");
    spec.workers = Workers::default();

    let literal = EventHubCapture {
        metadata: ObjectMeta {
            name: Some("telemetry".into()),
            ..ObjectMeta::default()
        },
        spec: spec.clone(),
        status: None,
    };
    assert_eq!(literal, EventHubCapture::new("telemetry", spec));
    let EventHubCapture {
        metadata: _,
        spec: _,
        status,
    } = literal;
    assert_eq!(status, None::<EventHubCaptureStatus>);
    assert_eq!(
        EventHubCapture::crd().metadata.name.as_deref(),
        Some("eventhubcaptures.eventhubcapture.dev")
    );
}
