//! Credit, windows and settlement. `rhea` sends all that it is allowed to, and nothing more.

use serde_json::{Value, json};

use super::rhea::{IDLE_TIME_OUT_MS, Rhea, events};
use crate::support::azurite;
use crate::support::manifest::Manifest;
use crate::support::storage_proxy::{Moment, Step, StorageProxy};
use crate::support::worker::Worker;

const FRAME_BYTES: usize = 64 << 10;
const LITTLE_MEMORY: u64 = 44 << 20;
/// More than its blocks and its budget for reading ahead.
const ROOM: u64 = 16 << 20;

fn worker_with_little_memory(manifest: &Manifest) -> Worker {
    let limit = LITTLE_MEMORY.to_string();
    Worker::run(manifest.yaml(), &["--memory-limit", &limit], &[])
}

#[test]
fn a_backlog_is_sent_once_over_one_link_for_each_partition() {
    let mut hub = Rhea::start(json!({"partitions": 3}));
    hub.append_to_all(&events(3000, 100));

    let journal = hub.finish(hub.start_worker());

    assert_eq!(journal.attaches(3), [1, 1, 1]);
    assert!(journal.links.iter().all(|link| link.events == 3000));
}

/// There are more than the 2,048 that `rhea` lets go unsettled.
#[test]
fn unsettled_deliveries_are_settled_as_accepted() {
    let mut hub = Rhea::start(json!({"partitions": 1, "unsettled": true}));
    hub.append(0, &[events(3000, 100), events(1, 200_000)].concat());
    let worker = hub.start_worker();

    hub.wait_journal("every delivery to be accepted", |journal| {
        journal.links.len() > 1 || journal.links.iter().any(|link| link.accepted == 3001)
    });

    assert_eq!(hub.finish(worker).only_link().events, 3001);
}

#[test]
fn events_of_many_frames_pass_among_small_ones_on_a_shared_connection() {
    let mut hub = Rhea::start(json!({"partitions": 2}));
    // Some of the sizes near a frame's leave a last frame of a few bytes.
    let near_a_frame = (FRAME_BYTES - 200..FRAME_BYTES - 120).step_by(8);
    for size in near_a_frame.chain([0, 200_000, 1_000_000, 3_000_000]) {
        hub.append_to_all(&[events(20, 100), events(1, size)].concat());
    }

    let journal = hub.finish(hub.start_worker());

    assert_eq!(journal.attaches(2), [1, 1]);
    assert_eq!(journal.links[0].connection, journal.links[1].connection);
}

#[test]
fn credit_and_window_follow_the_size_of_events_on_the_open_link() {
    let mut hub = Rhea::start(json!({"partitions": 1}));
    hub.append(0, &[events(2000, 100), events(1500, 10_000)].concat());

    let journal = hub.finish(worker_with_little_memory(&hub.manifest));

    let flows = &journal.only_link().flows;
    let credits = Vec::from_iter(flows.iter().filter_map(|flow| flow.credit));
    let windows = Vec::from_iter(flows.iter().map(|flow| flow.window));
    for grants in [credits, windows] {
        let most = *grants.iter().max().unwrap();
        assert!(grants[0] < most / 2, "it never grew: {grants:?}");
        let last = grants[grants.len() - 1];
        assert!(last < most / 2, "it never shrank: {grants:?}");
    }
}

/// Holds the first block for some heartbeats, and gives the bytes that the hub had sent by then.
fn bytes_sent_while_storage_holds_up(backlog: &[Value]) -> u64 {
    let mut hub = Rhea::start(json!({"partitions": 1, "idleTimeOutMs": IDLE_TIME_OUT_MS}));
    hub.append(0, backlog);
    let storage = StorageProxy::start(hub.container.azurite.address);
    let gate = storage.hold(Moment::Before, Step::Stage);
    let proxied = azurite::connection_string(storage.address);
    let worker = worker_with_little_memory(&hub.manifest.clone().with_storage(&proxied));

    gate.wait_reached();
    let held = hub.wait_heartbeats(5);
    gate.open();

    let sent_in_all = hub.finish(worker).only_link().events;
    assert_eq!(sent_in_all as usize, backlog.len());
    held.only_link().bytes
}

#[test]
fn the_hub_is_granted_no_more_than_the_worker_has_room_for() {
    let sent = bytes_sent_while_storage_holds_up(&events(100, 250_000));

    assert!(sent < ROOM, "the hub could send {sent} bytes");
}

/// The window that the small events earned lets the large ones out, so the socket has to pause.
#[test]
fn heartbeats_go_on_and_the_link_stays_while_the_socket_is_paused() {
    let backlog = [events(2000, 100), events(80, 250_000)].concat();

    let sent = bytes_sent_while_storage_holds_up(&backlog);

    assert!(sent > ROOM, "{sent} bytes may have needed no pause");
}

#[test]
fn an_echo_is_answered_with_the_state_of_the_link_or_the_session() {
    let mut hub = Rhea::start(json!({"partitions": 1, "idleTimeOutMs": IDLE_TIME_OUT_MS}));
    hub.append(0, &[events(5, 100), events(1, 200_000)].concat());
    let mut worker = hub.start_worker();
    hub.wait_read(&mut worker, 0..1);
    // A heartbeat shows that the worker has had nothing else to say.
    let link_once_quiet = || hub.wait_heartbeats(2).links.remove(0);

    let mut flows = link_once_quiet().flows.len();
    for scope in ["link", "session"] {
        hub.post("/echo", json!({"scope": scope}));
        let link = link_once_quiet();

        flows += 1;
        assert_eq!(link.flows.len(), flows, "after an echo of the {scope}");
        let answer = &link.flows[flows - 1];
        assert_eq!(answer.next_incoming_id, Some(link.frames));
        if scope == "link" {
            assert_eq!(answer.delivery_count, Some(link.events));
        }
    }
    hub.finish(worker);
}
