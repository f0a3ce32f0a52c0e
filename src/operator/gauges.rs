//! Each resource's status as gauges. Unlike the workers' own metrics, they outlive the workers.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::DescriptorEncoder;
use prometheus_client::metrics::MetricType;

use crate::api::HubStatus;
use crate::operator::observe::Key;

/// A name, its help text, and how to read it.
pub(crate) type Gauge<T> = (&'static str, &'static str, fn(&T) -> Option<i64>);

/// A kind's status.
pub(crate) trait Gauged: Clone + Debug + Send + Sync + 'static {
    const PREFIX: &str;
    /// The label that holds the resource's name.
    const NAME_LABEL: &str;
    const GAUGES: &[Gauge<Self>];
    const HUB_GAUGES: &[Gauge<HubStatus>] = &[];

    fn conditions(&self) -> &[Condition];

    fn hubs(&self) -> &[HubStatus] {
        &[]
    }
}

fn read<T>(gauges: &[Gauge<T>], from: &T) -> Vec<Option<i64>> {
    gauges.iter().map(|(_, _, read)| read(from)).collect()
}

#[derive(Debug, Default)]
struct Row {
    /// Type, reason, and whether it holds.
    conditions: Vec<(String, String, bool)>,
    gauges: Vec<Option<i64>>,
    hubs: Vec<(String, Vec<Option<i64>>)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct StatusGauges<S>(Arc<Mutex<BTreeMap<Key, Row>>>, PhantomData<S>);

/// One resource's series, which end when it is dropped.
pub(crate) struct ResourceSeries<S: Gauged> {
    gauges: StatusGauges<S>,
    key: Key,
}

impl<S: Gauged> StatusGauges<S> {
    fn rows(&self) -> MutexGuard<'_, BTreeMap<Key, Row>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn register(&self, key: &Key) -> ResourceSeries<S> {
        self.rows().insert(key.clone(), Row::default());
        ResourceSeries {
            gauges: self.clone(),
            key: key.clone(),
        }
    }
}

impl<S: Gauged> ResourceSeries<S> {
    pub(crate) fn set(&self, status: &S) {
        // A reason or a hub can come from a worker, and the encoder does not escape label values.
        let is_plain = |it: &char| it.is_ascii_alphanumeric() || "-._".contains(*it);
        let plain = |text: &str| text.chars().filter(is_plain).collect();
        let hub = |it: &HubStatus| (plain(&it.name), read(S::HUB_GAUGES, it));
        let conditions = status
            .conditions()
            .iter()
            .map(|it| (plain(&it.type_), plain(&it.reason), it.status == "True"));
        let row = Row {
            conditions: conditions.collect(),
            gauges: read(S::GAUGES, status),
            hubs: status.hubs().iter().map(hub).collect(),
        };
        self.gauges.rows().insert(self.key.clone(), row);
    }
}

impl<S: Gauged> Drop for ResourceSeries<S> {
    fn drop(&mut self) {
        self.gauges.rows().remove(&self.key);
    }
}

impl<S: Gauged> Collector for StatusGauges<S> {
    fn encode(&self, mut encoder: DescriptorEncoder) -> std::fmt::Result {
        // Not `namespace`, which Prometheus gives to the operator's own.
        fn labels<S: Gauged>(key: &Key) -> Vec<(&str, &str)> {
            vec![
                ("capture_namespace", &key.namespace),
                (S::NAME_LABEL, &key.name),
            ]
        }
        let rows = self.rows();
        let help = "1 if the condition is True.";
        let name = format!("{}_condition", S::PREFIX);
        let mut metric = encoder.encode_descriptor(&name, help, None, MetricType::Gauge)?;
        for (key, row) in rows.iter() {
            for (condition, reason, holds) in &row.conditions {
                let mut labels = labels::<S>(key);
                labels.extend([("condition", condition.as_str()), ("reason", reason)]);
                metric
                    .encode_family(&labels)?
                    .encode_gauge(&i64::from(*holds))?;
            }
        }
        for (index, (name, help, _)) in S::GAUGES.iter().enumerate() {
            let name = format!("{}_{name}", S::PREFIX);
            let mut metric = encoder.encode_descriptor(&name, help, None, MetricType::Gauge)?;
            for (key, row) in rows.iter() {
                if let Some(value) = row.gauges.get(index).copied().flatten() {
                    metric
                        .encode_family(&labels::<S>(key))?
                        .encode_gauge(&value)?;
                }
            }
        }
        for (index, (name, help, _)) in S::HUB_GAUGES.iter().enumerate() {
            let name = format!("{}_{name}", S::PREFIX);
            let mut metric = encoder.encode_descriptor(&name, help, None, MetricType::Gauge)?;
            for (key, row) in rows.iter() {
                for (hub, gauges) in &row.hubs {
                    if let Some(value) = gauges[index] {
                        let mut labels = labels::<S>(key);
                        labels.push(("hub", hub));
                        metric.encode_family(&labels)?.encode_gauge(&value)?;
                    }
                }
            }
        }
        Ok(())
    }
}
