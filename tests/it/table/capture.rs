//! A capture and its table, from one file and in one process.

use serde_json::{Value, json};

use super::files::{AZURE_FORMAT, DATE_FIRST, reading};
use super::rows::assert_readings;
use crate::support::container::Container;
use crate::support::manifest::Manifest;
use crate::support::rig::{Rig, now_ms};
use crate::support::sandbox::HUB;
use crate::support::table::TablePlace;
use crate::support::worker::Worker;

fn with_table(capture: &Manifest, container: &str, path: &str) -> String {
    let table = json!({
        "apiVersion": "eventhubcapture.dev/v1alpha1",
        "kind": "EventHubTable",
        "metadata": {"name": "readings"},
        "spec": {
            "archive": {"captureRef": {"name": HUB}},
            "table": {"blobContainer": container, "path": path},
        },
    });
    format!("{}---\n{table}\n", capture.yaml())
}

#[test]
fn a_table_follows_its_capture_through_every_encoding_a_new_name_format_and_a_new_hub() {
    let mut rig = Rig::new(1);
    let tables = Container::create(rig.container.azurite.clone());
    let rounds = [
        ("Avro", AZURE_FORMAT, 0),
        ("AvroDeflate", AZURE_FORMAT, 2),
        ("Parquet", DATE_FIRST, 4),
        ("JSONLines", DATE_FIRST, 6),
        ("Avro", DATE_FIRST, 0),
    ];
    let mut times = Vec::new();
    for (round, (encoding, format, first)) in rounds.into_iter().enumerate() {
        if round > 0 && first == 0 {
            rig.hub.post(&format!("/hubs/{HUB}/recreate"), Value::Null);
        }
        rig.set("encoding", encoding);
        rig.set("destination.archiveNameFormat", format);
        let time = now_ms();
        let event = |sequence| {
            json!({
                "body": reading(0, sequence), "enqueuedTimeMs": time,
                "partitionKey": "k", "properties": {"unit": "C"},
            })
        };
        rig.hub.append(0, (first..first + 2).map(event).collect());
        times.extend([time; 2]);
        // So that the table has files of the old format yet to load when the format changes.
        if encoding == "AvroDeflate" {
            rig.catch_up();
        } else {
            Worker::until_caught_up(with_table(&rig.manifest, &tables.name, "t")).succeeds();
        }
    }

    let table = TablePlace::in_container(&tables, "t").audit();
    assert_readings(&table, &[("telemetry/0", &[(0, 7), (0, 1)])]);
    for (row, time) in table.rows.iter().zip(times) {
        let text = |name: &str| row[name].as_str().unwrap();
        let enqueued: jiff::Timestamp = text("eh_enqueued").parse().unwrap();
        assert_eq!(enqueued.as_millisecond(), time);
        assert_eq!(text("eh_key"), "k");
        assert_eq!(text("eh_properties"), r#"{"unit":"C"}"#);
        let system: Value = text("eh_system_properties").parse().unwrap();
        assert_eq!(system["x-opt-enqueued-time"], time);
    }
}

#[test]
fn a_table_is_refused_where_its_capture_is_yet_to_write() {
    let mut rig = Rig::new(1);
    let state = Container::create(rig.container.azurite.clone());
    rig.set("checkpoint.container", &*state.name);

    for (container, path) in [(&rig.container, "sandbox"), (&state, "default")] {
        let manifest = with_table(&rig.manifest, &container.name, path);
        let error = Worker::until_caught_up(manifest).fails();

        assert!(error.starts_with("error: TableUnsuitable: "), "{error}");
        let names = container.names();
        assert!(
            !names.iter().any(|it| it.contains("_delta_log")),
            "{names:?}"
        );
    }
}
