//! What `verify` says of a span of time.

use std::fs;

use super::*;
use crate::support::sandbox::HUB;

const HOUR: i64 = 3600;

/// Twelve hours in windows of a quarter, with an event in each window of both partitions.
fn twelve_hours(skips_empty: bool) -> Capture {
    let sandbox = Sandbox::start(&["--partitions", "2"]);
    for partition in [0, 1] {
        sandbox.append(partition, events_at("at", (10..12 * HOUR).step_by(900)));
    }
    let manifest = quarters(&sandbox).with("skipEmptyArchives", skips_empty);
    Capture::in_folder(manifest, 12 * HOUR)
}

fn quarters(sandbox: &Sandbox) -> Manifest {
    manifest(sandbox).with("intervalInSeconds", 900)
}

impl Capture {
    /// Hours count from the tests' first window.
    fn delete_hours(&self, partition: u32, hours: std::ops::Range<i64>) {
        for hour in hours {
            let folder = format!(
                "archive/sandbox/{HUB}/{partition}/2026/01/02/{:02}",
                hour + 3
            );
            fs::remove_dir_all(self.path(&folder)).unwrap();
        }
    }

    fn verify(&self, flags: &[&str]) -> Process {
        self.read(&[&["verify"], flags].concat())
    }

    fn verify_hours(&self, from: i64, to: i64) -> Value {
        let (from, to) = (time(from * HOUR), time(to * HOUR));
        report(self.verify(&["--json", "--from", &from, "--to", &to]))
    }

    fn verify_hours_by_path(&self, from: i64, to: i64) -> Value {
        let (archive, from, to) = (self.path("archive"), time(from * HOUR), time(to * HOUR));
        let args = ["verify", "--json", &archive, "--from", &from, "--to", &to];
        report(command(&args))
    }
}

#[track_caller]
fn report(mut verify: Process) -> Value {
    let code = verify.wait().code();
    assert_ne!(code, Some(2), "{}", verify.stderr());
    let report: Value = verify.stdout().parse().unwrap();
    assert_eq!(code, Some(i32::from(report["whole"] == false)));
    report
}

/// Each as `KIND PARTITION FIRST LAST`.
fn findings(report: &Value) -> Vec<String> {
    let brief = |finding: &Value| {
        let fields = ["kind", "partition", "firstSequence", "lastSequence"];
        fields
            .map(|name| finding[name].to_string().replace('"', ""))
            .join(" ")
    };
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(brief)
        .collect()
}

fn span(from: i64, to: i64) -> Value {
    json!({"from": time(from), "to": time(to)})
}

#[test]
fn an_hour_that_lacks_a_partition_is_not_whole_however_far_the_gap_reaches() {
    for skips_empty in [false, true] {
        let capture = twelve_hours(skips_empty);
        let whole = capture.verify_hours(7, 8);
        assert_eq!(findings(&whole), [""; 0]);
        assert_eq!(whole["covered"], span(7 * HOUR, 8 * HOUR));
        assert_eq!(whole["coversAsked"], true);

        capture.delete_hours(1, 6..9);
        for has_checkpoints in [true, false] {
            if !has_checkpoints {
                capture.delete_checkpoints();
            }
            for (from, to) in [(7, 8), (6, 7), (8, 9), (4, 8), (7, 11)] {
                let reports = [
                    capture.verify_hours(from, to),
                    capture.verify_hours_by_path(from, to),
                ];
                for report in reports {
                    assert_eq!(findings(&report), ["Gap 1 24 35"], "{from} to {to}");
                }
            }
            for (from, to) in [(4, 5), (9, 10)] {
                assert_eq!(findings(&capture.verify_hours(from, to)), [""; 0]);
            }
        }
    }
}

#[test]
fn a_partition_that_lacks_its_oldest_its_newest_or_all_of_its_files_is_found() {
    for (hours, gap) in [(0..9, "0 35"), (6..12, "24 47"), (0..12, "0 47")] {
        let capture = twelve_hours(true);
        capture.delete_hours(0, hours.clone());
        for (from, to) in [(7, 8), (4, 11)] {
            let found = findings(&capture.verify_hours(from, to));
            assert_eq!(found.last(), Some(&format!("Gap 0 {gap}")), "{hours:?}");
        }
        capture.delete_checkpoints();
        for (from, to) in [(7, 8), (4, 11)] {
            let found = findings(&capture.verify_hours(from, to));
            assert_eq!(found, ["Uncovered 0 null null"], "{hours:?}");
        }
    }
}

