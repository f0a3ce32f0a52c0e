//! How connections are opened, shared, kept alive and closed.

use serde_json::json;

use super::rhea::{IDLE_TIME_OUT_MS, Rhea, events};
use crate::support::worker::Worker;

#[test]
fn sixteen_links_share_a_connection_and_management_has_its_own() {
    let mut hub = Rhea::start(json!({"partitions": 20}));
    hub.append_to_all(&events(3, 100));

    let journal = hub.finish(hub.start_worker());

    assert_eq!(journal.attaches(20), [1; 20]);
    assert_eq!(journal.connections.len(), 3);
}

/// Each connection has room for `$cbs` and two links, so the usual seven are too few.
#[test]
fn a_small_channel_max_is_kept_by_opening_more_connections() {
    let mut hub = Rhea::start(json!({"partitions": 18, "channelMax": 2, "handleMax": 1}));
    hub.append_to_all(&events(3, 100));

    let journal = hub.finish(hub.start_worker());

    assert_eq!(journal.attaches(18), [1; 18]);
    assert_eq!(journal.connections.len(), 1 + 9);
}

#[test]
fn a_link_names_its_worker_and_asks_for_offsets_that_survive_a_failover() {
    let mut hub = Rhea::start(json!({"partitions": 1}));
    hub.append(0, &events(1, 100));
    let mut worker = hub.start_worker();
    let name = worker.status()["worker"].clone();

    let journal = hub.finish(worker);

    let link = journal.only_link();
    assert_eq!(
        link.properties,
        json!({"com.microsoft:receiver-name": name})
    );
    assert_eq!(link.capabilities, ["com.microsoft:georeplication"]);
}

#[test]
fn a_peer_that_closes_at_exactly_its_idle_time_out_never_has_to() {
    let mut hub = Rhea::start(json!({"partitions": 1, "idleTimeOutMs": IDLE_TIME_OUT_MS}));
    hub.append(0, &events(1, 100));
    let worker = hub.start_worker();

    hub.wait_heartbeats(7);
    hub.append(0, &events(1, 100));

    let journal = hub.finish(worker);
    let connections = journal.connections.iter();
    let announced: Vec<_> = connections.map(|entry| entry.idle_time_out_ms).collect();
    assert_eq!(announced, [Some(60_000); 2]);
}

/// The hub detaches a link whose last token has expired.
#[test]
fn tokens_are_renewed_on_the_open_link() {
    let mut hub = Rhea::start(json!({"partitions": 1}));
    hub.append(0, &events(1, 100));
    let env = [("EVENTHUB_CAPTURE_SAS_LIFETIME_SECONDS", "6")];
    let worker = Worker::run(hub.manifest.yaml(), &[], &env);

    hub.wait_journal("the first token to be outlived", |journal| {
        journal.links.len() > 1 || journal.links.iter().any(|link| link.tokens >= 4)
    });
    hub.append(0, &events(1, 100));

    assert_eq!(hub.finish(worker).attaches(1), [1]);
}

#[test]
fn a_worker_that_is_told_to_stop_says_goodbye() {
    let mut hub = Rhea::start(json!({"partitions": 3}));
    hub.append_to_all(&events(3, 100));

    let journal = hub.finish(hub.start_worker());

    assert_eq!(journal.attaches(3), [1, 1, 1]);
    for link in &journal.links {
        assert_eq!(link.farewells, ["detach", "end"], "{link:?}");
    }
    for connection in &journal.connections {
        assert!(connection.said_close, "{:?}", journal.connections);
    }
}
