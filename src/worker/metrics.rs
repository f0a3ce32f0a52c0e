//! The worker's Prometheus metrics. Prometheus adds the pod and namespace; partitions are the only
//! open-ended label, and a worker has a few dozen.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::archive::Loss;
use crate::capture::CommittedFile;
use crate::fault::Fault;
use crate::protocol::{NamespaceReport, PartitionReport, Report};

type Labelled<M> = Family<[(&'static str, String); 1], M>;
type Reading = fn(&PartitionReport) -> Option<f64>;

const GAUGES: [(&str, &str, Reading); 7] = [
    (
        "notifications_waiting",
        "Files that are committed and not yet announced",
        |it| Some(it.notifications_waiting as f64),
    ),
    (
        "capturing",
        "1 while the partition is claimed and being read",
        |it| Some(u8::from(it.capturing).into()),
    ),
    (
        "backlog_events",
        "Events in the hub that are not yet read",
        |it| Some(it.backlog_events as f64),
    ),
    (
        "lag_seconds",
        "How far reading is behind the newest event",
        |it| Some(it.lag_seconds as f64),
    ),
    (
        "complete_through_timestamp_seconds",
        "Every event before this time is archived or reported lost",
        |it| Some(it.complete_through_time?.as_second() as f64),
    ),
    ("ingress_events_per_second", "What producers send", |it| {
        Some(it.ingress?.events_per_second)
    }),
    ("ingress_bytes_per_second", "What producers send", |it| {
        Some(it.ingress?.bytes_per_second)
    }),
];

pub(super) struct Metrics {
    events: Counter,
    bytes: Counter,
    late_events: Counter,
    undecoded_events: Counter,
    lost_events: Counter,
    losses: Labelled<Counter>,
    files: Labelled<Counter>,
    errors: Labelled<Counter>,
    commit_seconds: Histogram,
    deflations: Counter,
    resource_manager_errors: Labelled<Counter>,
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            events: Counter::default(),
            bytes: Counter::default(),
            late_events: Counter::default(),
            undecoded_events: Counter::default(),
            lost_events: Counter::default(),
            losses: Family::default(),
            files: Family::default(),
            errors: Family::default(),
            deflations: Counter::default(),
            resource_manager_errors: Family::default(),
            commit_seconds: Histogram::new(exponential_buckets(0.025, 2.0, 12)),
        }
    }
}

impl Metrics {
    pub fn committed(&self, file: &CommittedFile) {
        self.events.inc_by(file.events);
        self.bytes.inc_by(file.bytes);
        self.late_events.inc_by(file.late_events);
        self.undecoded_events.inc_by(file.undecoded_events);
        self.files
            .get_or_create(&[("trigger", file.trigger.name().into())])
            .inc();
        self.commit_seconds.observe(file.latency.as_secs_f64());
    }

    pub fn lost(&self, loss: &Loss) {
        self.lost_events.inc_by(loss.events().unwrap_or(0));
        self.losses
            .get_or_create(&[("cause", loss.cause.name().into())])
            .inc();
    }

    pub fn failed(&self, fault: &Fault) {
        self.errors
            .get_or_create(&[("reason", fault.reason.name().into())])
            .inc();
    }

    pub fn deflated(&self) {
        self.deflations.inc();
    }

    pub fn resource_manager_failed(&self, reason: &str) {
        self.resource_manager_errors
            .get_or_create(&[("reason", reason.into())])
            .inc();
    }

    fn register_units(&self, registry: &mut Registry, namespace: &NamespaceReport) {
        registry.register(
            "deflations",
            "Times that autoDeflate lowered the units",
            self.deflations.clone(),
        );
        registry.register(
            "resource_manager_errors",
            "Failed calls about the namespace",
            self.resource_manager_errors.clone(),
        );
        let target = namespace
            .auto_deflate
            .as_ref()
            .and_then(|it| it.target_units);
        let utilization = namespace
            .utilization_percent
            .map(|it| f64::from(it) / 100.0);
        for (name, help, value) in [
            (
                "provisioned_units",
                "The namespace's units",
                namespace.provisioned_units.map(f64::from),
            ),
            (
                "namespace_utilization_ratio",
                "How much of them is used",
                utilization,
            ),
            (
                "deflate_target_units",
                "The units that autoDeflate would go to",
                target.map(f64::from),
            ),
        ] {
            if let Some(value) = value {
                registry.register(name, help, ConstGauge::new(value));
            }
        }
    }

    pub fn render(&self, report: &Report) -> Result<String, std::fmt::Error> {
        let mut registry = Registry::with_prefix("eventhub_capture_worker");
        registry.register("events", "Events in committed files", self.events.clone());
        registry.register(
            "written_bytes",
            "Bytes in committed files",
            self.bytes.clone(),
        );
        registry.register(
            "late_events",
            "Events stamped before the window of their file",
            self.late_events.clone(),
        );
        registry.register(
            "undecoded_events",
            "Events archived as their sender's AMQP bytes, since those could not be understood",
            self.undecoded_events.clone(),
        );
        registry.register(
            "lost_events",
            "Events reported lost, where their number is known",
            self.lost_events.clone(),
        );
        registry.register(
            "losses",
            "Gaps recorded in checkpoints",
            self.losses.clone(),
        );
        registry.register("files", "Committed files", self.files.clone());
        registry.register("errors", "Failed attempts", self.errors.clone());
        registry.register(
            "commit_duration_seconds",
            "From a file's closing to its checkpoint",
            self.commit_seconds.clone(),
        );
        for (name, help, reading) in GAUGES {
            let family = Labelled::<Gauge<f64, std::sync::atomic::AtomicU64>>::default();
            for (partition, value) in report
                .partitions
                .iter()
                .filter_map(|it| Some((it, reading(it)?)))
            {
                family
                    .get_or_create(&[("partition", partition.id.clone())])
                    .set(value);
            }
            registry.register(name, help, family);
        }
        if let Some(namespace) = &report.namespace {
            self.register_units(&mut registry, namespace);
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry)?;
        Ok(text)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use jiff::Timestamp;
    use serde_json::json;

    use super::*;
    use crate::capture::Trigger;
    use crate::fault::Reason;
    use crate::protocol::tests::metric_usage::assert_served;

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
        let report =
            json!({"partitions": [{"id": "0", "completeThroughTime": time, "ingress": {}}]});
        let served = metrics.render(&serde_json::from_value(report).unwrap());

        let from_pod_monitor = ["capture_namespace", "capture"];
        assert_served(
            "eventhub_capture_worker_",
            &served.unwrap(),
            &from_pod_monitor,
        );
    }
}
