use serde_json::{Value, json};

use super::fixtures::FakeCluster;
use crate::api::validate;
use crate::protocol::TableWorkerConfig;

fn template(cluster: &FakeCluster) -> Value {
    json!(cluster.children().shards[0].deployment.object)["spec"]["template"].take()
}

/// As `FOLDER=SECRET`.
fn secrets(cluster: &FakeCluster) -> Vec<String> {
    let pod = &template(cluster)["spec"];
    let volumes = pod["volumes"].as_array().unwrap().iter();
    let mounts = pod["containers"][0]["volumeMounts"].as_array().unwrap();
    let secrets = volumes.zip(mounts).filter_map(|(volume, mount)| {
        let (_, folder) = mount["mountPath"].as_str()?.split_once("/secrets/")?;
        Some(format!(
            "{folder}={}",
            volume["secret"]["secretName"].as_str()?
        ))
    });
    secrets.collect()
}

fn secret(name: &str) -> Value {
    json!({"connectionStringSecretRef": {"name": name}})
}

#[test]
fn each_shard_runs_a_table_worker_under_names_and_labels_that_no_capture_has() {
    let children = FakeCluster::running(2).children();
    assert_eq!(children.config_map.unwrap().name, "telemetry-table-config");
    let [_, second] = &children.shards[..] else {
        panic!()
    };
    assert_eq!(second.deployment.name, "telemetry-table-1");
    let deployment = json!(second.deployment.object);
    assert_eq!(
        deployment["metadata"]["ownerReferences"][0]["kind"],
        "EventHubTable"
    );
    assert_eq!(
        deployment["spec"]["selector"]["matchLabels"],
        json!({"eventhubcapture.dev/table": "telemetry", "eventhubcapture.dev/shard": "1"})
    );
    let pod = &deployment["spec"]["template"];
    assert!(pod["metadata"]["labels"]["eventhubcapture.dev/name"].is_null());
    let args = pod["spec"]["containers"][0]["args"].as_array().unwrap();
    assert_eq!(args[0], "table-worker");
    assert_eq!(args[5..9], ["--shard", "1", "--shards", "2"]);
}

#[test]
fn a_pod_has_the_secrets_of_storage_and_never_the_hubs() {
    let mut cluster = FakeCluster::new(json!({}));
    assert_eq!(secrets(&cluster), ["archive=storage"]);
    cluster.edit(json!({"table": secret("lake")}));
    cluster.edit_capture(json!({"checkpoint": secret("state")}));
    assert_eq!(
        secrets(&cluster),
        ["archive=storage", "checkpoint=state", "table=lake"]
    );

    let mut archive = secret("theirs");
    archive["captureRef"] = Value::Null;
    (archive["namespace"], archive["blobContainer"]) = (json!("ns"), json!("archive"));
    archive["eventHubs"] = json!(["hub"]);
    cluster.edit(json!({"archive": archive}));
    assert_eq!(secrets(&cluster), ["archive=theirs"]);
}

#[test]
fn a_pod_gets_a_token_only_if_some_account_has_no_secret() {
    let account = json!({"storageAccount": "other"});
    let no_secret = json!({"storageAccount": "other", "connectionStringSecretRef": null});
    for (table, capture, expected) in [
        (
            json!({}),
            json!({"source": {"connectionStringSecretRef": null}}),
            false,
        ),
        (json!({"table": account}), json!({}), true),
        (json!({}), json!({"checkpoint": account}), true),
        (
            json!({"table": secret("lake")}),
            json!({"destination": no_secret}),
            true,
        ),
    ] {
        let mut cluster = FakeCluster::new(table);
        cluster.edit_capture(capture.clone());
        let label = &template(&cluster)["metadata"]["labels"]["azure.workload.identity/use"];
        assert_eq!(label == "true", expected, "{capture}");
    }
}

#[test]
fn the_service_account_is_the_captures_unless_one_is_named() {
    let mut cluster = FakeCluster::new(json!({}));
    cluster.edit_capture(json!({"serviceAccountName": "capture"}));
    assert_eq!(template(&cluster)["spec"]["serviceAccountName"], "capture");
    cluster.edit(json!({"serviceAccountName": "table"}));
    assert_eq!(template(&cluster)["spec"]["serviceAccountName"], "table");
}

#[test]
fn resources_are_the_specs_or_the_installations_for_tables_and_never_those_for_captures() {
    let limit = |memory: &str| json!({"limits": {"memory": memory}});
    let resources =
        |cluster: &FakeCluster| template(cluster)["spec"]["containers"][0]["resources"].take();
    let mut cluster = FakeCluster::new(json!({}));
    cluster.settings.defaults.resources = serde_json::from_value(limit("64Mi")).unwrap();
    assert_eq!(resources(&cluster)["limits"]["memory"], "512Mi");
    cluster.settings.table_resources = serde_json::from_value(limit("1Gi")).unwrap();
    assert_eq!(resources(&cluster), limit("1Gi"));
    cluster.edit(json!({"workers": {"resources": limit("2Gi")}}));
    assert_eq!(resources(&cluster), limit("2Gi"));
}

#[test]
fn only_an_edit_of_the_capture_that_concerns_the_archive_replaces_the_workers() {
    let revision = |change| {
        let mut cluster = FakeCluster::new(json!({}));
        cluster.edit_capture(change);
        cluster.children().shards.remove(0).revision
    };
    let unrelated = json!({
        "source": {"consumerGroup": "other", "connectionStringSecretRef": {"name": "other"}, "retentionTimeInHours": 1},
        "intervalInSeconds": 60, "encoding": "Parquet", "suspend": true, "workers": {"maxReplicas": 2},
        "notification": {"url": "https://example.com/?key=secret"},
    });
    assert_eq!(revision(unrelated), revision(json!({})));
    let format = "{Year}{Month}{Day}{Hour}{Minute}{Second}{Namespace}{EventHub}{PartitionId}";
    for related in [
        json!({"source": {"eventHub": "other"}}),
        json!({"source": {"compacted": true}}),
        json!({"destination": {"archiveNameFormat": format}}),
        json!({"checkpoint": {"name": "other"}}),
    ] {
        assert_ne!(revision(related.clone()), revision(json!({})), "{related}");
    }
}

#[test]
fn the_worker_can_read_its_configuration() {
    let config_map = FakeCluster::running(3).children().config_map.unwrap();
    let text = &config_map.object.data.unwrap()["config.json"];
    let config: TableWorkerConfig = serde_json::from_str(text).unwrap();
    assert_eq!(config.spec.table.path, "telemetry");
    assert_eq!(validate(&config.capture.unwrap()), Ok(()));
}
