//! Archive files as Azure's Capture writes them: Avro, with no metadata and no checkpoint.

use std::collections::HashMap;
use std::io::Write;
use std::ops::Range;

use apache_avro::types::Value as Avro;
use apache_avro::{Schema, Writer};
use flate2::Compression;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use serde_json::json;

use crate::support::manifest::NAMESPACE;
use crate::support::sandbox::HUB;

pub const AZURE_FORMAT: &str =
    "{Namespace}/{EventHub}/{PartitionId}/{Year}/{Month}/{Day}/{Hour}/{Minute}/{Second}";
pub const DATE_FIRST: &str =
    "{Year}/{Month}/{Day}/{Hour}/{Namespace}/{EventHub}/{PartitionId}/{Minute}-{Second}";
/// In minutes.
pub const DAY: i64 = 24 * 60;

const SCHEMA: &str = r#"{
    "type": "record", "name": "EventData", "namespace": "Microsoft.ServiceBus.Messaging",
    "fields": [
        {"name": "SequenceNumber", "type": "long"},
        {"name": "Offset", "type": "string"},
        {"name": "EnqueuedTimeUtc", "type": "string"},
        {"name": "SystemProperties", "type": {"type": "map", "values": ["long", "double", "string", "bytes"]}},
        {"name": "Properties", "type": {"type": "map", "values": ["long", "double", "string", "bytes", "null"]}},
        {"name": "Body", "type": ["null", "bytes"]}
    ]
}"#;

/// Minutes count from 2026-01-02T03:00:00Z.
pub fn time(minute: i64) -> Timestamp {
    Timestamp::from_second(1_767_322_800 + 60 * minute).unwrap()
}

pub fn present_minute() -> i64 {
    Timestamp::now().duration_since(time(0)).as_mins()
}

/// Its events are a millisecond apart.
#[derive(Clone)]
pub struct File {
    pub format: &'static str,
    pub hub: &'static str,
    pub partition: u32,
    pub start: Timestamp,
    pub first_sequence: i64,
    pub bodies: Vec<Option<Vec<u8>>>,
}

impl File {
    /// The first file of partition 0.
    pub fn of<T: AsRef<[u8]>>(bodies: impl IntoIterator<Item = T>) -> Self {
        let bodies = bodies.into_iter().map(|body| Some(body.as_ref().into()));
        Self {
            format: AZURE_FORMAT,
            hub: HUB,
            partition: 0,
            start: time(0),
            first_sequence: 0,
            bodies: bodies.collect(),
        }
    }

    pub fn readings(partition: u32, minute: i64, sequences: Range<i64>) -> Self {
        let file = Self::of(sequences.clone().map(|it| reading(partition, it)));
        file.at(partition, minute, sequences.start)
    }

    pub fn at(self, partition: u32, minute: i64, first_sequence: i64) -> Self {
        Self {
            partition,
            start: time(minute),
            first_sequence,
            ..self
        }
    }

    pub fn named(self, format: &'static str) -> Self {
        Self { format, ..self }
    }

    pub fn in_hub(self, hub: &'static str) -> Self {
        Self { hub, ..self }
    }

    pub fn name(&self) -> String {
        let partition = self.partition.to_string();
        let tokens = [
            ("{Namespace}", NAMESPACE),
            ("{EventHub}", self.hub),
            ("{PartitionId}", &partition),
            ("{Year}", "%Y"),
            ("{Month}", "%m"),
            ("{Day}", "%d"),
            ("{Hour}", "%H"),
            ("{Minute}", "%M"),
            ("{Second}", "%S"),
        ];
        let replace = |name: String, (token, value)| name.replace(token, value);
        let pattern = tokens.into_iter().fold(self.format.to_owned(), replace);
        format!("{}.avro", self.start.strftime(&pattern))
    }

    pub fn content(&self) -> Vec<u8> {
        let schema = Schema::parse_str(SCHEMA).unwrap();
        let mut writer = Writer::new(&schema, Vec::new()).unwrap();
        for (index, body) in (0..).zip(&self.bodies) {
            let enqueued_ms = self.start.as_millisecond() + index;
            let event = event(self.first_sequence + index, enqueued_ms, body.clone());
            writer.append_value(event).unwrap();
        }
        writer.into_inner().unwrap()
    }
}

/// A body that tells which event it is of.
pub fn reading(partition: u32, sequence: i64) -> String {
    let origin = format!("{partition}:{sequence}");
    json!({"origin": origin, "temperature": sequence as f64 + 0.5}).to_string()
}

pub fn gzip(plain: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(plain.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn event(sequence: i64, enqueued_ms: i64, body: Option<Vec<u8>>) -> Avro {
    let union = |index, value| Avro::Union(index, Box::new(value));
    let enqueued = Timestamp::from_millisecond(enqueued_ms).unwrap();
    let text = enqueued.strftime("%-m/%-d/%Y %-I:%M:%S %p").to_string();
    let system = [(
        "x-opt-enqueued-time".into(),
        union(0, Avro::Long(enqueued_ms)),
    )];
    let body = body.map_or(union(0, Avro::Null), |body| union(1, Avro::Bytes(body)));
    let fields = [
        ("SequenceNumber", Avro::Long(sequence)),
        ("Offset", Avro::String(sequence.to_string())),
        ("EnqueuedTimeUtc", Avro::String(text)),
        ("SystemProperties", Avro::Map(system.into())),
        ("Properties", Avro::Map(HashMap::new())),
        ("Body", body),
    ];
    Avro::Record(fields.map(|(name, value)| (name.into(), value)).into())
}
