use std::sync::Arc;

use serde_json::{Value, json};

use super::fixtures::{FakeCluster, capture, message, problem, state, table};
use crate::operator::observe::PodFault;
use crate::operator::problems;
use crate::operator::table::plan::Action;
use crate::operator::table::status::events;

#[test]
fn a_table_is_ready_once_every_shard_is_loading() {
    let mut cluster = FakeCluster::running(2);
    cluster.report(1).loading = false;
    let starting = cluster.status_at(0);
    assert_eq!(state(&starting, "Ready"), "False Starting");
    assert_eq!(json!(starting.workers), json!({"desired": 2, "ready": 1}));
    cluster.report(1).loading = true;
    let loading = cluster.status_at(1);
    assert_eq!(state(&loading, "Ready"), "True Loading");
    assert_eq!(state(&loading, "Reconciling"), "False Loading");
    let reasons = Vec::from_iter(events(&starting, &loading).into_iter().map(|it| it.reason));
    assert_eq!(reasons, ["Loading"]);
}

#[test]
fn ready_outlasts_an_edit_or_an_outage_for_a_while_but_never_a_fault_that_needs_a_person() {
    let mut cluster = FakeCluster::running(1);
    cluster.status_at(0);
    cluster.edit(json!({"maxColumns": 10}));
    let replacing = cluster.status_at(1);
    assert_eq!(state(&replacing, "Ready"), "True Loading");
    assert_eq!(state(&replacing, "Reconciling"), "True HandingOver");

    cluster.replace_pods();
    cluster.status_at(10);
    cluster.report(0).problems = vec![problem("StorageUnreachable", false)];
    assert_eq!(state(&cluster.status_at(54), "Ready"), "True Loading");
    assert_eq!(
        state(&cluster.status_at(55), "Ready"),
        "False StorageUnreachable"
    );

    cluster.report(0).problems.clear();
    cluster.status_at(60);
    cluster.report(0).problems = vec![problem("FileDamaged", true)];
    assert_eq!(state(&cluster.status_at(61), "Stalled"), "True FileDamaged");
}

#[test]
fn every_fault_is_listed_once_and_the_gravest_is_named() {
    let mut cluster = FakeCluster::running(3);
    cluster.report(0).problems = vec![problem("StorageUnreachable", false)];
    cluster.report(1).problems = vec![
        problem("StorageUnreachable", false),
        problem("FileDamaged", true),
    ];
    cluster.snapshot.pods[2].started = false;
    cluster.snapshot.pods[2].fault = Some(PodFault::Killed);
    let status = cluster.status_at(0);
    let reasons = Vec::from_iter(status.problems.iter().map(|it| &it.reason));
    assert_eq!(
        reasons,
        ["FileDamaged", "StorageUnreachable", "WorkerCrashing"]
    );
    assert_eq!(state(&status, "Stalled"), "True FileDamaged");
}

#[test]
fn an_outdated_workers_fault_is_not_the_new_specs_but_a_refused_update_is() {
    let mut cluster = FakeCluster::running(1);
    cluster.report(0).problems = vec![problem("ColumnConflict", true)];
    cluster.edit(json!({"maxColumns": 10}));
    assert_eq!(state(&cluster.status_at(0), "Ready"), "False Starting");
    cluster.failure = Some(problems::apply_refused("quota"));
    assert_eq!(state(&cluster.status_at(1), "Stalled"), "True ApplyRefused");
}

#[test]
fn a_silent_worker_is_judged_by_its_pod_and_has_no_lag() {
    let mut cluster = FakeCluster::running(1);
    cluster.status_at(0);
    (
        cluster.poll_result(0).report,
        cluster.poll_result(0).failures,
    ) = (None, 3);
    let status = cluster.status_at(10);
    assert_eq!(state(&status, "Ready"), "True WorkersUnreachable");
    assert_eq!((status.lag_seconds, status.rows), (None, Some(0)));
    cluster.snapshot.pods[0].ready = false;
    assert_eq!(
        state(&cluster.status_at(100), "Ready"),
        "False WorkersUnreachable"
    );
}

#[test]
fn a_missing_capture_is_awaited_for_a_minute_and_leaves_the_workers_alone() {
    let mut cluster = FakeCluster::running(1);
    let captures = std::mem::take(&mut cluster.captures);
    assert_eq!(
        state(&cluster.status_at(59), "Reconciling"),
        "True CaptureNotFound"
    );
    assert_eq!(
        state(&cluster.status_at(60), "Stalled"),
        "True CaptureNotFound"
    );
    assert!(matches!(cluster.plan(60).action, Action::Hold(_)));
    cluster.captures = captures;
    assert_eq!(state(&cluster.status_at(61), "Ready"), "True Loading");

    cluster.edit_capture(json!({"intervalInSeconds": 0}));
    let status = cluster.status_at(62);
    assert!(message(&status, "Stalled").contains("kubectl describe ehc telemetry"));
}

#[test]
fn suspending_needs_no_capture_and_ends_when_the_pods_are_gone() {
    let mut cluster = FakeCluster::running(1);
    cluster.captures.clear();
    cluster.edit(json!({"suspend": true}));
    assert_eq!(state(&cluster.status_at(100), "Ready"), "False Suspending");
    cluster.replace_pods();
    assert_eq!(state(&cluster.status_at(101), "Ready"), "True Suspended");
}

#[test]
fn a_table_yields_to_an_older_one_in_the_same_account_by_whichever_capture() {
    let yields = |older: Value| {
        let mut cluster = FakeCluster::new(json!({}));
        let elsewhere = json!({"destination": {"connectionStringSecretRef": {"name": "other"}}});
        cluster
            .captures
            .push(Arc::new(capture("beside", json!({}))));
        cluster
            .captures
            .push(Arc::new(capture("elsewhere", elsewhere)));
        let older = table("older", older);
        if older.is_older_duplicate_of(&cluster.snapshot.resource) {
            cluster.snapshot.older_duplicates.push(Arc::new(older));
        }
        let is_stalled = state(&cluster.status_at(0), "Stalled") == "True DuplicateTable";
        assert_eq!(cluster.children().shards.is_empty(), is_stalled);
        is_stalled
    };
    let of = |capture: &str| json!({"archive": {"captureRef": {"name": capture}}});
    assert!(yields(json!({"suspend": true})) && yields(of("beside")));
    assert!(!yields(of("elsewhere")) && !yields(of("missing")));
    assert!(!yields(json!({"table": {"path": "other"}})));
    assert!(!yields(json!({"table": {"storageAccount": "other"}})));
}
