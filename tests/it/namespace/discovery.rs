//! Hubs that come, go or stall while the others are captured.

use serde_json::{Value, json};

use super::fixture::{
    Namespace, hub, names, partitions, wait_archived, wait_hub_problem, wait_partitions,
};
use crate::support::rig::now_ms;
use crate::support::storage_proxy::Fault;
use crate::support::worker::Worker;

/// So that no window ends, and only a stop commits a file.
const LONG_INTERVAL: u32 = 900;

fn wait_read(worker: &mut Worker, hub: &str, events: i64) {
    worker.wait_status("the events to be read", |status| {
        let is_read =
            |it: &&Value| it["window"]["events"] == events || it["archivedSequence"] == events - 1;
        partitions(status, hub).iter().all(is_read)
    });
}

#[test]
fn a_new_hub_is_archived_from_its_first_event_whatever_the_start_and_however_late_it_is_found() {
    let mut namespace = Namespace::new(2, 2);
    namespace.set("source.excludeEventHubs", json!(["*-1"]));
    namespace.set(
        "start",
        json!({"from": "Time", "time": "2099-01-01T00:00:00Z"}),
    );
    namespace.send("hub-0", 3);
    namespace.create("hub-before", 1, &["capture"]);
    namespace.send("hub-before", 4);
    let mut worker = namespace.pod();
    worker.wait_ready();

    namespace.create("other", 1, &["capture"]);
    namespace.sandbox.create_hub("hub-after", 3, &["capture"]);
    namespace.send("hub-after", 5);
    namespace.cloud.arm().hubs.add("Hub-After", 3);

    wait_archived(&mut worker, "hub-before", 4);
    let status = wait_archived(&mut worker, "hub-after", 5);
    assert_eq!(names(&status, "hubs"), ["hub-0", "hub-after", "hub-before"]);
    assert_eq!(status["partitionCount"], 6);
    assert_eq!(status["listing"]["selection"]["exclude"], json!(["*-1"]));
    namespace.assert_archived(&[("hub-before", 1, 4), ("hub-after", 3, 5)]);
}

#[test]
fn a_takeover_finds_no_files_for_a_new_hub_unless_azure_has_written_some() {
    let mut namespace = Namespace::new(1, 1);
    namespace.set("start.from", "Archive");
    for name in ["hub-fresh", "hub-captured"] {
        namespace.create(name, 1, &["capture"]);
    }
    for name in ["hub-0", "hub-fresh", "hub-captured"] {
        namespace.send(name, 3);
    }
    let time = jiff::Timestamp::from_millisecond(now_ms() + 1000).unwrap();
    let name = format!(
        "sandbox/hub-captured/0/{}.avro",
        time.strftime("%Y/%m/%d/%H/%M/%S")
    );
    namespace
        .container
        .put(&name, b"as if Azure's Capture were still writing");

    let mut worker = namespace.pod();

    wait_archived(&mut worker, "hub-fresh", 3);
    wait_partitions(&mut worker, "hub-0", "/problem/reason", "ArchiveMismatch");
    wait_partitions(
        &mut worker,
        "hub-captured",
        "/problem/reason",
        "AwaitingTakeover",
    );
    worker.wait_ready();
}

