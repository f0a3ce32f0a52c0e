//! Files that Azure's Capture wrote, sent through the sandbox and archived again.

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use crate::support::amqp::{APPLICATION_PROPERTIES, DATA, fixed, map, section, string};
use crate::support::archive::{Archive, File, Record};
use crate::support::azure_files;
use crate::support::rig::{Rig, now_ms};

const ENQUEUED_TIME: &str = "x-opt-enqueued-time";

/// For a test that `sample` has let go on.
pub fn sample_bytes(name: &str) -> Vec<u8> {
    std::fs::read(azure_files::folder().unwrap().join(name)).unwrap()
}

pub fn sample(name: &str) -> Option<File> {
    let file = azure_files::folder()?.join(name);
    Some(Archive::at(&file).files.remove(0))
}

/// Files from before 2022 lack the enqueued time in milliseconds, which we always write.
pub fn with_enqueued_time(mut record: Record) -> Record {
    if record.system(ENQUEUED_TIME).is_none() {
        let time = DateTime::strptime("%m/%d/%Y %I:%M:%S %p", &record.enqueued).unwrap();
        let time = TimeZone::UTC.to_timestamp(time).unwrap().as_millisecond();
        record
            .system
            .push((ENQUEUED_TIME.into(), format!("long:{time}")));
    }
    record
}

fn untyped(value: &str) -> Value {
    match value.split_once(':').unwrap() {
        ("string", text) => json!(text),
        ("long", number) => json!(number.parse::<i64>().unwrap()),
        _ => panic!("no sample holds {value}"),
    }
}

/// In raw AMQP, as a JSON object would not keep the order of the properties.
pub fn event_of(record: &Record) -> Value {
    let encode = |value| match untyped(value) {
        Value::String(text) => string(&text),
        number => fixed(0x81, number.as_i64().unwrap().to_be_bytes()),
    };
    let properties = record
        .properties
        .iter()
        .map(|(key, value)| (key.as_str(), encode(value)));
    let body = record.body.as_deref().unwrap();
    let sections = [
        section(APPLICATION_PROPERTIES, map(string, properties)),
        section(
            DATA,
            fixed(0xb0, [&(body.len() as u32).to_be_bytes(), body].concat()),
        ),
    ];
    json!({
        "sequenceNumber": record.sequence,
        "offset": record.offset,
        "enqueuedTimeMs": record.system(ENQUEUED_TIME).map(untyped),
        "partitionKey": record.system("x-opt-partition-key").map(untyped),
        "rawBase64": BASE64_STANDARD.encode(sections.concat()),
    })
}

fn comes_out_the_same(name: &str, count: usize) {
    let Some(azures) = sample(name) else { return };
    let expected: Vec<_> = azures.records.into_iter().map(with_enqueued_time).collect();
    assert_eq!(expected.len(), count);
    let mut rig = Rig::new(1);
    rig.set("intervalInSeconds", 300);
    rig.hub.append(0, expected.iter().map(event_of).collect());

    assert!(!rig.catch_up().contains("DataLoss"));

    let archive = rig.container.audit();
    assert_eq!(archive.records(0).count(), count);
    for (ours, azures) in archive.records(0).zip(&expected) {
        assert_eq!(ours, azures);
    }
    for file in &archive.files {
        assert_eq!(file.header, azures.header);
    }
}

#[test]
fn events_with_a_key() {
    comes_out_the_same("metering-p9--2022-12-09--16-50-12.avro", 1);
}

#[test]
fn events_with_properties() {
    comes_out_the_same("usql-app-properties.avro", 677);
}

#[test]
fn events_from_kafka() {
    comes_out_the_same("cjoakim-kafka-54.avro", 21);
}

#[test]
fn an_empty_file() {
    let Some(azures) = sample("cosh-empty.avro") else {
        return;
    };
    let mut rig = Rig::new(1);
    rig.set("intervalInSeconds", 60);
    rig.set("skipEmptyArchives", false);
    let minute = now_ms() - 120_000;
    rig.backlog(2, 100, minute..minute + 240_000);

    rig.catch_up();

    let ours = rig.assert_complete().files.remove(1);
    assert_eq!((ours.size, ours.header), (azures.size, azures.header));
    assert_eq!(ours.records, []);
}
