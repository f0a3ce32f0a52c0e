//! A hub that ends a link, a session or a connection in mid-stream.

use serde_json::json;

use super::journal::Journal;
use super::rhea::{Rhea, events};

/// Partition 0 is interrupted after a whole event, and again after the first frame of a large one.
/// Partition 1 shares its connection, and has events before and after.
fn interrupted_twice(interruption: &str) -> Journal {
    let mut hub = Rhea::start(json!({"partitions": 2}));
    hub.append_to_all(&events(10, 100));
    let mut worker = hub.start_worker();
    hub.wait_read(&mut worker, 0..2);

    for size in [100, 300_000] {
        let cut = vec![json!({"bodyBytes": size, "interruption": interruption})];
        hub.append(0, &[events(200, 1000), cut, events(200, 1000)].concat());
        hub.append(1, &events(400, 1000));
        hub.wait_read(&mut worker, 0..2);
    }

    hub.finish(worker)
}

#[test]
fn a_detach_loses_nothing_and_leaves_other_links_attached() {
    let journal = interrupted_twice("detach");

    assert_eq!(journal.attaches(2), [3, 1]);
    assert_eq!(journal.connections.len(), 2);
    // Or its session would stay behind on the hub.
    for link in &journal.links {
        assert_eq!(link.farewells, ["detach", "end"], "{link:?}");
    }
}

#[test]
fn the_end_of_a_session_loses_nothing_and_leaves_other_links_attached() {
    let journal = interrupted_twice("end");

    assert_eq!(journal.attaches(2), [3, 1]);
    assert_eq!(journal.connections.len(), 2);
    for link in journal.links.iter().filter(|link| link.partition == 0) {
        assert_eq!(link.farewells.last().unwrap(), "end", "{link:?}");
    }
}

#[test]
fn the_close_of_a_connection_is_answered_and_loses_nothing() {
    let journal = interrupted_twice("close");

    assert_eq!(journal.attaches(1), [3]);
    for connection in &journal.connections {
        assert!(connection.said_close, "{:?}", journal.connections);
    }
}

#[test]
fn a_socket_that_ends_without_a_word_loses_nothing() {
    assert_eq!(interrupted_twice("drop").attaches(1), [3]);
}
