//! The files that a worker is given.

use std::collections::BTreeMap;

use crate::api::{EventHubCapture, EventHubCaptureSpec, Workers, default_retention};
use crate::operator::capture::elders;
use crate::operator::observe::Snapshot;
use crate::operator::settings::WorkerSettings;
use crate::operator::workload;
use crate::protocol::WorkerConfig;

pub(super) fn files(
    settings: &WorkerSettings,
    spec: &EventHubCaptureSpec,
    snapshot: &Snapshot<EventHubCapture>,
) -> BTreeMap<String, String> {
    let capture = &snapshot.resource;
    let config = WorkerConfig {
        name: capture.key.name.clone(),
        creation_time: Some(capture.created),
        spec: for_workers(spec.clone()),
        elders: elders::of(snapshot),
    };
    workload::files(settings, &config)
}

/// Blanks what only the operator reads, so that editing it restarts no worker.
fn for_workers(mut spec: EventHubCaptureSpec) -> EventHubCaptureSpec {
    spec.workers = Workers::default();
    spec.acknowledge_data_loss_time = None;
    spec.source.retention_time_in_hours = default_retention();
    spec.throughput.units = None;
    spec.throughput.processing_units = None;
    spec
}
