//! Links to the hub that are cut, fall silent, expire or are taken by another reader.

use std::time::Instant;

use serde_json::{Value, json};

use crate::support::python;
use crate::support::rig::{Rig, file_name, now_ms};
use crate::support::sandbox::{HUB, KEY};
use crate::support::wait::wait_until;
use crate::support::worker::Worker;

#[test]
fn links_cut_in_the_middle_of_a_frame_lose_and_repeat_nothing() {
    let mut rig = Rig::new(1);
    let proxy = rig.proxy_hub();
    proxy.cut_after(300_000);
    rig.backlog(1000, 1000, now_ms() - 10_000..now_ms());

    assert!(!rig.catch_up().contains("DataLoss"));

    assert!(proxy.cuts() >= 3);
    rig.assert_complete();
}

#[test]
fn capture_resumes_after_the_hub_was_unreachable() {
    let mut rig = Rig::new(2);
    let proxy = rig.proxy_hub();
    proxy.set_down(true);
    let mut worker = rig.start();
    for _ in 0..2 {
        rig.send(10);
        let message = worker.wait_problem("HubUnreachable");
        assert!(message.contains("127.0.0.1"), "{message}");

        proxy.set_down(false);
        rig.wait_archived(&mut worker);
        worker.wait_ready();
        proxy.set_down(true);
    }
    rig.assert_complete();
}

/// Events that arrive during the silence must land in their own window's file, not in a later
/// one after an empty file has claimed that there were none.
fn outlasts_silence(rig: &mut Rig, silence: impl FnOnce(&Rig)) -> Worker {
    rig.set("skipEmptyArchives", false);
    rig.send(1);
    let mut worker = rig.start();
    rig.wait_archived(&mut worker);

    silence(rig);
    rig.send(10);
    rig.wait_archived(&mut worker);

    let archive = rig.assert_complete();
    for file in &archive.files {
        for record in &file.records {
            assert_eq!(file.name, file_name(0, record.enqueued_ms() / 2000 * 2000));
        }
    }
    worker
}

#[test]
fn a_link_that_delivers_nothing_is_replaced() {
    outlasts_silence(&mut Rig::new(1), |rig| {
        rig.hub.post("/silence", Value::Null)
    });
}

/// One that stayed open would keep a core busy for ever.
#[test]
fn a_connection_that_carries_nothing_is_replaced_and_closed() {
    let mut rig = Rig::new(1);
    let proxy = rig.proxy_hub();
    let mut worker = outlasts_silence(&mut rig, |_| proxy.silence());

    wait_until("the silent connections to close", || {
        !proxy.has_silent_connections()
    });
    worker.wait_ready();
}

#[test]
fn tokens_are_renewed_in_place_before_they_expire() {
    const LIFETIME: u64 = 12;
    let rig = Rig::new(1);
    let lifetime = LIFETIME.to_string();
    let env = [("EVENTHUB_CAPTURE_SAS_LIFETIME_SECONDS", lifetime.as_str())];
    rig.traffic(20);
    let mut worker = Worker::run(rig.manifest.yaml(), &[], &env);
    rig.wait_archived(&mut worker);
    worker.wait_complete_through(now_ms());
    let (before, started) = (rig.hub.stats(), Instant::now());

    wait_until("two tokens to expire", || {
        started.elapsed().as_secs() > 2 * LIFETIME
    });
    rig.traffic(0);
    rig.wait_archived(&mut worker);

    let after = rig.hub.stats();
    assert!(
        after["tokensAccepted"].as_u64()
            >= before["tokensAccepted"].as_u64().map(|count| count + 2)
    );
    for unchanged in ["linksOpened", "connectionsOpened"] {
        assert_eq!(after[unchanged], before[unchanged], "{unchanged}");
    }
    assert!(!worker.stderr().contains("HubAccessDenied"));
    rig.assert_complete();
}

#[test]
fn a_link_outlives_a_renewal_that_is_refused_for_a_while() {
    let rig = Rig::new(1);
    let env = [("EVENTHUB_CAPTURE_SAS_LIFETIME_SECONDS", "32")];
    let mut worker = Worker::run(rig.manifest.yaml(), &[], &env);
    worker.wait_ready();
    let count = |name: &str| rig.hub.stats()[name].as_u64().unwrap();
    let accepted = count("tokensAccepted");

    rig.hub.put("/key", json!({"key": "another"}));
    wait_until("renewals to be refused", || count("tokensRefused") >= 3);
    rig.hub.put("/key", json!({"key": KEY}));
    wait_until("both to be renewed", || {
        count("tokensAccepted") >= accepted + 2
    });

    rig.send(1);
    rig.wait_archived(&mut worker);
    assert_eq!(count("linksOpened"), 2, "with the check at the start");
}

#[test]
fn an_event_processor_in_our_group_is_reported_and_never_evicted() {
    let rig = Rig::new(1);
    rig.send(5);
    let mut worker = rig.start();
    rig.wait_archived(&mut worker);

    let mut processor = python::spawn("consume.py", &[&rig.hub.connection_string, "capture"]);
    let message = worker.wait_problem("ConsumerGroupInUse");
    assert!(
        message.contains("capture") && message.contains("consumerGroup"),
        "{message}"
    );
    rig.send(5);
    wait_until("the processor to read on", || {
        processor.stdout().contains("received 9")
    });
    assert_eq!(
        rig.hub.stats()["hubs"][HUB]["partitions"][0]["epochs"],
        json!([7])
    );

    processor.signal("KILL");
    rig.wait_archived(&mut worker);
    worker.wait_ready();
    rig.assert_complete();
}
