//! Holds the builders to what release 0.1.0 built from the same input. Any difference in a pod or
//! its files changes the revision, and so restarts every worker.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::api::EventHubCapture;
use crate::operator::capture::tests::fixtures::FakeCluster;
use crate::operator::observe::RawResource;

fn read(file: &str) -> Value {
    let root = env!("CARGO_MANIFEST_DIR");
    let text = std::fs::read_to_string(format!("{root}/tests/data/children/{file}.json"));
    serde_json::from_str(&text.unwrap()).unwrap()
}

/// The ConfigMap, and then the Deployments.
fn build(input: &Value) -> Value {
    let resource: RawResource<EventHubCapture> =
        serde_json::from_value(input["resource"].clone()).unwrap();
    let mut cluster = FakeCluster::new(json!({}));
    cluster.snapshot.resource = Arc::new(resource.into());
    cluster.settings = serde_json::from_value(input["settings"].clone()).unwrap();
    let children = cluster.children(input["shards"].as_u64().unwrap() as u32);
    let deployments = children.shards.iter().map(|it| json!(it.deployment.object));
    let config_map = json!(children.config_map.unwrap().object);
    [config_map].into_iter().chain(deployments).collect()
}

#[test]
fn the_children_are_those_of_the_release() {
    for case in ["minimal", "full", "blank", "defaults"] {
        let built = build(&read(&format!("{case}.input")));
        assert!(built == read(case), "{case} now gives {built:#}");
    }
}

#[test]
fn scheduling_and_resources_reach_the_pod_as_they_were_written() {
    let input = read("full.input");
    let written = &input["resource"]["spec"]["workers"];
    let pod = &build(&input)[1]["spec"]["template"]["spec"];
    for field in ["affinity", "tolerations", "priorityClassName"] {
        assert!(!written[field].is_null());
        assert_eq!(pod[field], written[field]);
    }
    assert_eq!(pod["containers"][0]["resources"], written["resources"]);
}
