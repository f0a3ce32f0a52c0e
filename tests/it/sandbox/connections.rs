//! The limits and time-outs of a connection.

use std::thread::sleep;
use std::time::{Duration, Instant};

use fe2o3_amqp_types::performatives::Performative;
use serde_json::json;

use super::wire::{FAR_FUTURE, WIDE, Wire, partition};
use crate::support::sandbox::{HUB, Sandbox};
use crate::support::wait::wait_until;

#[track_caller]
fn assert_ends(wire: &mut Wire, words: [&str; 2]) {
    let end = wire.next_end();
    assert!(words.iter().all(|word| end.contains(word)), "{end}");
}

#[test]
fn azures_limits_are_announced_and_heartbeats_sent() {
    let sandbox = Sandbox::start(&[]);
    let (mut wire, open) = Wire::open(&sandbox, 100);
    assert_eq!(
        (open.idle_time_out, open.channel_max.0),
        (Some(240_000), 4999)
    );
    assert!((0..3).all(|_| wire.next().performative.is_none()));
    wire.begin(4999, WIDE);
    match std::iter::repeat_with(|| wire.next().performative)
        .flatten()
        .next()
    {
        Some(Performative::Begin(begin)) => assert_eq!(begin.handle_max.0, 255),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_silent_client_is_closed_and_told_why() {
    let sandbox = Sandbox::start(&["--idle-timeout-seconds=2"]);
    let started = Instant::now();
    let (mut wire, open) = Wire::open(&sandbox, 100);
    assert_eq!(open.idle_time_out, Some(2000));
    assert_ends(&mut wire, ["ConnectionForced", "allowed 2000 milliseconds"]);
    assert!(started.elapsed() >= Duration::from_secs(2));
    let stats = sandbox.stats();
    assert_eq!(
        [&stats["connectionsTimedOut"], &stats["connections"]],
        [1, 0]
    );
}

#[test]
fn a_client_that_reads_nothing_lives_as_long_as_its_heartbeats() {
    let sandbox = Sandbox::start(&["--idle-timeout-seconds=4"]);
    sandbox.post(
        "/hubs/telemetry/backlog",
        json!({"count": 10_000, "bodyBytes": 100_000}),
    );
    let mut wire = Wire::connect(&sandbox);
    wire.put_token(&partition(0), FAR_FUTURE);
    wire.read(1, &partition(0), WIDE);
    for _ in 0..60 {
        wire.heartbeat();
        sleep(Duration::from_millis(100));
    }
    let stats = sandbox.stats();
    assert_eq!(stats["connectionsTimedOut"], 0);
    let delivered = &stats["hubs"][HUB]["partitions"][0]["delivered"];
    assert!(
        (1..1000).contains(&delivered.as_u64().unwrap()),
        "{delivered}"
    );
    wait_until("the time-out", || {
        sandbox.stats()["connectionsTimedOut"] == 1
    });
}

#[test]
fn only_a_link_for_events_keeps_a_connection_in_use() {
    let sandbox = Sandbox::start(&["--unused-connection-seconds=3"]);
    let mut reading = Wire::connect(&sandbox);
    reading.put_token(&partition(0), FAR_FUTURE);
    reading.read(1, &partition(0), WIDE);
    let mut asking = Wire::connect(&sandbox);
    asking.attach(0, 1, false, "$management");
    asking.attach(0, 2, true, "$management");
    wait_until("a closure in spite of requests", || {
        asking.put_token(&partition(0), FAR_FUTURE);
        sandbox.stats()["connectionsClosedUnused"] == 1
    });
    let words = ["ConnectionForced", "active links in the past 3000 "];
    assert_ends(&mut asking, words);

    sandbox.append(0, json!([{"body": "still read"}]));
    assert!(reading.next_transfer().payload.ends_with(b"still read"));
    sandbox.post("/hubs/telemetry/recreate", json!(null));
    assert_ends(&mut reading, ["Detach", "deleted"]);
    assert_ends(&mut reading, words);
}

#[test]
fn a_connection_past_the_quota_is_refused_until_one_leaves() {
    let sandbox = Sandbox::start(&["--max-connections=2"]);
    let [mut polite, rude, mut third] = [(); 3].map(|()| Wire::open(&sandbox, 0).0);
    assert_ends(
        &mut third,
        ["ResourceLimitExceeded", "ConnectionsQuotaExceeded"],
    );
    third.close();
    polite.close();
    assert_ends(&mut polite, ["Close", "error: None"]);
    let _fourth = Wire::open(&sandbox, 0);
    drop(rude);
    wait_until("the dropped socket", || sandbox.stats()["connections"] == 1);

    let stats = sandbox.stats();
    let names = [
        "connectionsOpened",
        "peakConnections",
        "connectionsRefused",
        "connectionsClosedByClient",
    ];
    assert_eq!(
        names.map(|name| stats[name].as_u64().unwrap()),
        [3, 2, 1, 1]
    );
}

#[test]
fn a_channel_or_handle_that_is_too_high_or_in_use_closes_the_connection() {
    let sandbox = Sandbox::start(&["--channel-max=2", "--handle-max=3"]);
    for (channel, handle, cause) in [
        (3, 0, "channel 3"),
        (2, 0, "channel 2"),
        (1, 4, "handle 4"),
        (1, 3, "handle 3"),
    ] {
        let mut wire = Wire::open(&sandbox, 0).0;
        wire.begin(2, WIDE);
        wire.attach(2, 3, false, "$cbs");
        wire.begin(channel, WIDE);
        wire.attach(2, handle, false, "$cbs");
        assert_ends(&mut wire, ["FramingError", cause]);
    }
}