#[test]
fn an_idle_partition_is_whole_and_its_empty_files_are_missed() {
    let sandbox = Sandbox::start(&["--partitions", "2"]);
    sandbox.append(0, events_at("at", (10..12 * HOUR).step_by(900)));
    sandbox.append(1, events_at("at", [10]));
    let sparse = quarters(&sandbox).with("skipEmptyArchives", true);
    let sparse = Capture::in_folder(sparse, 12 * HOUR);
    assert_eq!(sparse.verify_hours(7, 8)["coversAsked"], true);
    // As a lifecycle policy would.
    sparse.delete_hours(0, 0..3);
    sparse.delete_hours(1, 0..1);
    assert_eq!(findings(&sparse.verify_hours(7, 8)), [""; 0]);

    let capture = Capture::in_folder(quarters(&sandbox), 12 * HOUR);
    for report in [
        capture.verify_hours(7, 8),
        capture.verify_hours_by_path(7, 8),
    ] {
        assert_eq!([&report["whole"], &report["coversAsked"]], [true, true]);
    }
    capture.delete_hours(1, 6..9);
    assert_eq!(
        findings(&capture.verify_hours_by_path(7, 8)),
        ["Uncovered 1 null null"]
    );
    for has_checkpoints in [true, false] {
        if !has_checkpoints {
            capture.delete_checkpoints();
        }
        for (from, to) in [(7, 8), (4, 7), (8, 11)] {
            let found = findings(&capture.verify_hours(from, to));
            assert_eq!(found, ["MissingWindow 1 null null"], "{from} to {to}");
        }
        for (from, to) in [(5, 6), (9, 10)] {
            assert_eq!(findings(&capture.verify_hours(from, to)), [""; 0]);
        }
    }
}

#[test]
fn a_partition_that_capture_has_not_brought_to_the_end_of_the_span_is_not_vouched_for() {
    let sandbox = Sandbox::start(&["--partitions", "2"]);
    for partition in [0, 1] {
        sandbox.append(partition, events_at("at", [10]));
    }
    let capture = Capture::in_folder(quarters(&sandbox).with("skipEmptyArchives", true), 900);
    let behind = "eventhub-capture-state/default/archive/sandbox/telemetry/1.json";
    let (behind, folder) = (capture.path(behind), capture.path(""));
    let checkpoint = fs::read(&behind).unwrap();
    capture.run(&["--until", &time(2 * HOUR), "--directory", &folder]);
    fs::write(behind, checkpoint).unwrap();

    let hour = capture.verify_hours(0, 1);
    assert_eq!(findings(&hour), ["Uncovered 1 null null"]);
    assert_eq!(hour["covered"], span(0, 900));
    let compared = report(capture.verify(&["--json", "--compare-hub", "--to", &time(HOUR)]));
    assert_eq!(findings(&compared), [""; 0]);
    assert_eq!(compared["covered"], span(0, HOUR));
}

#[test]
fn a_month_with_five_hours_archived_states_what_was_checked() {
    let sandbox = Sandbox::start(&["--partitions", "1"]);
    sandbox.append(0, events_at("at", (10..5 * HOUR).step_by(900)));
    let capture = Capture::in_folder(quarters(&sandbox), 5 * HOUR);
    let month = [
        "--from",
        "2026-01-01T00:00:00Z",
        "--to",
        "2026-02-01T00:00:00Z",
    ];

    let began = Timestamp::now().as_second();
    let report = report(capture.verify(&[&month[..], &["--json"]].concat()));
    let ran: Timestamp = report["time"].as_str().unwrap().parse().unwrap();
    assert!((began..=Timestamp::now().as_second()).contains(&ran.as_second()));
    assert_eq!(report["hub"], "sandbox/telemetry");
    assert_eq!(report["container"], "archive");
    assert_eq!(report["asked"], json!({"from": month[1], "to": month[3]}));
    assert_eq!(report["covered"], span(0, 5 * HOUR));
    assert_eq!(report["coversAsked"], false);
    assert_eq!(report["notes"], json!([]));

    let text = capture.verify(&month).succeeds().stdout();
    let mut lines: Vec<_> = text.lines().collect();
    assert!(lines.remove(2).starts_with("Checked: 20"), "{text}");
    let expected = [
        "Hub: sandbox/telemetry",
        &format!("Container: archive, at file://{}", capture.path("archive")),
        "Asked for: from 2026-01-01T00:00:00Z to 2026-02-01T00:00:00Z",
        "Covered: from 2026-01-02T03:00:00Z to 2026-01-02T08:00:00Z",
        "Partition 0: 20 files, 20 events, sequence numbers 0 to 19",
        "Whole only from 2026-01-02T03:00:00Z to 2026-01-02T08:00:00Z: 20 files, 20 events",
    ];
    assert_eq!(lines, expected);

    // The archive's last file is near enough to be read, and says nothing of this span.
    let mut beyond = capture.verify(&["--from", &time(5 * HOUR + 60)]);
    assert_eq!(beyond.wait().code(), Some(2), "{}", beyond.stdout());
    assert!(beyond.stderr().contains("covers no time"));

    let by_path = command(&["verify", &capture.path("archive")])
        .succeeds()
        .stdout();
    for limit in ["no checkpoints", "no checksum is known for 20 files"] {
        assert!(by_path.contains(limit), "{by_path}");
    }
}

