//! The operator keeps its own children as they should be, and leaves all else alone.

use serde_json::{Value, json};

use super::fixture::{Cluster, Scenario, condition};
use crate::support::wait::wait_until;

#[test]
fn edited_or_deleted_children_are_restored_and_reapplying_changes_nothing() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let it = Scenario::new(cluster, "children");
    let deployment = || it.get("apis/apps/v1", "deployments/telemetry-worker-0");
    let config = || it.get("api/v1", "configmaps/telemetry-worker-config")["data"].take();
    it.apply(&it.manifest());
    it.wait_capturing();
    let (worker, original, original_config) = (it.worker(), deployment(), config());

    let resource = it.manifest().resource.to_string();
    assert!(it.apply_text(&resource).ends_with("unchanged\n"));
    cluster
        .run(
            "kubectl",
            &["-n", &it.namespace, "diff", "-f", "-"],
            &resource,
        )
        .unwrap();
    it.patch(json!({"throughput": {"units": 2}, "workers": {"maxReplicas": 3}}));
    it.wait_capturing();
    assert_eq!(
        deployment()["metadata"]["generation"],
        original["metadata"]["generation"]
    );
    assert_eq!(it.worker(), worker);

    it.kubectl(r#"patch configmap telemetry-worker-config -p {"data":{"config.json":"{}"}}"#);
    wait_until("the edit to be undone", || config() == original_config);
    // As a restore from backup does. The cluster has OpenShift's rule on who may change owners.
    it.kubectl(r#"patch configmap telemetry-worker-config --type=merge -p {"metadata":{"ownerReferences":null}}"#);
    wait_until("the ConfigMap to be adopted", || {
        it.get("api/v1", "configmaps/telemetry-worker-config")["metadata"]["ownerReferences"]
            .is_array()
    });
    it.kubectl("delete configmap telemetry-worker-config");
    wait_until("the ConfigMap to return", || config() == original_config);
    it.kubectl("scale deployment telemetry-worker-0 --replicas=0");
    wait_until("the edit to be undone", || {
        deployment()["spec"] == original["spec"]
    });
    it.kubectl("label deployment telemetry-worker-0 app.kubernetes.io/managed-by-");
    wait_until("the label to return", || {
        deployment()["metadata"]["labels"] == original["metadata"]["labels"]
    });
    it.kubectl("delete deployment telemetry-worker-0 --wait=false");
    wait_until("the Deployment to return", || {
        ![&Value::Null, &original["metadata"]["uid"]].contains(&&deployment()["metadata"]["uid"])
    });
    it.set_traffic(20);
    it.wait("a file", |it| it["status"]["lastBlob"].is_object());
}

#[test]
fn a_strangers_object_a_refused_pod_setting_and_a_duplicate_each_stall() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let it = Scenario::new(cluster, "conflicts");
    it.kubectl("create configmap telemetry-worker-config --from-literal=mine=yes");
    it.apply(
        &it.manifest()
            .with("workers.podLabels", json!({"team": "not a label"})),
    );
    assert!(
        it.wait_trouble("NameTaken")
            .contains("ConfigMap telemetry-worker-config")
    );
    assert_eq!(
        it.get("api/v1", "configmaps/telemetry-worker-config")["data"],
        json!({"mine": "yes"})
    );

    it.kubectl("delete configmap telemetry-worker-config");
    assert!(it.wait_trouble("ApplyRefused").contains("not a label"));
    it.apply(&it.manifest());
    it.wait_capturing();

    let mut twin = it.manifest();
    twin.resource["metadata"]["name"] = "twin".into();
    it.apply(&twin);
    let stalled = it.wait_named("twin", "the duplicate to stall", |it| {
        condition(it, "Stalled")["status"] == "True"
    });
    assert_eq!(condition(&stalled, "Stalled")["reason"], "DuplicateCapture");
    assert!(
        it.get("apis/apps/v1", "deployments/twin-worker-0")
            .is_null()
    );
    it.kubectl("delete ehc telemetry");
    it.wait_named("twin", "the survivor to capture", |it| {
        condition(it, "Ready")["status"] == "True"
    });
}

#[test]
fn a_resource_that_cannot_be_read_stalls_alone() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let it = Scenario::new(cluster, "malformed");
    // The API server's check of a time lets this offset through.
    it.apply(
        &it.manifest()
            .with("acknowledgeDataLossTime", "2030-01-01T00:00:00+99:99"),
    );
    assert!(
        it.wait_trouble("InvalidSpec")
            .starts_with("spec.acknowledgeDataLossTime: ")
    );

    let mut other = it
        .manifest()
        .with("suspend", true)
        .with("checkpoint.name", "other");
    other.resource["metadata"]["name"] = "other".into();
    it.apply(&other);
    it.wait_named("other", "its neighbour's status", |it| {
        condition(it, "Ready")["reason"] == "Suspended"
    });
    it.apply(&it.manifest());
    it.wait_capturing();
}
