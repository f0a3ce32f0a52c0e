use std::collections::BTreeMap;

use serde_json::json;

use crate::operator::capture::tests::fixtures::FakeCluster;
use crate::operator::gauges::StatusGauges;
use crate::operator::metrics::{Metrics, WriteKind};
use crate::operator::observe::{Key, PollResult};
use crate::operator::table::tests::metrics::every_table_gauge;
use crate::operator::tests::values::at;
use crate::protocol::Problem;
use crate::protocol::tests::metric_usage::assert_served;

#[test]
fn the_alerts_the_dashboard_and_the_manual_use_only_metrics_that_exist() {
    let spec = json!({"notification": {"url": "https://example.com"}});
    let mut cluster = FakeCluster::running(spec, 1);
    for partition in &mut cluster.report(0).partitions {
        partition.complete_through_time = Some(at(0));
    }
    cluster.report(0).listing_problem = Some(Problem {
        reason: "Refused".into(),
        message: "Grant it.".into(),
        stalled: true,
    });
    let mut status = cluster.status_at(0, 1);
    status.backlog.as_mut().unwrap().catch_up_seconds = Some(1);
    status.hubs_listed_time = Some(at(0));
    let units = status.throughput.get_or_insert_default();
    (units.required_units, units.provisioned_units) = (Some(1), Some(1));

    let gauges = StatusGauges::default();
    let metrics = Metrics::new().with(gauges.clone());
    let series = gauges.register(&cluster.snapshot.resource.key);
    series.set(&status);
    let unanswered = PollResult {
        report: None,
        failures: 3,
        asked: None,
    };
    cluster.reports.insert("pod-0".into(), unanswered);
    let unreachable = gauges.register(&Key::default());
    unreachable.set(&cluster.status_at(100, 1));
    metrics.count_write(WriteKind::Status);
    metrics.count_poll(false);
    let served = metrics.encode().unwrap() + &every_table_gauge();
    assert_served("eventhub_capture_operator_", &served, &[]);
    assert_served("eventhub_capture_resource_", &served, &[]);
}

#[test]
fn the_chart_selects_workers_by_labels_that_they_have() {
    let helpers = include_str!("../../../../charts/eventhub-capture/templates/_helpers.tpl");
    let (_, rest) = helpers.split_once(r#"workerLabels" -}}"#).unwrap();
    let selector: BTreeMap<String, String> =
        serde_saphyr::from_str(rest.split_once("{{").unwrap().0).unwrap();
    let children = FakeCluster::new(json!({})).children(1);
    let deployment = json!(children.shards[0].deployment.object);
    let labels = &deployment["spec"]["template"]["metadata"]["labels"];
    for (name, value) in selector {
        assert_eq!(labels[&name], value, "{name}");
    }
    // The PodMonitor makes `capture` of this one.
    assert_eq!(labels["eventhubcapture.dev/name"], "telemetry");
}