#[test]
fn events_from_before_the_start_are_said_to_be_skipped() {
    let sandbox = Sandbox::start(&["--partitions", "1"]);
    sandbox.append(0, events_at("at", [10, 20, 40, 70]));
    let start = json!({"from": "Time", "time": time(30)});
    let capture = Capture::in_folder(manifest(&sandbox).with("start", start), 120);

    let all = report(capture.verify(&["--json", "--from", &time(0)]));
    assert_eq!(findings(&all), [""; 0]);
    assert_eq!(
        (&all["skippedEvents"], &all["covered"]),
        (&json!(2), &span(30, 120))
    );
    let text = capture.verify(&[]).succeeds().stdout();
    let said = format!("start at {}, so it skipped 2 earlier events", time(30));
    assert!(text.contains(&said), "{text}");

    let later = report(capture.verify(&["--json", "--from", &time(60)]));
    assert_eq!(later["notes"], json!([]));
    let mut before = capture.verify(&["--to", &time(30)]);
    assert_eq!(before.wait().code(), Some(2));
    assert!(before.stderr().contains(&said));
}

#[test]
fn the_hub_is_compared_up_to_the_end_of_a_span() {
    let sandbox = Sandbox::start(&["--partitions", "1"]);
    sandbox.append(0, events_at("at", [0, 1, 70, 71, 130, 250]));
    let capture = Capture::in_folder(manifest(&sandbox), 60);
    let compare = |from, to| {
        let flags = [
            "--json",
            "--compare-hub",
            "--from",
            &time(from),
            "--to",
            &time(to),
        ];
        report(capture.verify(&flags))
    };
    for has_checkpoints in [true, false] {
        if !has_checkpoints {
            capture.delete_checkpoints();
        }
        for to in [60, 70] {
            let report = compare(0, to);
            assert_eq!(
                (findings(&report), &report["covered"]),
                (vec![], &span(0, to))
            );
        }
        assert_eq!(findings(&compare(0, 71)), ["Unarchived 0 2 2"]);
        assert_eq!(findings(&compare(120, 240)), ["Unarchived 0 4 4"]);
        assert_eq!(findings(&compare(0, 600)), ["Unarchived 0 2 5"]);
    }
}

#[test]
fn a_loss_counts_in_every_span_that_it_may_be_of() {
    let sandbox = Sandbox::start(&["--partitions", "1"]);
    sandbox.append(0, events_at("at", (10..12 * HOUR).step_by(900)));
    let capture = Capture::in_folder(quarters(&sandbox), 6 * HOUR);
    let expiry = json!({"throughSequenceNumber": 35});
    sandbox.post(&format!("/hubs/{HUB}/partitions/0/expire"), expiry);
    capture.run(&[
        "--until",
        &time(12 * HOUR),
        "--directory",
        &capture.path(""),
    ]);
    for (from, to) in [(7, 8), (4, 7), (8, 11)] {
        assert_eq!(
            findings(&capture.verify_hours(from, to)),
            ["DataLoss 0 24 35"]
        );
    }
    for (from, to) in [(4, 5), (10, 11)] {
        assert_eq!(findings(&capture.verify_hours(from, to)), [""; 0]);
    }
}
