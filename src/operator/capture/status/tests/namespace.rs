use serde_json::json;

use crate::api::{AutoDeflateStatus, EventHubCaptureStatus, Scale};
use crate::operator::capture::status::{events, is_urgent};
use crate::operator::capture::tests::fixtures::FakeCluster;
use crate::operator::status::find;
use crate::operator::tests::values::at;
use crate::protocol::{NamespaceReport, Problem};

fn cluster() -> FakeCluster {
    let id = "/subscriptions/1/resourceGroups/g/providers/Microsoft.EventHub/namespaces/ns";
    let mut cluster = FakeCluster::running(json!({"throughput": {"namespaceResourceId": id}}), 1);
    cluster.report(0).namespace = Some(NamespaceReport {
        provisioned_units: Some(10),
        ..Default::default()
    });
    cluster
}

fn report(cluster: &mut FakeCluster) -> &mut NamespaceReport {
    cluster.report(0).namespace.as_mut().unwrap()
}

fn condition<'a>(status: &'a EventHubCaptureStatus, kind: &str) -> Option<(&'a str, &'a str)> {
    find(&status.conditions, kind).map(|it| (it.status.as_str(), it.reason.as_str()))
}

fn reasons(old: &EventHubCaptureStatus, new: &EventHubCaptureStatus) -> Vec<String> {
    events(old, new).into_iter().map(|it| it.reason).collect()
}

#[test]
fn a_problem_with_resource_manager_is_a_condition_of_its_own() {
    let mut cluster = cluster();
    let well = cluster.status_at(0, 1);
    let throughput = well.throughput.as_ref().unwrap();
    assert!(throughput.provisioned_units == Some(10) && throughput.required_units.is_some());
    let reason = "ResourceManagerDenied";
    report(&mut cluster).problem = Some(Problem {
        reason: reason.into(),
        message: "Give it a role".into(),
        stalled: true,
    });
    let denied = cluster.status_at(1, 1);
    assert_eq!(
        condition(&denied, "ResourceManagerReady"),
        Some(("False", reason))
    );
    assert_eq!(condition(&denied, "Ready"), Some(("True", "Capturing")));
    assert_eq!(reasons(&well, &denied), [reason]);
    assert!(reasons(&denied, &cluster.status_at(2, 1)).is_empty());
    report(&mut cluster).problem = None;
    assert_eq!(reasons(&denied, &cluster.status_at(3, 1)), ["Reporting"]);

    cluster.edit(json!({}));
    let unasked = cluster.status_at(4, 1);
    assert_eq!(condition(&unasked, "ResourceManagerReady"), None);
    assert_eq!(unasked.throughput.unwrap().provisioned_units, None);
}

#[test]
fn a_change_of_units_is_one_event_and_outlives_the_worker() {
    let mut cluster = cluster();
    let before = cluster.status_at(0, 1);
    let step = Scale {
        time: at(1),
        from: 10,
        to: 3,
        reason: "autoDeflate".into(),
    };
    report(&mut cluster).last_scale = Some(step.clone());
    let lowered = cluster.status_at(1, 1);
    assert!(is_urgent(&before, &lowered));
    assert_eq!(reasons(&before, &lowered), ["UnitsLowered"]);

    report(&mut cluster).last_scale = None;
    assert!(reasons(&lowered, &cluster.status_at(2, 1)).is_empty());
    cluster.reports.clear();
    assert_eq!(
        cluster
            .status_at(3, 1)
            .throughput
            .unwrap()
            .provisioned_units,
        Some(10)
    );
    let silent = cluster.status_at(100, 1).throughput.unwrap();
    assert_eq!(
        (silent.provisioned_units, silent.last_scale),
        (None, Some(step))
    );
}

#[test]
fn a_dry_run_is_an_event_for_each_new_target() {
    let mut cluster = cluster();
    let mut before = cluster.status_at(0, 1);
    for (units, expected) in [(3, 1), (3, 0), (2, 1)] {
        let state = AutoDeflateStatus {
            reason: "DryRun".into(),
            message: String::new(),
            target_units: Some(units),
        };
        report(&mut cluster).auto_deflate = Some(state);
        let status = cluster.status_at(1, 1);
        assert_eq!(reasons(&before, &status), vec!["DryRun"; expected]);
        before = status;
    }
}
