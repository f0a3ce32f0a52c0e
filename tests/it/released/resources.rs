//! Resources that the release took or stored. `cluster::released` gives them to an API server.

use std::process::Command;

use eventhub_capture::api::{EventHubCapture, EventHubCaptureSpec, validate};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::fixtures::{self, assert_keeps};
use crate::support::BINARY;
use crate::support::process::Process;

/// A field that is no longer known would be missing when it is written again.
#[track_caller]
fn assert_is_valid_and_read_whole(released: &Value) {
    let spec: EventHubCaptureSpec = serde_json::from_value(released.clone()).unwrap();
    assert_eq!(validate(&spec), Ok(()));
    assert_keeps(&json!(spec), released);
}

#[test]
fn its_manifests_are_valid() {
    for file in fixtures::files_in("resources") {
        let documents: Vec<Value> = serde_saphyr::from_multiple(&fixtures::text(file)).unwrap();
        let resource = documents.iter().find(|it| it["kind"] == "EventHubCapture");
        assert_is_valid_and_read_whole(&resource.unwrap()["spec"]);
    }
}

#[test]
fn the_specs_in_its_workers_configurations_are_valid() {
    for file in fixtures::files_in("worker/configs") {
        assert_is_valid_and_read_whole(&fixtures::json(file)["spec"]);
    }
}

#[test]
fn a_resource_with_its_status_is_read_whole() {
    let released = fixtures::json("operator/resource.json");
    let resource: EventHubCapture = serde_json::from_value(released.clone()).unwrap();
    assert_keeps(&json!(resource), &released);
}

#[test]
fn its_defaults_are_unchanged() {
    let least = json!({
        "source": {"namespace": "sandbox", "eventHub": "telemetry", "consumerGroup": "capture", "connectionStringSecretRef": {"name": "hub"}},
        "destination": {"blobContainer": "archive", "connectionStringSecretRef": {"name": "storage"}},
        "intervalInSeconds": 5,
        "skipEmptyArchives": true,
    });
    let spec: EventHubCaptureSpec = serde_json::from_value(least).unwrap();
    let defaulted_by_its_crd = &fixtures::json("operator/resource.json")["spec"];
    assert_keeps(&json!(spec), defaulted_by_its_crd);
}

#[test]
fn the_operator_takes_the_worker_settings_that_its_chart_wrote() {
    let folder = TempDir::new().unwrap();
    let mut command = Command::new(BINARY);
    command
        .args(["operator", "--lease-namespace=a", "--identity=b"])
        .args(["--listen=127.0.0.1:0", "--worker-settings"])
        .arg(fixtures::path("operator/workers.json"))
        .env_clear()
        .env("KUBECONFIG", folder.path().join("no-cluster"));

    // It looks for the cluster only once it has read them.
    let error = Process::spawn("operator", &mut command).fails();

    assert!(error.contains("no-cluster"), "{error}");
}
