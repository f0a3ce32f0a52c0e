//! Serves both kinds of resource side by side.

use std::sync::Arc;

use super::capture::CaptureReconciler;
use super::context::Context;
use super::gauges::StatusGauges;
use super::observe::SharedCache;
use super::supervisor;
use super::table::TableReconciler;
use crate::api::{EventHubCaptureStatus, EventHubTable, EventHubTableStatus};

#[derive(Default)]
pub(super) struct Gauges {
    pub captures: StatusGauges<EventHubCaptureStatus>,
    pub tables: StatusGauges<EventHubTableStatus>,
}

/// In one namespace or in all. Never returns.
pub(super) async fn serve(context: &Arc<Context>, namespace: Option<&str>, gauges: &Gauges) {
    let captures = SharedCache::default();
    let serve_captures = supervisor::run(context, namespace, captures.clone(), |it| {
        CaptureReconciler::new(it, &gauges.captures)
    });
    // An installation that was upgraded by its image alone has no CRD or role for tables.
    let serve_tables = supervisor::while_installed::<EventHubTable, _>(context, namespace, || {
        supervisor::run(context, namespace, SharedCache::default(), |it| {
            TableReconciler::new(it, &captures, &gauges.tables)
        })
    });
    tokio::join!(serve_captures, serve_tables);
}
