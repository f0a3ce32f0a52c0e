//! Runs the example's Argo CD health check in Lua, on statuses that the operator works out.

use serde_json::{Value, json};

use crate::api::EventHubCapture;
use crate::operator::capture::status::{StatusHistory, gather, without_spec};
use crate::operator::capture::tests::fixtures::FakeCluster;
use crate::operator::status::Health;
use crate::operator::tests::lua::assert_health_of;
use crate::operator::tests::values::at;
use crate::protocol::{LossReport, Problem};

#[track_caller]
fn assert_health(generation: i64, status: impl serde::Serialize, expected: &str) -> String {
    assert_health_of::<EventHubCapture>(generation, status, expected)
}

#[test]
#[ignore = "needs Lua: make test-platform"]
fn health_follows_a_resource_through_its_life() {
    assert_health(1, Value::Null, "Progressing / Waiting");
    assert_health(
        1,
        json!({"observedGeneration": -1}),
        "Progressing / Waiting",
    );
    let mut cluster = FakeCluster::new(json!({}));
    assert_health(1, cluster.status_at(0, 1), "Progressing / Starting: ");
    cluster.start_pod(0, 1);
    let capturing = cluster.status_at(1, 1);
    assert_health(1, &capturing, "Healthy / Capturing: ");

    cluster.edit(json!({"intervalInSeconds": 60}));
    assert_health(2, &capturing, "Progressing / Waiting");
    assert_health(2, cluster.status_at(2, 1), "Progressing / HandingOver: ");

    cluster.edit(json!({"suspend": true}));
    assert_health(3, cluster.status_at(3, 0), "Progressing / Suspending: ");
    cluster.snapshot.deployments.clear();
    cluster.snapshot.pods.clear();
    assert_health(3, cluster.status_at(4, 0), "Healthy / Suspended: ");
}

#[test]
#[ignore = "needs Lua: make test-platform"]
fn only_what_needs_a_person_is_degraded() {
    for (reason, stalled, health) in [
        ("SecretMissing", true, "Degraded"),
        ("HubUnreachable", false, "Progressing"),
    ] {
        let mut cluster = FakeCluster::running(json!({}), 1);
        let partition = &mut cluster.report(0).partitions[0];
        partition.capturing = false;
        partition.problem = Some(Problem {
            reason: reason.into(),
            message: "Mend it.".into(),
            stalled,
        });
        let expected = format!("{health} / {reason}: Mend it.");
        assert_health(1, cluster.status_at(100, 1), &expected);
    }
    let snapshot = FakeCluster::new(json!({})).snapshot;
    let health = Health::invalid_spec("Wrong");
    let (previous, reports) = (Default::default(), Default::default());
    let history = &mut StatusHistory::new(&previous, at(0));
    let progress = gather(&snapshot, &reports, &previous, &mut history.roster, at(0));
    let invalid = without_spec(
        &snapshot.resource,
        &progress,
        &previous,
        &health,
        history,
        at(0),
    );
    assert_health(1, invalid, "Degraded / InvalidSpec: Wrong.");
}

#[test]
#[ignore = "needs Lua: make test-platform"]
fn loss_and_risk_are_shown_but_hold_up_no_sync() {
    let mut cluster = FakeCluster::running(json!({}), 1);
    for partition in &mut cluster.report(0).partitions {
        partition.complete_through_time = Some(at(0));
    }
    let before = assert_health(1, cluster.status_at(0, 1), "Healthy");
    assert!(!before.contains("DataLoss") && !before.contains("RetentionAtRisk"));

    cluster.report(0).partitions[0].losses.push(LossReport {
        cause: "Expired".into(),
        ..Default::default()
    });
    cluster.report(0).clock_problem = Some(Problem {
        reason: "ClockSkewed".into(),
        ..Default::default()
    });
    cluster.report(0).listing_problem = Some(Problem {
        reason: "Refused".into(),
        message: "Grant it.".into(),
        ..Default::default()
    });
    let after = assert_health(1, cluster.status_at(13 * 3600, 1), "Healthy");
    assert!(after.contains("DataLoss, Expired: Partition 0"), "{after}");
    assert!(after.contains("RetentionAtRisk, ArchiveBehind"), "{after}");
    assert!(after.contains("HubListingFailing, Refused"), "{after}");
    assert!(after.contains("ClockSkewed: Pod pod-0"), "{after}");
}
