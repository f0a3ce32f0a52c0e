//! Events that cannot be archived are reported, by number, and nothing else is.

use serde_json::{Value, json};

use crate::support::rig::{Rig, file_name, now_ms};
use crate::support::sandbox::HUB;
use crate::support::storage_proxy::{Moment, Step};

/// Partition 0's losses, as a new worker finds them in the checkpoint.
fn recorded_losses(rig: &Rig) -> Value {
    let mut worker = rig.start();
    worker.wait_ready();
    let status = worker.status();
    let losses = status["partitions"][0]["losses"].as_array().unwrap().iter();
    losses
        .map(|loss| json!([loss["cause"], loss["firstSequence"], loss["lastSequence"]]))
        .collect()
}

#[track_caller]
fn assert_reports(stderr: &str, first: i64, last: i64) {
    let names_both = |line: &str| {
        let (_, after) = line.split_once("DataLoss").unwrap_or_default();
        let numbers: Vec<_> = after
            .split(|c: char| !c.is_ascii_digit())
            .flat_map(str::parse::<i64>)
            .collect();
        numbers.contains(&first) && numbers.contains(&last)
    };
    assert!(
        stderr.lines().any(names_both),
        "no DataLoss of {first} to {last} in: {stderr}"
    );
}

#[test]
fn events_that_expired_unread_are_reported_and_no_empty_file_covers_them() {
    let mut rig = Rig::new(1);
    rig.set("intervalInSeconds", 60);
    let start = (now_ms() / 60_000 - 10) * 60_000;
    rig.backlog(100, 100, start..start + 60_000);
    let proxy = rig.proxy_storage();
    // Stopped here, it has not yet declared the following windows empty.
    let gate = proxy.hold(Moment::After, Step::Commit);
    let mut worker = rig.start();
    gate.wait_reached();
    worker.signal("KILL");
    worker.wait();
    rig.backlog(600, 100, start + 60_000..start + 420_000);
    rig.expire(0, 549);

    rig.set("skipEmptyArchives", false);
    assert_reports(&rig.catch_up(), 100, 549);

    let archive = rig.container.audit();
    assert_eq!(archive.runs(0), [(0, 99), (550, 699)]);
    let expected = [(0, 100), (5, 50), (6, 100)]
        .map(|(minute, events)| (file_name(0, start + minute * 60_000), events));
    assert_eq!(archive.outline()[..3], expected);
    assert_eq!(recorded_losses(&rig), json!([["Expired", 100, 549]]));
}

#[test]
fn loss_is_noticed_when_no_event_is_left() {
    let rig = Rig::new(1);
    rig.send(100);
    rig.catch_up();
    rig.send(150);
    rig.expire(0, 249);

    assert_reports(&rig.catch_up(), 100, 249);

    rig.send(1);
    rig.catch_up();
    assert_eq!(rig.container.audit().runs(0), [(0, 99), (250, 250)]);
    assert_eq!(recorded_losses(&rig), json!([["Expired", 100, 249]]));
}

#[test]
fn events_that_expire_once_archived_are_no_loss() {
    let rig = Rig::new(1);
    rig.send(10);
    rig.catch_up();
    rig.expire(0, 9);
    assert!(!rig.catch_up().contains("DataLoss"));
    rig.send(5);

    assert!(!rig.catch_up().contains("DataLoss"));

    rig.assert_complete();
    assert_eq!(recorded_losses(&rig), json!([]));
}

#[test]
fn what_survives_of_an_interrupted_file_is_written() {
    let mut rig = Rig::new(1);
    let sent = now_ms() - 60_000;
    rig.backlog(100, 100, sent..sent);
    rig.catch_up();
    rig.send(100);
    let proxy = rig.proxy_storage();
    let gate = proxy.hold(Moment::Before, Step::Commit);
    let mut worker = rig.start();
    gate.wait_reached();
    worker.signal("KILL");
    worker.wait();
    rig.expire(0, 149);

    assert_reports(&rig.catch_up(), 100, 149);

    assert_eq!(rig.container.audit().runs(0), [(0, 99), (150, 199)]);
}

