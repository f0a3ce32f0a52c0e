//! Which figures of a capture's status are gauges.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;

use crate::api::{EventHubCaptureStatus, HubStatus};
use crate::operator::gauges::{Gauge, Gauged};

impl Gauged for EventHubCaptureStatus {
    const PREFIX: &str = "eventhub_capture_resource";
    const NAME_LABEL: &str = "capture";

    const GAUGES: &[Gauge<Self>] = &[
        ("hubs", "Hubs that the spec selects.", |it| {
            Some(it.hub_count?.into())
        }),
        (
            "hubs_listed_timestamp_seconds",
            "When patterns were last matched against the namespace's hubs.",
            |it| Some(it.hubs_listed_time?.as_second()),
        ),
        (
            "complete_through_timestamp_seconds",
            "Every event enqueued from the start until this is archived or reported lost.",
            |it| Some(it.complete_through_time?.as_second()),
        ),
        (
            "lag_seconds",
            "How far the slowest partition is behind.",
            |it| Some(it.backlog.as_ref()?.lag_seconds),
        ),
        (
            "backlog_events",
            "Events in the hubs that are unread.",
            |it| Some(it.backlog.as_ref()?.events),
        ),
        (
            "catch_up_seconds",
            "How long a shrinking backlog will last.",
            |it| it.backlog.as_ref()?.catch_up_seconds,
        ),
        (
            "required_units",
            "Throughput units that the hubs' ingress takes.",
            |it| Some(it.throughput.as_ref()?.required_units?.into()),
        ),
        (
            "provisioned_units",
            "The namespace's throughput or processing units.",
            |it| Some(it.throughput.as_ref()?.provisioned_units?.into()),
        ),
        ("desired_workers", "Workers that there should be.", |it| {
            Some(it.workers.as_ref()?.desired.into())
        }),
        (
            "ready_workers",
            "Workers that capture all their partitions.",
            |it| Some(it.workers.as_ref()?.ready.into()),
        ),
    ];

    /// For the hubs that status lists, which bounds the number of series.
    const HUB_GAUGES: &[Gauge<HubStatus>] = &[
        ("hub_troubled", "1 if the hub has a fault.", |it| {
            Some((it.reason.is_some() && it.held_by.is_none()).into())
        }),
        (
            "hub_complete_through_timestamp_seconds",
            "Every event of the hub from the start until this is archived or reported lost.",
            |it| Some(it.complete_through_time?.as_second()),
        ),
        (
            "hub_lag_seconds",
            "How far the hub's slowest partition is behind.",
            |it| Some(it.backlog.as_ref()?.lag_seconds),
        ),
        (
            "hub_backlog_events",
            "Events in the hub that are unread.",
            |it| Some(it.backlog.as_ref()?.events),
        ),
    ];

    fn conditions(&self) -> &[Condition] {
        &self.conditions
    }

    fn hubs(&self) -> &[HubStatus] {
        &self.hubs
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::operator::capture::tests::fixtures::FakeCluster;
    use crate::operator::gauges::StatusGauges;
    use crate::operator::metrics::Metrics;

    #[test]
    fn a_resource_has_series_for_as_long_as_it_exists() {
        let mut cluster = FakeCluster::running(json!({}), 2);
        let gauges = StatusGauges::default();
        let metrics = Metrics::new().with(gauges.clone());
        let series = gauges.register(&cluster.snapshot.resource.key);
        series.set(&cluster.status_at(0, 2));
        let text = metrics.encode().unwrap();
        for line in [
            r#"eventhub_capture_resource_condition{capture_namespace="team",capture="telemetry",condition="Ready",reason="Capturing"} 1"#,
            r#"eventhub_capture_resource_ready_workers{capture_namespace="team",capture="telemetry"} 2"#,
            r#"eventhub_capture_resource_hub_lag_seconds{capture_namespace="team",capture="telemetry",hub="hub"} 0"#,
        ] {
            assert!(text.lines().any(|it| it == line), "{text}");
        }
        drop(series);
        assert!(!metrics.encode().unwrap().contains("telemetry"));
    }
}
