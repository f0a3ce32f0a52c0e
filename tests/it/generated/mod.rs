//! The files that are made from `src/api`. `make generate` rewrites them; otherwise drift fails.

mod reference;

use std::path::Path;

use eventhub_capture::api::{EventHubCapture, EventHubTable};
use kube::CustomResourceExt;
use serde_json::{Value, json};

const CRD_HEADER: &str = "# Generated from src/api by `make generate`. Do not edit.\n";

#[track_caller]
fn assert_current(path: &str, content: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&file, content).unwrap();
    }
    let committed = std::fs::read_to_string(file).unwrap_or_default();
    assert!(
        committed == content,
        "{path} is out of date: run `make generate`"
    );
}

/// Without the empty lists, which the API server drops and GitOps tools then show as a difference.
fn crd<K: CustomResourceExt>() -> Value {
    let mut crd = json!(K::crd());
    crd["spec"]["names"]
        .as_object_mut()
        .unwrap()
        .retain(|_, value| *value != json!([]));
    crd
}

fn schema<K: CustomResourceExt>() -> Value {
    crd::<K>()["spec"]["versions"][0]["schema"]["openAPIV3Schema"].take()
}

#[test]
fn the_crds_are_current() {
    for crd in [crd::<EventHubCapture>(), crd::<EventHubTable>()] {
        let yaml = format!("{CRD_HEADER}{}", serde_saphyr::to_string(&crd).unwrap());
        assert_eq!(serde_saphyr::from_str::<Value>(&yaml).unwrap(), crd);
        let plural = crd["spec"]["names"]["plural"].as_str().unwrap();
        for folder in ["crds", "charts/eventhub-capture/files/crds"] {
            assert_current(&format!("{folder}/{plural}.yaml"), &yaml);
        }
    }
}

#[test]
fn the_references_are_current() {
    let capture = reference::page(reference::CAPTURE, &schema::<EventHubCapture>());
    assert_current("docs/resource.md", &capture);
    let table = reference::page(reference::TABLE, &schema::<EventHubTable>());
    assert_current("docs/table-resource.md", &table);
}

#[test]
fn every_field_is_described_and_none_is_unsigned_or_a_float() {
    let schemas = [schema::<EventHubCapture>(), schema::<EventHubTable>()];
    for (path, field, _) in schemas.iter().flat_map(|it| reference::fields("", it)) {
        assert!(
            field["description"].is_string(),
            "{path} has no description"
        );
        let unsigned = field["format"]
            .as_str()
            .is_some_and(|format| format.starts_with("uint"));
        assert!(
            !unsigned && field["type"] != "number",
            "{path} is not a signed integer"
        );
    }
}

#[test]
fn the_chart_has_the_version_of_the_crate() {
    let chart: Value =
        serde_saphyr::from_str(include_str!("../../../charts/eventhub-capture/Chart.yaml"))
            .unwrap();
    assert_eq!(
        [&chart["version"], &chart["appVersion"]],
        [env!("CARGO_PKG_VERSION"); 2]
    );
}
