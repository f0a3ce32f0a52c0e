//! A capture whose checkpoints are gone finds its own files, and archives nothing twice.

use jiff::Timestamp;
use serde_json::json;

use crate::support::rig::{Rig, now_ms};
use crate::support::storage_proxy::Fault;

const MINUTE: i64 = 60_000;

/// Ten events a minute apart in each of two partitions, archived. Gives the time of the first.
fn archived(hours_ago: i64) -> (Rig, i64) {
    let rig = Rig::new(2);
    let first = now_ms() - hours_ago * 60 * MINUTE;
    rig.backlog(10, 100, first..first + 10 * MINUTE);
    rig.catch_up();
    (rig, first)
}

fn lose_checkpoints(rig: &Rig) {
    for (state, name) in [0, 1].map(|partition| rig.checkpoint(partition)) {
        state.delete(&name);
    }
}

#[test]
fn it_goes_on_after_its_own_newest_file_whatever_the_encoding_and_says_so() {
    let (mut rig, _) = archived(5);
    let newest = rig.container.names().pop().unwrap();
    lose_checkpoints(&rig);
    rig.send(5);
    rig.set("encoding", "AvroDeflate");
    rig.set("intervalInSeconds", 7);

    let log = rig.catch_up();

    rig.assert_complete();
    let line = log.lines().find(|line| line.contains(&newest)).unwrap();
    assert!(
        line.contains("from sequence number 10") && line.contains("no checkpoint"),
        "{line}"
    );
}

#[test]
fn a_later_start_is_honoured() {
    let (mut rig, first) = archived(1);
    lose_checkpoints(&rig);
    rig.backlog(10, 100, first + 10 * MINUTE..first + 20 * MINUTE);
    let time = Timestamp::from_millisecond(first + 15 * MINUTE).unwrap();
    rig.set("start", json!({"from": "Time", "time": time}));

    rig.catch_up();

    assert_eq!(rig.container.audit().runs(0), [(0, 9), (15, 19)]);
}

#[test]
fn a_backfill_under_another_checkpoint_name_is_untouched() {
    let mut rig = Rig::new(1);
    let first = now_ms() - 60 * MINUTE;
    rig.backlog(10, 100, first..first + 10 * MINUTE);
    let middle = Timestamp::from_millisecond(first + 5 * MINUTE).unwrap();
    rig.set("start", json!({"from": "Time", "time": middle}));
    rig.catch_up();

    let backfill = rig
        .manifest
        .clone()
        .with("checkpoint.name", "backfill")
        .with("start", json!({"from": "Earliest"}));
    crate::support::worker::Worker::run(backfill.yaml(), &["--until", &middle.to_string()], &[])
        .succeeds();

    rig.assert_complete();
}

#[test]
fn it_looks_back_only_to_the_hubs_oldest_event() {
    let (rig, _) = archived(30);
    lose_checkpoints(&rig);
    rig.send(5);
    rig.expire(0, 11);

    let log = rig.catch_up();

    assert!(!log.contains("DataLoss"), "{log}");
    let archive = rig.container.audit();
    assert_eq!(archive.runs(0), [(0, 9), (12, 14)]);
    assert_eq!(archive.runs(1), [(0, 14)]);
}

#[test]
fn a_capture_that_may_not_list_runs_and_then_knows_its_own_file() {
    let mut rig = Rig::new(2);
    let proxy = rig.proxy_storage();
    proxy.inject(|request| {
        let is_listing = request.target.contains("comp=list");
        is_listing.then_some(Fault::Refuse(403, "AuthorizationPermissionMismatch"))
    });
    rig.send(10);
    assert!(rig.catch_up().contains("may not be listed"));
    rig.assert_complete();

    lose_checkpoints(&rig);
    let error = rig.fails_with("NameConflict");
    assert!(
        error.contains("allow listing") && !error.contains("something else"),
        "{error}"
    );
    rig.assert_complete();
}
