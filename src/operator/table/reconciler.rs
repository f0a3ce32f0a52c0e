//! One pass over a table: find its capture, build, apply, and work out the status.

use std::time::Instant;

use jiff::Timestamp;

use super::build::build;
use super::plan::{Action, Plan, plan};
use super::status::{self, Facts, StatusHistory};
use crate::api::{EventHubCapture, EventHubTable, EventHubTableStatus};
use crate::operator::children::Children;
use crate::operator::gauges::{ResourceSeries, StatusGauges};
use crate::operator::observe::{Key, ObservedResource, Reports, SharedCache, Snapshot};
use crate::operator::status::{Fleet, whole_seconds};
use crate::operator::supervisor::{Applier, Reconciler, ResourceContext};
use crate::protocol::TableReport;

pub(crate) struct TableReconciler {
    /// Read on every pass, which is how a change of the capture is noticed.
    captures: SharedCache<EventHubCapture>,
    history: StatusHistory,
    applier: Applier,
    series: ResourceSeries<EventHubTableStatus>,
}

impl TableReconciler {
    pub(crate) fn new(
        table: &ObservedResource<EventHubTable>,
        captures: &SharedCache<EventHubCapture>,
        gauges: &StatusGauges<EventHubTableStatus>,
    ) -> Self {
        Self {
            captures: captures.clone(),
            history: StatusHistory::new(&table.status, Timestamp::now()),
            applier: Applier::default(),
            series: gauges.register(&table.key),
        }
    }

    /// None until the captures have been listed, as one would seem to be missing.
    fn plan<'a>(&self, snapshot: &'a Snapshot<EventHubTable>, now: Timestamp) -> Option<Plan<'a>> {
        let captures = self.captures.read();
        let find_capture = |name: &str| {
            let namespace = snapshot.resource.key.namespace.clone();
            let name = name.into();
            captures.resource(&Key { namespace, name }).cloned()
        };
        captures
            .is_complete()
            .then(|| plan(snapshot, find_capture, now))
    }
}

impl Reconciler<EventHubTable> for TableReconciler {
    async fn reconcile(
        &mut self,
        resource: &ResourceContext<EventHubTable>,
        snapshot: &Snapshot<EventHubTable>,
        reports: &Reports<TableReport>,
        previous: &EventHubTableStatus,
    ) -> EventHubTableStatus {
        let now = whole_seconds(Timestamp::now());
        let Some(plan) = &self.plan(snapshot, now) else {
            return previous.clone();
        };
        let capture_seen = Instant::now();

        let children = &match (&plan.action, &plan.archive) {
            (Action::Run, Some(archive)) => {
                let (settings, version) = (&resource.context.settings, env!("CARGO_PKG_VERSION"));
                build(settings, version, &snapshot.resource, archive)
            }
            _ => Children::default(),
        };
        if !matches!(plan.action, Action::Hold(_)) {
            self.applier.apply(resource, snapshot, children).await;
        }

        let facts = Facts {
            plan,
            capture_seen,
            fleet: Fleet {
                snapshot,
                reports,
                children,
                now,
            },
            failure: self.applier.failure(),
        };
        let status = status::next(&facts, previous, &mut self.history);
        self.series.set(&status);
        status
    }
}
