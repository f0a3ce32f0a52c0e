//! Many links on one connection, each in a session with a window of its own.

use std::collections::BTreeSet;

use fe2o3_amqp_types::performatives::Performative;
use jiff::Timestamp;
use serde_json::json;

use super::wire::{FAR_FUTURE, WIDE, Wire, partition};
use crate::support::sandbox::Sandbox;
use crate::support::wait::wait_until;

fn read(wire: &mut Wire, id: u16, window: u32) {
    wire.put_token(&partition(id), FAR_FUTURE);
    wire.read(id + 1, &partition(id), window);
}

#[test]
fn a_message_waits_at_its_window_while_another_session_goes_on() {
    let sandbox = Sandbox::start(&[]);
    let body = String::from_iter((0..40_000).map(|number| format!("{number:05}")));
    sandbox.append(0, json!([{ "body": body }]));
    let mut wire = Wire::connect(&sandbox);
    read(&mut wire, 0, 1);
    read(&mut wire, 1, WIDE);
    let mut message = Vec::new();
    for seen in 1..=4 {
        let frame = wire.next_transfer();
        assert_eq!(
            (frame.channel, frame.transfer().unwrap().more),
            (1, seen < 4)
        );
        message.extend(frame.payload);
        sandbox.append(1, json!([{}]));
        assert_eq!(wire.next_transfer().channel, 2);
        wire.session_flow(1, seen, 1, false);
    }
    assert!(message.ends_with(body.as_bytes()));
}

#[test]
fn a_session_flow_is_echoed_only_on_request() {
    let sandbox = Sandbox::start(&[]);
    sandbox.append(0, json!([{}, {}]));
    let mut wire = Wire::connect(&sandbox);
    read(&mut wire, 0, 1);
    wire.next_transfer();
    wire.session_flow(0, 0, WIDE, false);
    wire.session_flow(1, 1, 0, true);
    let frame = wire.next();
    let Some(Performative::Flow(flow)) = frame.performative else {
        panic!("{:?}", frame.performative);
    };
    assert_eq!(
        (frame.channel, flow.next_outgoing_id, flow.handle, flow.echo),
        (1, 1, None, false)
    );
}

#[test]
fn each_of_1024_endless_backlogs_on_seven_connections_gets_its_turn() {
    let sandbox = Sandbox::start(&["--partitions=1024"]);
    let ids = |connection| (connection..1024_u16).step_by(7);
    let wires = [0, 1, 2, 3, 4, 5, 6].map(|connection| {
        let mut wire = Wire::connect(&sandbox);
        ids(connection).for_each(|id| read(&mut wire, id, WIDE));
        wire
    });
    wait_until("every link", || sandbox.stats()["linksOpened"] == 1024);
    sandbox.post(
        "/hubs/telemetry/backlog",
        json!({"count": 1_000_000, "bodyBytes": 256 << 10}),
    );
    for (connection, mut wire) in (0..).zip(wires) {
        // A turn is two frames at most, though an event has five.
        let round = 0..2 * ids(connection).count();
        let served = BTreeSet::from_iter(round.map(|_| wire.next_transfer().channel - 1));
        assert_eq!(served, ids(connection).collect());
    }
}

#[test]
fn each_of_1024_links_gets_all_its_events_through_a_window_of_one_frame() {
    const EVENTS: u32 = 20;
    let sandbox = Sandbox::start(&["--partitions=1024"]);
    sandbox.post(
        "/hubs/telemetry/backlog",
        json!({"count": EVENTS, "bodyBytes": 16}),
    );
    let read_all = |connection: u16| {
        let ids = (connection..1024).step_by(7);
        let mut wire = Wire::connect(&sandbox);
        ids.clone().for_each(|id| read(&mut wire, id, 1));
        for seen in 0..EVENTS {
            // No window opens until every link has had its frame, so a second one would show.
            let mut waiting = BTreeSet::from_iter(ids.clone());
            while !waiting.is_empty() {
                let frame = wire.next_transfer();
                let id = frame.channel - 1;
                assert!(waiting.remove(&id), "{id} passed its window");
                let label = format!("{id}:{seen}:");
                assert!(String::from_utf8_lossy(&frame.payload).contains(&label));
            }
            for id in ids.clone() {
                wire.session_flow(id + 1, seen + 1, 1, false);
            }
        }
    };
    std::thread::scope(|scope| {
        for connection in 0..7 {
            scope.spawn(move || read_all(connection));
        }
    });
}

#[test]
fn a_new_token_extends_the_link_at_its_address_and_no_other() {
    let sandbox = Sandbox::start(&[]);
    let mut wire = Wire::connect(&sandbox);
    let expiry = Timestamp::now().as_second() + 5;
    for id in [0, 1] {
        wire.put_token(&partition(id), expiry);
        wire.read(id + 1, &partition(id), WIDE);
    }
    wire.put_token(&partition(0), FAR_FUTURE);
    let end = wire.next_end();
    assert!(
        end.contains("ExpiredToken") && end.contains("partitions/1"),
        "{end}"
    );
    sandbox.append(0, json!([{}]));
    assert_eq!(wire.next_transfer().channel, 1);
}

#[test]
fn a_sixth_reader_and_a_missing_partition_are_refused_in_azures_words() {
    let sandbox = Sandbox::start(&["--partitions=1"]);
    let mut wire = Wire::connect(&sandbox);
    read(&mut wire, 9, WIDE);
    let end = wire.next_end();
    assert!(
        end.contains("NotFound") && end.contains("could not be found"),
        "{end}"
    );
    wire.put_token(&partition(0), FAR_FUTURE);
    (1..=6).for_each(|channel| wire.read(channel, &partition(0), WIDE));
    let end = wire.next_end();
    assert!(
        end.contains("ResourceLimitExceeded")
            && end.contains("maximum number of allowed receivers"),
        "{end}"
    );
}
