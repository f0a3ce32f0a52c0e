//! One pass over a capture: scale, build, apply, and work out the status.

use jiff::Timestamp;

use super::build::build;
use super::elders;
use super::status::{self, Facts, StatusHistory};
use crate::api::{EventHubCapture, EventHubCaptureStatus, WorkersStatus};
use crate::operator::children::Children;
use crate::operator::gauges::{ResourceSeries, StatusGauges};
use crate::operator::observe::{ObservedResource, Reports, Snapshot};
use crate::operator::status::{Health, whole_seconds};
use crate::operator::supervisor::{Applier, Reconciler, ResourceContext};
use crate::protocol::Report;
use crate::throughput::scale_workers;

pub(crate) struct CaptureReconciler {
    history: StatusHistory,
    applier: Applier,
    series: ResourceSeries<EventHubCaptureStatus>,
}

impl Reconciler<EventHubCapture> for CaptureReconciler {
    async fn reconcile(
        &mut self,
        resource: &ResourceContext<EventHubCapture>,
        snapshot: &Snapshot<EventHubCapture>,
        reports: &Reports<Report>,
        previous: &EventHubCaptureStatus,
    ) -> EventHubCaptureStatus {
        let status = self.pass(resource, snapshot, reports, previous).await;
        self.series.set(&status);
        status
    }
}

impl CaptureReconciler {
    pub(crate) fn new(
        capture: &ObservedResource<EventHubCapture>,
        gauges: &StatusGauges<EventHubCaptureStatus>,
    ) -> Self {
        Self {
            history: StatusHistory::new(&capture.status, Timestamp::now()),
            applier: Applier::default(),
            series: gauges.register(&capture.key),
        }
    }

    async fn pass(
        &mut self,
        resource: &ResourceContext<EventHubCapture>,
        snapshot: &Snapshot<EventHubCapture>,
        reports: &Reports<Report>,
        previous: &EventHubCaptureStatus,
    ) -> EventHubCaptureStatus {
        let (capture, now) = (&snapshot.resource, whole_seconds(Timestamp::now()));
        let progress = status::gather(snapshot, reports, previous, &mut self.history.roster, now);
        let spec = match &capture.spec {
            Ok(spec) => spec,
            Err(error) => {
                let (health, history) = (Health::invalid_spec(error), &mut self.history);
                return status::without_spec(capture, &progress, previous, &health, history, now);
            }
        };
        let start = status::start(spec, capture.generation, &progress, previous);
        let load = self.history.load(&progress, previous, now);

        let before = previous.workers.clone().unwrap_or_default();
        let is_idle = spec.suspend || elders::leave_nothing(spec, &elders::of(snapshot));
        let (workers, children) = if is_idle {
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
                &start,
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
            start: &start,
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
