//! Where a partition without a checkpoint begins.

use jiff::Timestamp;
use serde_json::json;

use crate::support::rig::{Rig, file_name, now_ms};
use crate::support::wait::wait_until;

/// Ten events in each of two partitions, a minute apart. Gives the time of the first.
fn with_history() -> (Rig, i64) {
    let rig = Rig::new(2);
    let first = now_ms() - 3_600_000;
    rig.backlog(10, 100, first..first + 600_000);
    (rig, first)
}

#[track_caller]
fn assert_holds(rig: &Rig, first: i64, last: i64) {
    let archive = rig.container.audit();
    assert_eq!([archive.runs(0), archive.runs(1)], [[(first, last)]; 2]);
}

#[test]
fn earliest_begins_at_the_first_retained_event_and_that_is_no_loss() {
    let (mut rig, _) = with_history();
    rig.set("start.from", "Earliest");
    rig.expire(0, 2);
    rig.expire(1, 2);

    assert!(!rig.catch_up().contains("DataLoss"));

    assert_holds(&rig, 3, 9);
}

#[test]
fn time_begins_with_the_event_enqueued_at_that_moment() {
    let (mut rig, first) = with_history();
    let time = Timestamp::from_millisecond(first + 4 * 60_000).unwrap();
    rig.set("start", json!({"from": "Time", "time": time}));

    assert!(!rig.catch_up().contains("DataLoss"));

    assert_holds(&rig, 4, 9);
}

#[test]
fn a_time_after_the_last_event_waits_for_the_next() {
    let (mut rig, _) = with_history();
    let time = Timestamp::from_millisecond(now_ms() - 1000).unwrap();
    rig.set("start", json!({"from": "Time", "time": time}));
    rig.catch_up();
    assert_eq!(rig.container.names(), [""; 0]);

    rig.send(2);
    rig.catch_up();

    assert_holds(&rig, 10, 11);
}

#[test]
fn latest_means_the_first_start_and_not_each_one() {
    let (mut rig, _) = with_history();
    rig.set("start.from", "Latest");
    let mut first = rig.start();
    first.wait_ready();
    first.signal("KILL");
    first.wait();

    rig.send(5);
    assert!(!rig.catch_up().contains("DataLoss"));

    assert_holds(&rig, 10, 14);
}

#[test]
fn a_checkpoint_outranks_start() {
    let (mut rig, _) = with_history();
    rig.catch_up();
    rig.send(5);

    rig.set("start.from", "Latest");
    rig.catch_up();

    assert_holds(&rig, 0, 14);
}

#[test]
fn the_window_that_holds_the_start_gets_no_empty_file_and_skipped_events_are_counted() {
    let mut rig = Rig::new(1);
    rig.send(4);
    rig.set("skipEmptyArchives", false);
    // A second into a window.
    let soon = Timestamp::from_millisecond(now_ms() / 4000 * 4000 + 5000).unwrap();
    rig.set("start", json!({"from": "Time", "time": soon}));
    rig.set("intervalInSeconds", 4);

    let mut worker = rig.start();
    worker.wait_complete_through(soon.as_millisecond() + 7000);
    wait_until("an empty file", || !rig.container.names().is_empty());

    assert!(rig.container.names()[0] > file_name(0, soon.as_millisecond()));
    let start = &worker.status()["partitions"][0]["start"];
    assert_eq!(*start, json!({"time": soon, "skippedEvents": 4}));
}
