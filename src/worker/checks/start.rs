//! The checks that a worker makes before it claims anything. They leave nothing behind.

use rand::seq::IndexedRandom;

use super::finding::{Finding, Outcome, Subject, tidy};
use super::patience::Patience;
use super::storage::Rights;
use super::{hub, memory, notification};
use crate::capture::{HubContext, Until};
use crate::fault::{Fault, Reason};
use crate::storage::Probes;
use crate::worker::plan::Plan;
use crate::worker::state::WorkerState;

/// What keeps the whole worker from capturing. The rest is logged once that is nothing.
pub(in crate::worker) async fn at_start(
    plan: &Plan,
    hub: &HubContext,
    storage: &dyn Probes,
    worker: &WorkerState,
) -> Vec<Fault> {
    let names = &hub.settings.names;
    let (reading, rights) = tokio::join!(
        try_reading(plan, hub, worker),
        Rights::ask(storage, names, Patience::LONG)
    );
    let (partition, mut findings) = match reading {
        Ok((partition, findings)) => (Some(partition), findings),
        Err(fault) => (None, vec![Subject::Hub.failed(fault)]),
    };
    let must_list = match partition.filter(|_| plan.is_takeover() && rights.listing.is_err()) {
        Some(id) => matches!(hub.storage.read_checkpoint(&id).await, Ok(None)),
        None => false,
    };
    // Where the archive itself fails, its listing has nothing to add.
    let must_list = must_list && rights.archive.is_ok();
    findings.extend(rights.findings(must_list));

    let (mut faults, mut warnings) = (Vec::new(), Vec::new());
    for Finding { subject, outcome } in tidy(findings) {
        match outcome {
            Outcome::Failed(fault) if subject != Subject::Listing || must_list => {
                faults.push(fault);
            }
            Outcome::Failed(fault) | Outcome::Warning(fault) => warnings.push(fault),
            _ => {}
        }
    }
    if faults.is_empty() {
        warnings.iter().for_each(warn);
        reach_endpoint_meanwhile(plan);
    }
    faults
}

/// Gives the first partition, and what is wrong with a link or with the memory for its events.
async fn try_reading(
    plan: &Plan,
    hub: &HubContext,
    worker: &WorkerState,
) -> Result<(String, Vec<Finding>), Fault> {
    let partitions = hub.source.hub().await?.partitions;
    let ours = partitions
        .iter()
        .enumerate()
        .filter(|(index, _)| worker.takes(*index));
    let ours = Vec::from_iter(ours.map(|(_, id)| id.clone()));
    // At random, or workers that start together would take all of one partition's five places.
    let tried = Vec::from_iter(ours.sample(&mut rand::rng(), 2));
    let mut link = Ok(0);
    for partition in tried {
        link = hub::try_link(plan, &*hub.source, partition).await;
        if !link
            .as_ref()
            .is_err_and(|it| concerns_every_link(it.reason))
        {
            break;
        }
    }
    let mut refusal = memory::refusal(
        plan,
        &*hub.source,
        plan.memory_limit,
        &ours,
        link.clone().unwrap_or(0),
    )
    .await;
    if refusal.is_some() && is_resuming(plan, hub, &ours).await {
        refusal = None;
    }
    let of_link = link
        .err()
        .map(|fault| match concerns_every_link(fault.reason) {
            true => Subject::Link.failed(fault),
            false => Subject::Link.found(Outcome::Warning(fault)),
        });
    let findings = of_link
        .into_iter()
        .chain(refusal.map(|fault| Subject::Memory.failed(fault)));
    Ok((
        partitions.into_iter().next().unwrap_or_default(),
        findings.collect(),
    ))
}

/// A standing capture may have got by on its memory for years. It is warned, and not stopped.
async fn is_resuming(plan: &Plan, hub: &HubContext, ours: &[String]) -> bool {
    match ours.first().filter(|_| plan.until == Until::Stopped) {
        Some(id) => matches!(hub.storage.read_checkpoint(id).await, Ok(Some(_))),
        None => false,
    }
}

/// Too many readers must not hold a worker back: one of them may be the worker that it replaces.
fn concerns_every_link(reason: Reason) -> bool {
    reason.needs_person() && !matches!(reason, Reason::EventUnreadable | Reason::PositionRefused)
}

/// Capture never waits for notifications.
fn reach_endpoint_meanwhile(plan: &Plan) {
    let notification = plan.spec.notification.as_ref();
    if let Some(url) = notification.and_then(|it| it.url.clone()) {
        tokio::spawn(async move {
            if let Outcome::Failed(fault) = notification::reach(&url).await.outcome {
                warn(&fault);
            }
        });
    }
}

fn warn(fault: &Fault) {
    tracing::warn!("{fault}. Capture starts all the same");
}
