//! Events that can't be archived stall their own partition. None is ever passed over.

use serde_json::{Value, json};

use super::rhea::{Rhea, events, events_taken};
use crate::support::worker::partition;

const LARGEST_MESSAGE: usize = 22 << 20;
const ANNOTATIONS: [&str; 3] = [
    "x-opt-sequence-number",
    "x-opt-offset",
    "x-opt-enqueued-time",
];

/// Each gets a partition, between good events. One more partition has only good ones.
fn assert_each_stalls(unreadable: &[Value]) {
    const BEFORE: usize = 3;
    let healthy = unreadable.len();
    let mut hub = Rhea::start(json!({"partitions": healthy + 1}));
    hub.append_to_all(&events(BEFORE, 100));
    for (id, event) in unreadable.iter().enumerate() {
        hub.append(id, &[vec![event.clone()], events(2, 100)].concat());
    }
    let mut worker = hub.start_worker();

    for (id, event) in unreadable.iter().enumerate() {
        let status = worker.wait_status("a stall", |status| {
            !partition(status, id)["problem"].is_null() || events_taken(status, id) > BEFORE
        });
        let report = partition(&status, id);
        assert_eq!(
            report["problem"]["reason"], "EventUnreadable",
            "for {event}"
        );
        assert_eq!(report["problem"]["stalled"], true);
        assert_eq!(report["losses"], json!([]));
    }
    hub.append(healthy, &events(2, 100));
    hub.wait_read(&mut worker, healthy..healthy + 1);
    worker.stop();

    let archive = hub.container.audit();
    for id in 0..healthy {
        hub.assert_holds(&archive, id, BEFORE);
    }
    hub.assert_holds(&archive, healthy, BEFORE + 2);
    assert_eq!(hub.journal().attaches(healthy + 1)[healthy], 1);
}

#[test]
fn a_missing_or_mistyped_annotation_of_the_hubs_stalls_its_partition() {
    let flawed = ANNOTATIONS.iter().flat_map(|name| {
        [
            json!({"bodyBytes": 100, "without": [name]}),
            json!({"bodyBytes": 100, "mistyped": name}),
        ]
    });
    let bare = json!({"bodyBytes": 100, "without": ANNOTATIONS});
    assert_each_stalls(&Vec::from_iter(flawed.chain([bare])));
}

#[test]
fn a_message_past_the_largest_size_stalls_its_partition() {
    assert_each_stalls(&events(1, LARGEST_MESSAGE));
}

#[test]
fn a_message_just_within_the_largest_size_is_archived() {
    let mut hub = Rhea::start(json!({"partitions": 1}));
    hub.append(
        0,
        &[events(1, LARGEST_MESSAGE - 256), events(1, 100)].concat(),
    );

    assert_eq!(hub.finish(hub.start_worker()).attaches(1), [1]);
}