#[test]
fn a_hub_is_deleted_only_when_both_the_listing_and_the_hub_say_so_and_its_open_files_are_kept() {
    let mut namespace = Namespace::new(5, 2);
    namespace.set("intervalInSeconds", LONG_INTERVAL);
    namespace.set("source.eventHubs", json!(["hub-*", "hub-3"]));
    let mut worker = namespace.pod();
    worker.wait_ready();
    for name in ["hub-0", "hub-3"] {
        namespace.send(name, 4);
        wait_read(&mut worker, name, 4);
    }
    assert!(worker.get("/metrics").text().contains(r#"hub="hub-0""#));

    for name in ["hub-0", "hub-2", "hub-3"] {
        namespace.sandbox.delete_hub(name);
    }
    for name in ["hub-0", "hub-1", "hub-3"] {
        namespace.unlist(name);
    }

    worker.wait_status("a deletion", |it| !names(it, "deletedHubs").is_empty());
    wait_archived(&mut worker, "hub-3", 4);
    namespace.assert_archived(&[("hub-0", 2, 4), ("hub-3", 2, 4)]);
    wait_partitions(&mut worker, "hub-3", "/problem/reason", "HubNotFound");
    namespace.wait_listings(3);
    let status = worker.status();
    assert_eq!(names(&status, "deletedHubs"), ["hub-0"]);
    assert_eq!(names(&status, "hubs"), ["hub-1", "hub-2", "hub-3", "hub-4"]);
    assert_eq!(partitions(&status, "hub-0").len(), 0);
    let metrics = worker.get("/metrics").text();
    assert!(!metrics.contains("hub-0") && metrics.contains(r#"events_total{hub="hub-1"} 0"#));
    worker.wait_ready();
}

#[test]
fn a_deleted_hub_is_not_let_go_while_storage_refuses_every_write() {
    delete_hub_while_storage_refuses("/");
}

/// Other writes work, as they do when storage has recovered and the partition has yet to try again.
#[test]
fn a_deleted_hub_is_not_let_go_while_storage_refuses_its_checkpoint() {
    delete_hub_while_storage_refuses("/hub-0/0.json");
}

fn delete_hub_while_storage_refuses(part_of_name: &'static str) {
    let mut namespace = Namespace::new(2, 1);
    namespace.set("intervalInSeconds", LONG_INTERVAL);
    let proxy = namespace.proxy_storage();
    let mut worker = namespace.pod();
    worker.wait_ready();
    namespace.send("hub-0", 4);
    wait_read(&mut worker, "hub-0", 4);

    proxy.inject(move |it| {
        let is_meant = it.target.replace("%2F", "/").contains(part_of_name);
        (it.method == "PUT" && is_meant).then_some(Fault::Refuse(403, "AuthorizationFailure"))
    });
    namespace.sandbox.delete_hub("hub-0");
    namespace.unlist("hub-0");
    namespace.wait_listings(4);
    proxy.heal();

    worker.wait_status("a deletion", |it| !names(it, "deletedHubs").is_empty());
    namespace.assert_archived(&[("hub-0", 1, 4)]);
}

#[test]
fn a_run_with_an_end_keeps_the_open_files_of_a_deleted_hub() {
    let mut namespace = Namespace::new(1, 2);
    namespace.set("intervalInSeconds", LONG_INTERVAL);
    let mut run = namespace.run(&["--until", "2099-01-01T00:00:00Z"]);
    run.wait_ready();
    namespace.send("hub-0", 4);
    wait_read(&mut run, "hub-0", 4);

    namespace.sandbox.delete_hub("hub-0");

    assert!(run.fails().starts_with("error: HubNotFound: "));
    namespace.assert_archived(&[("hub-0", 2, 4)]);
}

#[test]
fn a_hub_that_comes_back_under_its_old_name_is_read_from_its_first_event() {
    let namespace = Namespace::new(2, 1);
    namespace.send("hub-0", 3);
    let mut worker = namespace.pod();
    wait_archived(&mut worker, "hub-0", 3);
    namespace.sandbox.delete_hub("hub-0");
    namespace.unlist("hub-0");
    worker.wait_status("a deletion", |it| !names(it, "deletedHubs").is_empty());

    namespace.create("hub-0", 1, &["capture"]);
    namespace.send("hub-0", 2);

    wait_archived(&mut worker, "hub-0", 2);
    assert_eq!(namespace.archived()["hub-0/0"], [0, 1, 2, 0, 1]);
}

#[test]
fn each_faulty_hub_stalls_alone_and_unclaimed_until_it_is_mended() {
    let mut namespace = Namespace::new(2, 2);
    namespace.set("source.eventHubs", json!(["hub-*", "orders"]));
    namespace.create("hub-lacking", 2, &[]);
    let proxy = namespace.proxy_storage();
    let folder = format!("{}/sandbox/hub-1/eventhub", namespace.container.name);
    proxy.inject(move |it| {
        let is_refused = it.target.replace("%2F", "/").contains(&folder);
        is_refused.then_some(Fault::Refuse(403, "AuthorizationPermissionMismatch"))
    });
    for name in ["hub-0", "hub-1", "hub-lacking"] {
        namespace.send(name, 3);
    }

    let mut worker = namespace.pod();

    wait_archived(&mut worker, "hub-0", 3);
    for (name, reason) in [
        ("hub-1", "StorageAccessDenied"),
        ("hub-lacking", "ConsumerGroupNotFound"),
        ("orders", "HubNotFound"),
    ] {
        let message = wait_hub_problem(&mut worker, name, reason);
        assert!(message.contains(&format!("event hub {name}")), "{message}");
        assert_eq!(namespace.checkpoint(&format!("{name}/0")), None);
    }
    worker.wait_ready();
    assert_eq!(worker.status()["problem"], Value::Null);

    proxy.heal();
    namespace
        .sandbox
        .add_consumer_group("hub-lacking", "capture");
    wait_archived(&mut worker, "hub-1", 3);
    let status = wait_archived(&mut worker, "hub-lacking", 3);
    assert_eq!(hub(&status, "hub-lacking")["problem"], Value::Null);
    namespace.assert_archived(&[("hub-0", 2, 3), ("hub-1", 2, 3), ("hub-lacking", 2, 3)]);
}

#[test]
fn a_fault_of_all_hubs_is_the_workers_and_with_no_hub_captured_it_is_not_ready() {
    let mut namespace = Namespace::new(3, 1);
    namespace.set("source.consumerGroup", "archivers");
    namespace.set("destination.blobContainer", "elsewhere");

    let mut worker = namespace.pod();

    worker.wait_problem("ContainerNotFound");
    for name in ["hub-0", "hub-1", "hub-2"] {
        wait_hub_problem(&mut worker, name, "ConsumerGroupNotFound");
    }
    assert_eq!(worker.stderr().matches("ContainerNotFound").count(), 1);

    namespace.set(
        "destination.blobContainer",
        &*namespace.container.name.clone(),
    );
    let mut worker = namespace.pod();
    for name in ["hub-0", "hub-1", "hub-2"] {
        wait_hub_problem(&mut worker, name, "ConsumerGroupNotFound");
    }
    assert_eq!(worker.get("/readyz").status, 503);
}
