//! One resource's main loop: a pass after each change, and after each round of polling.

use std::sync::atomic::Ordering;

use tokio::sync::watch;
use tokio::time::Instant;

use super::resource_context::ResourceContext;
use crate::operator::kind::Kind;
use crate::operator::observe::{Reports, Snapshot};

/// Made for each resource, and kept until that is deleted or this replica stops leading.
pub(crate) trait Reconciler<K: Kind>: Send + 'static {
    /// Brings the children to what the spec asks for, and returns the next status.
    fn reconcile(
        &mut self,
        resource: &ResourceContext<K>,
        snapshot: &Snapshot<K>,
        reports: &Reports<K::Report>,
        previous: &K::Status,
    ) -> impl Future<Output = K::Status> + Send;
}

pub(super) async fn run<K: Kind>(
    resource: &ResourceContext<K>,
    mut reconciler: impl Reconciler<K>,
    mut reports: watch::Receiver<Reports<K::Report>>,
    status: watch::Sender<K::Status>,
) {
    let duration = &resource.context.metrics.reconcile_duration;
    // After a restart, judging before the workers have been asked would report a false outage.
    let _ = reports.changed().await;
    loop {
        let snapshot = resource.cache().snapshot(&resource.key);
        if let Some(snapshot) = snapshot.filter(|it| it.resource.uid == resource.uid) {
            let began = Instant::now();
            let (reports, previous) =
                (reports.borrow_and_update().clone(), status.borrow().clone());
            resource.has_unread_reports.store(false, Ordering::Relaxed);
            let next = reconciler
                .reconcile(resource, &snapshot, &reports, &previous)
                .await;
            duration.observe(began.elapsed().as_secs_f64());
            status.send_replace(next);
        }
        tokio::select! {
            () = resource.changed.notified() => {}
            _ = reports.changed() => {}
        }
    }
}
