//! A mistaken or needless edit costs no working pod, and status says what came of it.

use serde_json::{Value, json};

use super::fixture::{Cluster, Partition, Scenario, condition};
use crate::support::manifest::Manifest;

/// Waits for that reason, and then for status to show a file that `worker` wrote afterwards.
#[track_caller]
fn assert_keeps_working(it: &Scenario, worker: &str, reason: &str, named: &str) {
    let mut resource = it.wait(reason, |it| {
        condition(it, "Reconciling")["reason"] == reason
    });
    let message = condition(&resource, "Reconciling")["message"].to_string();
    assert!(message.contains(named), "{message}");
    let blob = resource["status"]["lastBlob"].take();
    let resource = it.wait("a later file", |it| {
        assert_eq!(condition(it, "Ready")["status"], "True", "{it:#}");
        it["status"]["lastBlob"] != blob
    });
    assert_eq!(condition(&resource, "Reconciling")["status"], "True");
    assert_eq!(resource["status"]["partitions"][0]["worker"], worker);
}

#[test]
fn the_working_pod_stays_through_an_edit_of_start_and_a_mistyped_label_secret_and_group() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let it = Scenario::new(cluster, "edits");
    it.apply(&it.manifest());
    it.wait_capturing();
    it.set_traffic(20);
    let worker = it.worker();

    it.patch(json!({"start": {"from": "Earliest"}}));
    assert_eq!(
        it.wait_event("SpecChanged")["note"],
        "Generation 2 changes start."
    );
    assert_eq!(it.wait_event("StartIgnored")["type"], "Warning");
    it.wait_capturing();
    assert_eq!(it.worker(), worker);

    it.patch(json!({"workers": {"podLabels": {"team": "not/a/label"}}}));
    assert_keeps_working(&it, &worker.0, "ApplyRefused", "not/a/label");
    it.patch(json!({"workers": null}));

    let source = |secret, group| {
        it.patch(json!({"source": {"connectionStringSecretRef": {"name": secret}, "consumerGroup": group}}));
    };
    source("hbu", "capture");
    assert_keeps_working(&it, &worker.0, "SecretMissing", "hbu");
    source("hub", "captrue");
    assert_keeps_working(&it, &worker.0, "ConsumerGroupNotFound", "captrue");

    let partition = Partition::begin(&it);
    let blind = it.wait("the silence to be noticed", |it| {
        partition.enforce();
        condition(it, "Ready")["reason"] == "WorkersUnreachable"
            && it["status"]["partitions"].is_null()
    });
    assert_eq!(condition(&blind, "Ready")["status"], "True");
    let deployment = it.get("apis/apps/v1", "deployments/telemetry-worker-0");
    assert_eq!(
        deployment["spec"]["strategy"]["rollingUpdate"]["maxUnavailable"],
        0
    );
    partition.end();

    source("hub", "capture");
    it.wait_capturing();
    assert_eq!(it.worker(), worker);
    it.assert_traffic_archived();
}

#[test]
fn four_faults_show_at_once_and_start_can_be_edited_until_there_are_checkpoints() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let it = Scenario::new(cluster, "faults");
    it.sandbox
        .append(0, json!([{"enqueuedTimeMs": 1_700_000_000_000_i64}]));
    let faulty = Manifest {
        storage: None,
        ..it.manifest().with("workers.minReplicas", 3)
    };
    // Of three workers, one runs, one has no room and one no name.
    it.kubectl("create deployment telemetry-worker-2 --image=localhost/absent:1 --replicas=0");
    it.kubectl("create quota pods --hard=pods=1");
    it.apply(&faulty.with("source.consumerGroup", "absent"));
    let has = |it: &Value, reason: &str| {
        let mut problems = it["status"]["problems"].as_array().into_iter().flatten();
        problems.any(|it| it["reason"] == reason)
    };
    let reasons = [
        "ConsumerGroupNotFound",
        "SecretMissing",
        "PodRefused",
        "NameTaken",
    ];
    let resource = it.wait("every fault", |it| {
        reasons.iter().all(|reason| has(it, reason))
    });
    let ready = condition(&resource, "Ready").to_string();
    for reason in reasons {
        assert!(ready.contains(reason), "{ready}");
        assert_eq!(it.wait_event(reason)["type"], "Warning");
    }

    it.kubectl("delete quota/pods deployment/telemetry-worker-2");
    let manifest = it.manifest();
    it.apply(&manifest.clone().with("start.from", "Archive"));
    it.wait("partitions with checkpoints and one without", |it| {
        let partitions = &it["status"]["partitions"];
        partitions[0]["reason"] == "ArchiveMismatch" && partitions[1]["capturing"] == true
    });
    it.apply(&manifest.with("start.from", "Earliest"));
    it.wait_capturing();
    it.wait_archived();
    assert_eq!(it.container.audit().runs(0), [(0, 0)]);
}
