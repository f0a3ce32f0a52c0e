use super::*;
use crate::support::azurite::{self, Azurite};
use crate::support::container::Container;
use crate::support::sandbox::HUB;
use crate::support::storage_proxy::{Fault, StorageProxy};
use crate::support::wait::wait_until;

#[test]
fn failing_storage_is_tried_again_and_never_taken_for_damage() {
    let sandbox = Sandbox::start(&["--partitions", "1"]);
    sandbox.append(0, events_at("at", [0, 60]));
    let container = Container::create(Azurite::shared());
    let proxy = StorageProxy::start(container.azurite.address);
    let manifest = manifest(&sandbox).with_storage(&azurite::connection_string(proxy.address));
    let capture = Capture::new(manifest.with("destination.blobContainer", &*container.name));
    capture.run_until(120);
    let args = ["verify", "-f", &capture.path("capture.yaml")];

    let mut refused = std::collections::HashSet::new();
    proxy.inject(move |request| {
        let fails = !refused.remove(&request.target) && refused.insert(request.target.clone());
        fails.then_some(Fault::Refuse(503, "ServerBusy"))
    });
    let report = command(&args).succeeds().stdout();
    assert!(report.ends_with("Whole: 2 files, 2 events\n"), "{report}");

    proxy.inject(|request| {
        let is_file = request.target.contains(".avro");
        is_file.then_some(Fault::Refuse(409, "BlobArchived"))
    });
    let mut verify = command(&args);
    assert_eq!(verify.wait().code(), Some(2));
    assert!(verify.stderr().contains("00.avro is in the archive tier"));
}

#[test]
fn a_replay_outlasts_a_lost_connection() {
    let [first, second] = [(); 2].map(|()| Sandbox::start(&["--partitions", "1"]));
    first.append(0, events_at("at", 0..40));
    let original = Capture::in_folder(manifest(&first), 60);
    let args = ["replay", &original.path("archive"), "--rate", "10"];
    let target = [("EVENTHUB_CONNECTION_STRING", &*second.connection_string)];
    let mut replay = command_with(&args, &target);
    wait_until("an event", || second.stats()["hubs"][HUB]["events"] != 0);
    second.post("/disconnect", Value::Null);
    replay.succeeds();

    let copy = Capture::new(manifest(&second));
    copy.run(&["--until-caught-up", "--directory", &copy.path("")]);
    let mut bodies = events_of(&mut command(&["cat", &copy.path("archive")]));
    bodies.dedup_by_key(|event| event["Body"].clone());
    let expected = (0..40).map(|second| format!("at {second}"));
    assert!(
        bodies
            .iter()
            .map(|event| event["Body"].clone())
            .eq(expected)
    );
}

#[test]
fn a_replay_that_is_interrupted_while_the_hub_is_silent_says_where_to_resume() {
    let [first, second] = [(); 2].map(|()| Sandbox::start(&["--partitions", "1"]));
    first.append(0, events_at("at", 0..40));
    let original = Capture::in_folder(manifest(&first), 60);
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let target = second.connection_string.replace(
        &second.address.to_string(),
        &silent.local_addr().unwrap().to_string(),
    );
    let mut replay = command_with(
        &["replay", &original.path("archive")],
        &[("EVENTHUB_CONNECTION_STRING", &target)],
    );
    let _connection = silent.accept().unwrap();
    replay.signal("INT");
    assert_eq!(replay.fails(), "error: replay was interrupted");
    assert!(replay.stderr().contains("00/00.avro'"));
}
