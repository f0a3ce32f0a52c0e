use serde_json::json;

use super::fixtures::{FakeCluster, problem};
use crate::operator::gauges::StatusGauges;
use crate::operator::metrics::Metrics;
use crate::operator::tests::values::at;

/// What the operator serves for a table that has every figure and condition.
pub(in crate::operator) fn every_table_gauge() -> String {
    let mut cluster = FakeCluster::running(1);
    cluster.contents(0).rows = Some(42);
    cluster.report(0).upkeep_problem = Some(problem("StorageAccessDenied", true));
    let mut status = cluster.status_at(0);
    status.complete_through_time = Some(at(0));
    let gauges = StatusGauges::default();
    let series = gauges.register(&cluster.snapshot.resource.key);
    series.set(&status);
    Metrics::new().with(gauges).encode().unwrap()
}

#[test]
fn a_tables_series_and_pods_have_the_labels_that_the_chart_selects_by() {
    let text = every_table_gauge();
    let line =
        r#"eventhub_capture_resource_table_rows{capture_namespace="team",table="telemetry"} 42"#;
    assert!(text.lines().any(|it| it == line), "{text}");

    let deployment = json!(
        FakeCluster::running(1).children().shards[0]
            .deployment
            .object
    );
    let labels = &deployment["spec"]["template"]["metadata"]["labels"];
    assert_eq!(labels["app.kubernetes.io/component"], "worker");
    assert_eq!(labels["eventhubcapture.dev/table"], "telemetry");
}