/// Earlier versions stepped over events that they could not decode, and noted that in the intent.
#[test]
fn an_event_that_a_stored_intent_gave_up_is_archived_when_its_file_is_written_again() {
    let mut rig = Rig::new(1);
    let sent = now_ms() - 60_000;
    rig.backlog(10, 100, sent..sent);
    let proxy = rig.proxy_storage();
    let gate = proxy.hold(Moment::Before, Step::Commit);
    let mut worker = rig.start();
    gate.wait_reached();
    worker.signal("KILL");
    worker.wait();
    let (state, name) = rig.checkpoint(0);
    let mut stored: Value = serde_json::from_slice(&state.get(&name).unwrap()).unwrap();
    let time = &stored["hubCreatedTime"];
    stored["pending"]["losses"] = json!([{
        "cause": "Undecodable",
        "firstSequence": 5,
        "lastSequence": 5,
        "detectedTime": time,
        "hubCreatedTime": time,
    }]);
    stored["pending"]["events"]["count"] = json!(9);
    state.put(&name, stored.to_string().as_bytes());
    rig.expire(0, 0);

    rig.catch_up();

    assert_eq!(rig.container.audit().runs(0), [(1, 9)]);
    assert_eq!(recorded_losses(&rig), json!([["Expired", 0, 0]]));
}

fn compacted() -> Rig {
    let rig = Rig::new(1);
    rig.send(100);
    rig.catch_up();
    rig.send(10);
    rig.hub.post(
        &format!("/hubs/{HUB}/partitions/0/compact"),
        json!({"sequenceNumbers": [100, 104, 105]}),
    );
    rig
}

#[test]
fn gaps_in_a_compacted_hub_are_no_loss() {
    let mut rig = compacted();
    rig.set("source.compacted", true);

    assert!(!rig.catch_up().contains("DataLoss"));

    assert_eq!(
        rig.container.audit().runs(0),
        [(0, 99), (101, 103), (106, 109)]
    );
    assert_eq!(recorded_losses(&rig), json!([]));
}

#[test]
fn gaps_in_any_other_hub_are_loss() {
    let rig = compacted();

    assert_reports(&rig.catch_up(), 104, 105);

    assert_eq!(
        rig.container.audit().runs(0),
        [(0, 99), (101, 103), (106, 109)]
    );
}

#[test]
fn a_hub_recreated_while_we_were_down_is_read_from_its_first_event() {
    let rig = Rig::new(1);
    rig.send(10);
    rig.catch_up();
    let before = rig.container.snapshot();
    rig.hub.post(&format!("/hubs/{HUB}/recreate"), Value::Null);
    // More than before, so that the stored position is a valid one in the new hub too.
    rig.send(30);

    assert!(rig.catch_up().contains("DataLoss"));

    assert_eq!(rig.container.audit().runs(0), [(0, 9), (0, 29)]);
    assert!(rig.container.snapshot().starts_with(&before));
    assert_eq!(recorded_losses(&rig), json!([["HubRecreated", 10, null]]));
}

#[test]
fn a_hub_recreated_under_a_running_worker_is_read_from_its_first_event() {
    let rig = Rig::new(1);
    rig.send(10);
    let mut worker = rig.start();
    rig.wait_archived(&mut worker);

    rig.hub.post(&format!("/hubs/{HUB}/recreate"), Value::Null);
    rig.send(3);

    worker.wait_status("the new hub's events", |status| {
        let partition = &status["partitions"][0];
        partition["losses"][0]["cause"] == "HubRecreated" && partition["archivedSequence"] == 2
    });
    assert_eq!(rig.container.audit().runs(0), [(0, 9), (0, 2)]);
}
