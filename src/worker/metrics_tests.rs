use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use super::metrics::Metrics;
use crate::capture::{CommittedFile, Trigger};
use crate::fault::{Fault, Reason};
use crate::protocol::metric_usage::assert_served;

#[test]
fn the_dashboard_and_the_manual_use_only_metrics_that_exist() {
    let time = Timestamp::UNIX_EPOCH;
    let metrics = Metrics::default();
    metrics.committed(&CommittedFile {
        name: String::new(),
        url: String::new(),
        events: 1,
        late_events: 0,
        undecoded_events: 0,
        bytes: 1,
        trigger: Trigger::Time,
        write_time: time,
        latency: Duration::ZERO,
    });
    metrics.failed(&Fault::new(Reason::HubUnreachable, ""));
    let loss = json!({"firstSequence": 0, "cause": "Expired", "detectedTime": time, "hubCreatedTime": time});
    metrics.lost(&serde_json::from_value(loss).unwrap());
    let report = json!({"partitions": [{"id": "0", "completeThroughTime": time, "ingress": {}}]});
    let served = metrics.render(&serde_json::from_value(report).unwrap());

    let from_pod_monitor = ["capture_namespace", "capture"];
    assert_served(
        "eventhub_capture_worker_",
        &served.unwrap(),
        &from_pod_monitor,
    );
}
