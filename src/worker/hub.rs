//! One hub's life in a worker: its checks, its capture, and its end.

use std::sync::Arc;

use tokio::sync::mpsc;

use super::checks::StartChecks;
use super::clock;
use super::partitions::{Ending, Partitions};
use super::wiring::Wiring;
use crate::capture::{HubContext, Until, backoff};
use crate::fault::{Fault, Reason};

/// Nothing that happens to it touches another hub. An error is a bug.
pub(super) async fn capture_hub(wiring: &Wiring, name: &str) -> anyhow::Result<Ending> {
    let (fatal, fatal_faults) = mpsc::unbounded_channel();
    let hub = match wiring.hub_context(name, fatal) {
        Ok(hub) => Arc::new(hub),
        Err(fault) => return Ok(refuse(wiring, name, fault).await),
    };
    let mut capture = std::pin::pin!(async {
        let checked = pass_checks(wiring, name, &hub);
        match hub.stop.run_until_cancelled(checked).await {
            None => Ok(Ending::Stopped),
            Some(Err(faults)) => Ok(Ending::Failed(faults)),
            Some(Ok(())) => {
                let partitions = Partitions::new(wiring, name, hub.clone());
                partitions.supervise(fatal_faults).await
            }
        }
    });
    let ending = tokio::select! {
        ending = &mut capture => ending,
        () = await_deletion(wiring, name, &hub) => {
            hub.stop.cancel();
            capture.await.map(|_| Ending::Deleted)
        }
    };
    hub.source.close().await;
    ending
}

/// For a listed hub whose name is of no use. It stays stalled for as long as it is listed.
async fn refuse(wiring: &Wiring, name: &str, fault: Fault) -> Ending {
    wiring.worker.set_hub_faults(name, vec![fault.clone()]);
    if wiring.plan.until != Until::Stopped {
        return Ending::Failed(vec![fault]);
    }
    wiring.log.log_once(Some(name), &fault);
    let mut listing = wiring.listing.subscribe();
    let unlisted = listing.wait_for(|it| it.lacks(name));
    match wiring.stop.run_until_cancelled(unlisted).await {
        Some(_) => Ending::Deleted,
        None => Ending::Stopped,
    }
}

/// Claiming a partition fences whoever has it, so a worker that can't do the work must not claim.
async fn pass_checks(wiring: &Wiring, name: &str, hub: &HubContext) -> Result<(), Vec<Fault>> {
    let mut checks = StartChecks::new(wiring, name, hub);
    let mut pauses = backoff(rand::random());
    loop {
        let faults = checks.run().await;
        wiring.worker.lock().skew = clock::skew(&*hub.storage);
        wiring.worker.set_hub_faults(name, faults.clone());
        if faults.is_empty() {
            return Ok(());
        }
        if wiring.plan.until != Until::Stopped && faults.iter().any(|it| it.reason.needs_person()) {
            return Err(faults);
        }
        for fault in &faults {
            hub.observer.failed("", fault, true);
        }
        tokio::time::sleep(pauses.next().unwrap_or_default()).await;
    }
}

/// A listing can miss a hub, so the hub's own word is needed too. One that the spec names in full
/// is wanted whether or not it exists.
async fn await_deletion(wiring: &Wiring, name: &str, hub: &HubContext) {
    let named = &wiring.plan.spec.source;
    let is_named = named.event_hub == name || named.event_hubs.iter().any(|it| it == name);
    let mut listing = wiring.listing.subscribe();
    while !is_named && listing.changed().await.is_ok() {
        let is_unlisted = listing.borrow_and_update().lacks(name);
        let is_gone = is_unlisted
            && (hub.source.hub().await).is_err_and(|it| it.reason == Reason::HubNotFound);
        // Open files hold the only copy of their events, nobody else will announce its files, and a
        // stopping partition soon gives up on both.
        if is_gone
            && !wiring.worker.has_events_or_notices_in_hand(name)
            && StartChecks::new(wiring, name, hub).may_write().await
        {
            return;
        }
    }
    std::future::pending().await
}
