//! The operator's Prometheus metrics.

use prometheus_client::collector::Collector;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

type Labelled = Family<[(&'static str, &'static str); 1], Counter>;

/// What a write to the API server changes.
#[derive(Clone, Copy)]
pub(super) enum WriteKind {
    Status,
    Child,
    Event,
}

impl WriteKind {
    fn as_str(self) -> &'static str {
        match self {
            Self::Status => "status",
            Self::Child => "child",
            Self::Event => "event",
        }
    }
}

pub(crate) struct Metrics {
    pub leader: Gauge,
    pub reconcile_duration: Histogram,
    pub apply_errors: Counter,
    pub watch_errors: Counter,
    writes: Labelled,
    polls: Labelled,
    registry: Registry,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let mut it = Self {
            leader: Gauge::default(),
            reconcile_duration: Histogram::new(exponential_buckets(0.001, 4.0, 8)),
            apply_errors: Counter::default(),
            watch_errors: Counter::default(),
            writes: Labelled::default(),
            polls: Labelled::default(),
            registry: Registry::default(),
        };
        let own = it
            .registry
            .sub_registry_with_prefix("eventhub_capture_operator");
        own.register(
            "leader",
            "1 on the replica that holds the Lease",
            it.leader.clone(),
        );
        own.register(
            "reconcile_duration_seconds",
            "Time taken by one pass over one resource",
            it.reconcile_duration.clone(),
        );
        own.register(
            "apply_errors",
            "Failed attempts to update a resource's children",
            it.apply_errors.clone(),
        );
        own.register(
            "watch_errors",
            "Failures to list or watch",
            it.watch_errors.clone(),
        );
        own.register(
            "writes",
            "Writes sent to the API server, by kind: status, child or event",
            it.writes.clone(),
        );
        own.register(
            "worker_polls",
            "Requests for a worker's report, by result: ok or failed",
            it.polls.clone(),
        );
        it
    }

    /// Adds the metrics of one kind of resource.
    pub(super) fn with(mut self, collector: impl Collector) -> Self {
        self.registry.register_collector(Box::new(collector));
        self
    }

    pub(super) fn count_write(&self, kind: WriteKind) {
        self.writes.get_or_create(&[("kind", kind.as_str())]).inc();
    }

    pub(super) fn count_poll(&self, ok: bool) {
        self.polls
            .get_or_create(&[("result", if ok { "ok" } else { "failed" })])
            .inc();
    }

    pub(super) fn encode(&self) -> Result<String, std::fmt::Error> {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).map(|()| text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_labels_keep_their_released_values() {
        let served = |count: fn(&Metrics), sample: &str| {
            let metrics = Metrics::new();
            count(&metrics);
            let text = metrics.encode().unwrap();
            let line = format!("eventhub_capture_operator_{sample} 1");
            assert!(text.lines().any(|it| it == line), "{text}");
        };
        served(
            |it| it.count_write(WriteKind::Status),
            r#"writes_total{kind="status"}"#,
        );
        served(
            |it| it.count_write(WriteKind::Child),
            r#"writes_total{kind="child"}"#,
        );
        served(
            |it| it.count_write(WriteKind::Event),
            r#"writes_total{kind="event"}"#,
        );
        served(
            |it| it.count_poll(true),
            r#"worker_polls_total{result="ok"}"#,
        );
        served(
            |it| it.count_poll(false),
            r#"worker_polls_total{result="failed"}"#,
        );
    }
}
