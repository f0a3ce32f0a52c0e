//! The checks that a worker makes before it claims anything of a hub. They leave nothing behind.

use rand::seq::IndexedRandom;

use super::finding::{Finding, Outcome, Subject, tidy};
use super::patience::Patience;
use super::storage::Rights;
use super::{hub, memory, notification};
use crate::capture::{HubContext, Source, Until};
use crate::fault::{Fault, Reason};
use crate::worker::plan::Plan;
use crate::worker::wiring::Wiring;

pub(in crate::worker) struct StartChecks<'a> {
    wiring: &'a Wiring,
    name: &'a str,
    hub: &'a HubContext,
    /// Storage bills each call, so it is then asked again only when the hub has been mended.
    is_storage_sound: bool,
}

impl<'a> StartChecks<'a> {
    pub fn new(wiring: &'a Wiring, name: &'a str, hub: &'a HubContext) -> Self {
        Self {
            wiring,
            name,
            hub,
            is_storage_sound: false,
        }
    }

    /// What keeps the hub from being captured. The rest is logged once that is nothing.
    pub async fn run(&mut self) -> Vec<Fault> {
        let ((partition, mut findings), rights) = if self.is_storage_sound {
            let reading = self.try_reading().await;
            let (faults, _) = sort_out(reading.1.clone(), false);
            if !faults.is_empty() {
                return faults;
            }
            (reading, self.ask_rights().await)
        } else {
            tokio::join!(self.try_reading(), self.ask_rights())
        };
        self.is_storage_sound = allow_capture(&rights);
        // Where the archive itself fails, its listing has nothing to add.
        let may_matter = rights.listing.is_err() && rights.archive.is_ok();
        let must_list = match partition.filter(|_| self.wiring.plan.is_takeover() && may_matter) {
            Some(id) => matches!(self.hub.storage.read_checkpoint(&id).await, Ok(None)),
            None => false,
        };
        findings.extend(rights.findings(must_list));

        let (faults, warnings) = sort_out(findings, must_list);
        for warning in warnings.iter().filter(|_| faults.is_empty()) {
            self.wiring.log.warn_once(Some(self.name), warning);
        }
        faults
    }

    pub async fn may_write(&self) -> bool {
        allow_capture(&self.ask_rights().await)
    }

    async fn ask_rights(&self) -> Rights {
        let _turn = self.wiring.storage_checks.acquire().await;
        let storage = self.wiring.stores.hub(self.name);
        Rights::ask(&*storage, &self.hub.settings.names, Patience::LONG).await
    }

    /// Gives the first partition, and what is wrong with the hub, a link or the memory for its events.
    async fn try_reading(&self) -> (Option<String>, Vec<Finding>) {
        let plan = &self.wiring.plan;
        // Apart from the cap on catching up.
        let source = self.wiring.event_hubs.hub(self.name).read_as(hub::READER);
        let partitions = match source.hub().await {
            Ok(state) => state.partitions,
            Err(fault) => return (None, vec![Subject::Hub.failed(fault)]),
        };
        let (ours, _) = self.wiring.share(self.name).divide(&partitions);
        let all_ours = self.wiring.worker.expect_partitions(self.name, ours.len());
        // With none of its own, it must still not pass for one that can read the hub.
        let candidates = if ours.is_empty() { &partitions } else { &ours };
        // At random, or workers that start together would take all of one partition's five places.
        let tried = Vec::from_iter(candidates.sample(&mut rand::rng(), 2));
        let mut link = Ok(0);
        for partition in tried {
            link = hub::try_link(&source, partition).await;
            if !(link.as_ref()).is_err_and(|it| concerns_every_link(it.reason)) {
                break;
            }
        }
        let sample = link.clone().unwrap_or(0);
        let load = memory::Load {
            of_hub: &ours,
            in_all_hubs: all_ours,
        };
        let mut refusal = memory::refusal(plan, &source, plan.memory_limit, load, sample).await;
        if refusal.is_some() && (ours.is_empty() || is_resuming(plan, self.hub, &ours).await) {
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
        (partitions.into_iter().next(), findings.collect())
    }
}

fn allow_capture(rights: &Rights) -> bool {
    rights.archive.is_ok() && rights.checkpoints.is_ok()
}

/// The faults, and the warnings.
fn sort_out(findings: Vec<Finding>, must_list: bool) -> (Vec<Fault>, Vec<Fault>) {
    let (mut faults, mut warnings) = (Vec::new(), Vec::new());
    for finding in tidy(findings) {
        match finding.outcome {
            Outcome::Failed(fault) if finding.subject != Subject::Listing || must_list => {
                faults.push(fault);
            }
            Outcome::Failed(fault) | Outcome::Warning(fault) => warnings.push(fault),
            _ => {}
        }
    }
    (faults, warnings)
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
pub(in crate::worker) async fn reach_endpoint(wiring: &Wiring) {
    let notification = wiring.plan.spec.notification.as_ref();
    if let Some(url) = notification.and_then(|it| it.url.as_ref())
        && let Outcome::Failed(fault) = notification::reach(url).await.outcome
    {
        wiring.log.warn_once(None, &fault);
    }
}
