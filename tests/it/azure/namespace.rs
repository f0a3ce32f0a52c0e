//! `namespaceResourceId` and `autoDeflate`.

use serde_json::{Value, json};

use super::mock::Cloud;
use super::mock::arm::{Arm, ID, RETRY_AFTER};
use super::{EVENTS, assert_holds_all, filled_sandbox, manifest};
use crate::support::sandbox::Sandbox;
use crate::support::wait::{wait_for, wait_until};
use crate::support::worker::Worker;

fn run(cloud: &Cloud, sandbox: &Sandbox, auto_deflate: Value, flags: &[&str]) -> Worker {
    let throughput = json!({"namespaceResourceId": ID, "autoDeflate": auto_deflate});
    cloud.run_to_folder(
        &manifest(&sandbox.connection_string).with("throughput", throughput),
        flags,
    )
}

/// The report on the namespace, once it has `field`.
#[track_caller]
fn report_with(worker: &mut Worker, field: &str) -> Value {
    wait_for(field, || {
        Some(worker.status()["namespace"].take()).filter(|report| !report[field].is_null())
    })
}

#[test]
fn units_are_lowered_through_throttling_a_conflict_a_slow_operation_and_token_expiry() {
    let (cloud, sandbox) = (Cloud::start(), filled_sandbox(&[]));
    cloud.entra().lifetime_seconds = 6;
    cloud.arm().busy = [429, 409].into();
    let mut worker = run(&cloud, &sandbox, json!({}), &[]);

    let report = report_with(&mut worker, "lastScale");
    let step = &report["lastScale"];
    assert_eq!((&step["from"], &step["to"]), (&json!(10), &json!(3)));
    assert!(
        step["reason"].as_str().unwrap().contains("peak took 2.0"),
        "{step}"
    );
    assert_eq!(
        (&report["provisionedUnits"], &report["utilizationPercent"]),
        (&json!(3), &json!(67))
    );
    assert_eq!(report["problem"], Value::Null);
    let metrics = worker.get("/metrics").text();
    for line in [
        "provisioned_units 3.0",
        "namespace_utilization_ratio 0.67",
        "deflations_total 1",
        r#"resource_manager_errors_total{reason="ResourceManagerBusy"} 2"#,
    ] {
        assert!(
            metrics.contains(&format!("eventhub_capture_worker_{line}\n")),
            "{metrics}"
        );
    }

    let arm = cloud.arm();
    let capacity_alone = json!({"sku": {"name": "Standard", "tier": "Standard", "capacity": 3}});
    assert_eq!(arm.patches, vec![capacity_alone; 3]);
    let throttled = arm
        .calls
        .iter()
        .position(|(_, method)| method == "PATCH")
        .unwrap();
    assert!(arm.calls[throttled + 1].0 - arm.calls[throttled].0 >= RETRY_AFTER);
    assert!(cloud.entra().issued.len() > 1);
}

#[test]
fn the_namespace_is_reported_and_left_alone_without_auto_deflate() {
    let (cloud, sandbox) = (Cloud::start(), filled_sandbox(&[]));
    let report = report_with(&mut run(&cloud, &sandbox, Value::Null, &[]), "tier");
    let expected = json!({
        "tier": "Standard", "provisionedUnits": 10, "autoInflate": true, "maximumUnits": 20, "utilizationPercent": 20,
        "autoDeflate": null, "lastScale": null, "problem": null,
    });
    assert_eq!(report, expected);
    assert_eq!(cloud.arm().patches.len(), 0);
}

#[test]
fn a_dedicated_namespace_has_no_units_to_use_or_lower() {
    let (cloud, sandbox) = (Cloud::start(), filled_sandbox(&[]));
    cloud.arm().namespace["properties"]["clusterArmId"] =
        ID.replace("namespaces", "clusters").into();
    let report = report_with(&mut run(&cloud, &sandbox, json!({}), &[]), "autoDeflate");
    assert_eq!(report["tier"], "Dedicated");
    assert_eq!(report["autoDeflate"]["reason"], "AutoInflateOff");
    for field in ["provisionedUnits", "utilizationPercent", "maximumUnits"] {
        assert_eq!(report[field], Value::Null, "{field}");
    }
    assert_eq!(cloud.arm().patches.len(), 0);
}

