//! What workers find wrong reaches status with its cause, and heals without a restart.

use serde_json::json;

use super::fixture::{Cluster, Scenario, Tunnel};
use crate::support::azurite::{self, ACCOUNT, KEY};
use crate::support::container::Container;
use crate::support::manifest::Manifest;
use crate::support::rig::{file_name, now_ms};
use crate::support::sandbox::Sandbox;
use crate::support::storage_proxy::Fault;

#[track_caller]
fn assert_names(message: String, part: &str) {
    assert!(message.contains(part), "{message:?} does not name {part:?}");
}

#[test]
fn a_secret_is_awaited_until_it_is_there_and_right() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let it = Scenario::new(cluster, "secret");
    it.set_traffic(20);
    let manifest = it.manifest().with("start.from", "Earliest");
    it.apply(&Manifest {
        hub: None,
        ..manifest.clone()
    });
    assert_names(it.wait_trouble("SecretMissing"), "hub");
    let worker = it.worker();

    it.kubectl("create secret generic hub --from-literal=other=value");
    assert_names(it.wait_trouble("SecretKeyMissing"), "connectionString");
    it.apply(&manifest.clone().with_hub(&it.container.connection_string()));
    assert!(!it.wait_trouble("ConnectionStringInvalid").contains(KEY));
    it.apply(&manifest);
    it.wait_capturing();
    it.assert_traffic_archived();
    assert_eq!(it.worker(), worker);
}

#[test]
fn refused_keys_are_named_and_rotated_ones_take_effect() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let it = Scenario::new(cluster, "rotation");
    let wrong_key = KEY.replace("Eby8", "AAAA");
    it.apply(
        &it.manifest()
            .with_storage(&it.container.connection_string().replace(KEY, &wrong_key)),
    );
    assert!(!it.wait_trouble("StorageAccessDenied").contains(&wrong_key));
    let worker = it.worker();
    it.set_traffic(20);
    it.apply(&it.manifest());
    it.wait_capturing();

    it.sandbox.put("/key", json!({"key": "rotated-key"}));
    it.sandbox.post("/disconnect", json!(null));
    assert!(!it.wait_trouble("HubAccessDenied").contains("sandbox-key"));
    it.apply(
        &it.manifest().with_hub(
            &it.sandbox
                .connection_string
                .replace("sandbox-key", "rotated-key"),
        ),
    );
    it.wait_capturing();
    it.assert_traffic_archived();
    assert_eq!(it.worker(), worker);
}

#[test]
fn a_missing_hub_and_consumer_group_are_named() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let it = Scenario::new(cluster, "no-hub");
    let elsewhere = Sandbox::start_on(&cluster.host, &["--hub", "other"]);
    let manifest = it.manifest().with("source.consumerGroup", "absent");
    it.apply(
        &manifest
            .clone()
            .with_hub(&elsewhere.connection_string.replace(";EntityPath=other", "")),
    );
    assert_names(it.wait_trouble("HubNotFound"), "telemetry");
    it.apply(&manifest);
    it.set_traffic(20);
    assert_names(it.wait_trouble("ConsumerGroupNotFound"), "absent");
    it.apply(&it.manifest());
    it.wait_capturing();
    it.assert_traffic_archived();
}

#[test]
fn unreachable_storage_and_a_missing_container_are_named() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let mut it = Scenario::new(cluster, "no-container");
    it.container.name += "-later";
    // It hangs up on anything but CONNECT.
    let firewall = Tunnel::start(cluster, it.container.azurite.address);
    it.apply(
        &it.manifest()
            .with_storage(&azurite::connection_string(firewall.address)),
    );
    it.set_traffic(20);
    it.wait_trouble("StorageUnreachable");
    it.apply(&it.manifest());
    assert_names(it.wait_trouble("ContainerNotFound"), &it.container.name);
    it.container = Container::create_named(cluster.azurite(), it.container.name.clone());
    it.wait_capturing();
    it.assert_traffic_archived();
}

#[test]
fn what_a_takeover_or_the_first_commit_would_meet_is_named_before_ready() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let it = Scenario::new(cluster, "checks");
    let (storage, manifest) = it.proxy_storage();
    let manifest = manifest.with("intervalInSeconds", 3600);
    it.container
        .put(&file_name(0, now_ms()), b"as if Azure were still writing");
    it.apply(
        &manifest
            .clone()
            .with("start.from", "Archive")
            .with("source.consumerGroup", "absent"),
    );
    assert_names(it.wait_trouble("ConsumerGroupNotFound"), "absent");

    let archive = format!("/{ACCOUNT}/{}/", it.container.name);
    storage.inject(move |it| {
        (it.method == "PUT" && it.target.starts_with(&archive))
            .then_some(Fault::Refuse(403, "AuthorizationPermissionMismatch"))
    });
    it.apply(&manifest);
    assert_names(it.wait_trouble("StorageAccessDenied"), &it.container.name);
    for event in it.events() {
        let reason = event["reason"].as_str().unwrap();
        assert!(
            !["Capturing", "AwaitingTakeover"].contains(&reason),
            "{event}"
        );
    }
    storage.heal();
    it.wait_capturing();
}
