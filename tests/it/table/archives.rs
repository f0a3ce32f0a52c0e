//! Which files are loaded, and what a gap, a repeat or damage among them does.

use serde_json::json;

use super::files::{AZURE_FORMAT, DATE_FIRST, DAY, File, time};
use super::rows::{assert_readings, base64};
use super::site::{Site, wait_problem, wait_rows};
use crate::support::archive::Archive;
use crate::support::azure_files;

#[test]
fn azures_own_files_are_loaded() {
    let Some(folder) = azure_files::folder() else {
        return;
    };
    let samples = [
        ("bluefrog-2016.avro", "2016/11/16/16/44/05"),
        ("cjoakim-kafka-54.avro", "2020/06/12/18/31/54"),
        (
            "metering-p9--2022-12-09--16-50-12.avro",
            "2022/12/09/16/50/12",
        ),
        ("usql-app-properties.avro", "2018/12/07/10/22/00"),
        ("cosh-empty.avro", "2017/01/01/00/00/00"),
    ];
    let site = Site::in_folder();
    for (partition, (sample, time)) in samples.into_iter().enumerate() {
        let name = format!("sandbox/telemetry/{partition}/{time}.avro");
        site.put(&name, &std::fs::read(folder.join(sample)).unwrap());
    }

    let table = site.load();

    site.assert_gives_back_records();
    let archive = Archive::at(&site.path("archive"));
    let runs = (0..4).map(|id| (format!("telemetry/{id}"), archive.runs(id)));
    assert_eq!(table.runs(), runs.collect());
    let first = |id: &str| {
        table
            .rows
            .iter()
            .find(|row| row["eh_partition"] == id)
            .unwrap()
    };
    assert_eq!(first("0")["eh_enqueued"], "2016-11-16T16:44:11.000000Z");
    assert_eq!(first("1")["latitude"], 35.5857);
    assert_eq!(first("2")["eh_enqueued"], "2022-12-09T16:51:25.193000Z");
    assert_eq!(first("2")["eh_key"], "d8b14c3c-fcfa-4bf4-d034-be8c3f3ecab5");
    assert_eq!(first("3")["eh_body"], base64("Message 1"));
    let properties = first("3")["eh_properties"].as_str().unwrap();
    assert!(properties.ends_with(r#""RandomInt":566}"#), "{properties}");
}

#[test]
fn hubs_and_partitions_that_match_are_found_as_they_appear_in_either_layout() {
    for format in [AZURE_FORMAT, DATE_FIRST] {
        let mut site = Site::in_folder();
        site.set("archive.eventHubs", json!(["orders-*", "audit"]));
        site.set("archive.archiveNameFormat", format);
        let add = |hub, file: File| site.add(&file.in_hub(hub).named(format));
        for hub in ["orders-eu", "audit", "auditors", "old-orders-eu"] {
            add(hub, File::readings(1, -2 * DAY, 0..2));
            add(hub, File::readings(1, 0, 2..4));
        }
        site.catch_up();

        add("orders-us", File::readings(0, 1, 0..3));
        add("audit", File::readings(10, 1, 0..1));
        add("audit", File::readings(1, 40 * DAY, 4..5));

        let runs = [
            ("audit/1", &[(0, 4)][..]),
            ("audit/10", &[(0, 0)]),
            ("orders-eu/1", &[(0, 3)]),
            ("orders-us/0", &[(0, 2)]),
        ];
        assert_readings(&site.load(), &runs);
    }
}

#[test]
fn a_changed_name_format_is_followed_with_no_gap() {
    let mut site = Site::in_folder();
    site.add(&File::readings(0, 0, 0..3));
    site.catch_up();
    site.add(&File::readings(0, 1, 3..6));
    site.add(&File::readings(0, 2, 6..9).named(DATE_FIRST));
    site.add(&File::readings(0, 3, 9..12));
    site.add(&File::readings(0, 4, 12..15).named(DATE_FIRST));

    site.set("archive.archiveNameFormat", DATE_FIRST);
    site.set("archive.earlierNameFormats", json!([AZURE_FORMAT]));
    let log = site.catch_up();

    assert!(!log.contains("ArchiveGap"), "{log}");
    assert_readings(&site.table().audit(), &[("telemetry/0", &[(0, 14)])]);
}

#[test]
fn a_repeated_event_adds_no_row_and_a_recreated_hubs_events_do() {
    let site = Site::in_folder();
    let first = File::readings(0, 0, 0..5);
    site.add(&first);
    site.catch_up();
    let overlapping = File::readings(0, 0, 0..8);
    site.put(&File::readings(0, 1, 0..0).name(), &overlapping.content());
    site.put(&File::readings(0, 2, 0..0).name(), &first.content());
    site.add(&File::readings(0, 3, 0..3));
    site.catch_up();
    site.add(&File::readings(0, 4, 3..10));

    assert_readings(&site.load(), &[("telemetry/0", &[(0, 7), (0, 9)])]);
}

#[test]
fn a_gap_is_passed_and_remembered_unless_the_hub_is_compacted() {
    let gap = json!({"hub": "telemetry", "partition": "0", "firstSequence": 3, "lastSequence": 9});
    for (is_compacted, gaps, missing) in [(false, json!([gap]), 7), (true, json!([]), 0)] {
        let mut site = Site::in_folder();
        site.set("archive.compacted", is_compacted);
        site.add(&File::readings(0, 0, 0..3));
        site.add(&File::readings(0, 1, 10..12));
        let log = site.catch_up();
        assert_eq!(log.contains("ArchiveGap"), !is_compacted, "{log}");

        site.add(&File::readings(0, 2, 12..13));
        let mut restarted = site.run(&[]);
        let table = &wait_rows(&mut restarted, 6)["table"];
        restarted.stop();

        assert_eq!(table["gaps"], gaps);
        assert_eq!(table["missingEvents"], missing);
        let runs = [("telemetry/0", &[(0, 2), (10, 12)][..])];
        assert_readings(&site.table().read(), &runs);
    }
}

#[test]
fn a_damaged_file_stalls_its_partition_alone_until_it_is_restored() {
    let site = Site::in_folder();
    site.add(&File::readings(0, 0, 0..5));
    // Its first blocks are whole.
    let file = File::readings(0, 1, 5..1000);
    let content = file.content();
    site.put(&file.name(), &content[..content.len() - 30]);
    site.add(&File::readings(0, 2, 1000..1005));
    site.add(&File::readings(1, 3, 0..5));

    let error = site.fails_with("FileDamaged");
    assert!(error.contains(&file.name()), "{error}");
    let runs = site.table().read().runs();
    assert_eq!(runs["telemetry/1"], [(0, 4)]);
    assert!(
        matches!(runs["telemetry/0"][..], [(0, 4..1000)]),
        "{runs:?}"
    );

    let mut worker = site.run(&[]);
    assert_eq!(wait_problem(&mut worker, "FileDamaged")["stalled"], true);
    site.add(&file);
    wait_rows(&mut worker, 1010);
    worker.wait_status("the problem to clear", |it| it["problems"][0].is_null());
    worker.stop();
    let runs = [
        ("telemetry/0", &[(0, 1004)][..]),
        ("telemetry/1", &[(0, 4)]),
    ];
    assert_readings(&site.table().audit(), &runs);
}

#[test]
fn the_start_time_cuts_within_a_file_and_moving_it_back_loads_nothing_more() {
    let mut site = Site::in_folder();
    site.add(&File::readings(0, -DAY, 0..5));
    site.add(&File::readings(0, 0, 5..10));
    site.set("startTime", "2026-01-02T03:00:00.002Z");
    let log = site.catch_up();
    assert!(!log.contains("ArchiveGap"), "{log}");

    site.set("startTime", time(-2 * DAY).to_string());
    site.add(&File::readings(0, 1, 10..12));

    assert_readings(&site.load(), &[("telemetry/0", &[(7, 11)])]);
}