#[test]
fn a_namespace_that_was_never_throttled_is_measured_and_lowered() {
    let (cloud, sandbox) = (Cloud::start(), filled_sandbox(&[]));
    cloud.arm().totals.remove("ThrottledRequests");
    let settings = json!({"dryRun": true});
    let report = report_with(&mut run(&cloud, &sandbox, settings, &[]), "autoDeflate");
    assert_eq!(report["utilizationPercent"], 20);
    assert_eq!(report["autoDeflate"]["targetUnits"], 3);
}

#[test]
fn nothing_is_changed_in_a_dry_run_or_against_a_safety_rule() {
    let sandbox = filled_sandbox(&[]);
    let check = |reason: &str, settings: Value, arrange: fn(&mut Arm)| {
        let cloud = Cloud::start();
        arrange(&mut cloud.arm());
        let report = report_with(&mut run(&cloud, &sandbox, settings, &[]), "autoDeflate");
        assert_eq!(report["autoDeflate"]["reason"], reason);
        assert_eq!(cloud.arm().patches.len(), 0, "{reason}");
        report
    };
    let dry = check(
        "DryRun",
        json!({"dryRun": true, "targetUtilizationPercent": 40}),
        |_| {},
    );
    assert_eq!(dry["autoDeflate"]["targetUnits"], 5);
    check("NothingToSave", json!({"minUnits": 10}), |_| {});
    check("Scheduled", json!({}), |arm| {
        arm.time = "2024-03-01T10:10:00Z".parse().unwrap()
    });
    check("RecentChange", json!({}), |arm| {
        arm.namespace["properties"]["updatedAt"] = "2024-03-01T10:00:00Z".into()
    });
    check("NamespaceBusy", json!({}), |arm| {
        arm.namespace["properties"]["provisioningState"] = "Updating".into()
    });
    check("RecentThrottling", json!({}), |arm| {
        arm.totals.extend([("ThrottledRequests", 1.0)])
    });
    let empty = check("MetricsMissing", json!({}), |arm| arm.totals.clear());
    assert_eq!(
        (&empty["provisionedUnits"], &empty["utilizationPercent"]),
        (&json!(10), &Value::Null)
    );
    let fixed = check("AutoInflateOff", json!({}), |arm| {
        arm.namespace["properties"]["isAutoInflateEnabled"] = false.into()
    });
    assert_eq!(fixed["problem"]["reason"], "AutoInflateOff");
    let premium = check("AutoInflateOff", json!({}), |arm| {
        arm.namespace["sku"] = json!({"name": "Premium", "capacity": 2})
    });
    assert_eq!(
        (&premium["provisionedUnits"], &premium["utilizationPercent"]),
        (&json!(2), &Value::Null)
    );
}

#[test]
fn a_missing_role_is_named_and_heals_while_capture_goes_on() {
    let sandbox = filled_sandbox(&[]);
    for (forbidden, action) in [
        ("GET".to_owned(), "Microsoft.EventHub/namespaces/read"),
        (
            format!("GET {ID}/providers"),
            "Microsoft.Insights/metrics/read",
        ),
        ("PATCH".to_owned(), "Microsoft.EventHub/namespaces/write"),
    ] {
        let cloud = Cloud::start();
        cloud.arm().forbidden = Some(forbidden);
        let mut worker = run(&cloud, &sandbox, json!({}), &[]);
        wait_until(action, || {
            let status = worker.status();
            let problem = &status["namespace"]["problem"];
            problem["reason"] == "ResourceManagerDenied"
                && problem["message"].as_str().unwrap().contains(action)
                && (status["partitions"][0]["window"]["events"] == EVENTS
                    || status["partitions"][0]["archivedSequence"] == EVENTS - 1)
                && worker.get("/readyz").status == 200
        });
        cloud.arm().forbidden = None;
        worker.wait_status("it to heal", |status| {
            status["namespace"]["problem"].is_null()
        });
    }
}

#[test]
fn a_run_finishes_with_resource_manager_silent_or_no_identity_for_it() {
    let sandbox = filled_sandbox(&[]);
    let silent = Cloud::start();
    silent.arm().hangs = true;
    let mut unconfigured = Cloud::start();
    unconfigured.set("AZURE_CLIENT_ID", "");
    for (cloud, warns) in [(silent, false), (unconfigured, true)] {
        let log = run(&cloud, &sandbox, json!({}), &["--until-caught-up"])
            .succeeds()
            .stderr();
        assert_eq!(log.contains("IdentityNotConfigured"), warns);
        assert_holds_all(cloud.folder.path(), &sandbox);
    }
}
