//! One resource's main loop: observe, scale, build, apply, and work out the status.

use jiff::Timestamp;
use tokio::sync::watch;
use tokio::time::Instant;

use super::apply::Applier;
use super::build::{Children, build};
use super::observe::{Reports, Snapshot};
use super::resource_context::ResourceContext;
use super::status::{self, Facts, Health, HubProgress, StatusHistory};
use crate::api::{EventHubCaptureStatus, WorkersStatus};
use crate::throughput::scale_workers;

pub(super) async fn run(
    resource: &ResourceContext,
    mut reports: watch::Receiver<Reports>,
    status: watch::Sender<EventHubCaptureStatus>,
) {
    let metrics = &resource.context.metrics;
    let gauges = metrics.resources.register(&resource.key);
    let mut state = CaptureReconciler {
        history: StatusHistory::new(&status.borrow(), Timestamp::now()),
        applier: Applier::default(),
    };
    // After a restart, judging before the workers have been asked would report a false outage.
    let _ = reports.changed().await;
    loop {
        let snapshot = resource.cache().snapshot(&resource.key);
        if let Some(snapshot) = snapshot.filter(|it| it.capture.uid == resource.uid) {
            let began = Instant::now();
            let (reports, previous) =
                (reports.borrow_and_update().clone(), status.borrow().clone());
            let next = state
                .reconcile(resource, &snapshot, &reports, &previous)
                .await;
            metrics
                .reconcile_duration
                .observe(began.elapsed().as_secs_f64());
            gauges.set(&next);
            status.send_replace(next);
        }
        tokio::select! {
            () = resource.changed.notified() => {}
            _ = reports.changed() => {}
        }
    }
}

struct CaptureReconciler {
    history: StatusHistory,
    applier: Applier,
}

impl CaptureReconciler {
    async fn reconcile(
        &mut self,
        resource: &ResourceContext,
        snapshot: &Snapshot,
        reports: &Reports,
        previous: &EventHubCaptureStatus,
    ) -> EventHubCaptureStatus {
        let (capture, now) = (&snapshot.capture, Timestamp::now());
        // Times in status are whole seconds, as elsewhere in Kubernetes.
        let now = Timestamp::from_second(now.as_second()).unwrap_or(now);
        let spec = match &capture.spec {
            Ok(spec) => spec,
            Err(error) => {
                return status::without_spec(capture, previous, &Health::invalid_spec(error), now);
            }
        };
        let progress = HubProgress::gather(&snapshot.pods, reports, previous.partition_count);
        let load = self.history.load(&progress, now);

        let before = previous.workers.clone().unwrap_or_default();
        let (workers, children) = if spec.suspend || snapshot.older_duplicate.is_some() {
            (
                WorkersStatus {
                    desired: 0,
                    scale_down: None,
                    ..before
                },
                Children::default(),
            )
        } else {
            let workers = scale_workers(spec, &before, load, now);
            let children = build(
                &resource.context.settings,
                env!("CARGO_PKG_VERSION"),
                spec,
                snapshot,
                reports,
                workers.desired.unsigned_abs(),
            );
            (workers, children)
        };

        // A rescale is acted on only once it is in status, so that a new leader carries it on.
        let recorded = capture.status.workers.as_ref().map_or(0, |it| it.desired);
        if recorded == workers.desired || recorded == 0 || workers.desired == 0 {
            self.applier.apply(resource, snapshot, &children).await;
        }

        let facts = Facts {
            spec,
            snapshot,
            reports,
            progress: &progress,
            children: &children,
            failure: self.applier.failure(),
            now,
        };
        status::next(&facts, workers, previous, &mut self.history)
    }
}
