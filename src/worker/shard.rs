//! Keeps one task on each hub that the resource selects.

use std::sync::Arc;

use anyhow::anyhow;
use tokio::task::{JoinError, JoinSet};

use super::discovery::Listing;
use super::hub::capture_hub;
use super::partitions::{Ending, PANICKED};
use super::report::arm_problem;
use super::settings::{captured_by_azure, no_hub_selected};
use super::state::SelectedHub;
use super::wiring::Wiring;
use crate::api::HubSelection;
use crate::capture::Until;
use crate::fault::Fault;
use crate::protocol;

type Ended = (String, anyhow::Result<Ending>);

pub(super) struct Shard {
    wiring: Arc<Wiring>,
    selection: HubSelection,
    tasks: JoinSet<Ended>,
    /// Why hubs were given up, each said once.
    failures: Vec<String>,
    is_cut_short: bool,
}

impl Shard {
    pub fn new(wiring: Arc<Wiring>) -> Self {
        Self {
            selection: wiring.plan.spec.source.selection(),
            wiring,
            tasks: JoinSet::new(),
            failures: Vec::new(),
            is_cut_short: false,
        }
    }

    /// Whether every hub reached the end that the plan asks for.
    pub async fn supervise(mut self) -> anyhow::Result<bool> {
        let wiring = self.wiring.clone();
        let has_end = wiring.plan.until != Until::Stopped;
        let mut listing = wiring.listing.subscribe();
        self.follow(&listing.borrow_and_update());
        while !(has_end && self.tasks.is_empty() && self.expects_no_more(&listing.borrow())) {
            tokio::select! {
                biased;
                () = wiring.stop.cancelled() => break,
                Some(ended) = self.tasks.join_next() => self.note_ending(ended)?,
                Ok(()) = listing.changed() => self.follow(&listing.borrow_and_update()),
            }
        }
        while let Some(ended) = self.tasks.join_next().await {
            self.note_ending(ended)?;
        }
        if has_end {
            self.failures.extend(self.lack_of_hubs(&listing.borrow()));
            anyhow::ensure!(self.failures.is_empty(), self.failures.join("\nerror: "));
        }
        Ok(!self.is_cut_short && wiring.worker.lock().knows_its_hubs)
    }

    fn knows_its_hubs(&self, listing: &Listing) -> bool {
        listing.time.is_some() || !self.selection.has_patterns()
    }

    fn expects_no_more(&self, listing: &Listing) -> bool {
        self.knows_its_hubs(listing) || listing.error.as_ref().is_some_and(|it| it.needs_person)
    }

    fn lack_of_hubs(&self, listing: &Listing) -> Option<String> {
        if !self.knows_its_hubs(listing) {
            let error = listing.error.as_ref()?;
            return Some(format!("{}: {}", error.reason, error.message));
        }
        let state = self.wiring.worker.lock();
        let has_had_none = state.hubs.is_empty() && state.deleted_hubs.is_empty();
        has_had_none.then(|| no_hub_selected().to_string())
    }

    fn follow(&mut self, listing: &Listing) {
        let wiring = self.wiring.clone();
        let archive_url = wiring.stores.archive().url("file");
        let mut state = wiring.worker.lock();
        let selected = self.selection.resolve(listing.names());
        // The others leave when their task ends.
        state.hubs.retain(|name, hub| {
            hub.held_by.is_none() || !listing.lacks(name) || selected.contains(name)
        });
        for name in selected {
            if !state.hubs.contains_key(&name) {
                state.hubs.insert(name.clone(), self.take_up(name));
            }
        }
        for (name, hub) in state.hubs.iter_mut().filter(|(_, it)| it.held_by.is_none()) {
            let Some(listed) = listing.hub(name) else {
                continue;
            };
            let is_captured = listed.is_captured_beside(&archive_url);
            if is_captured && !hub.is_captured_by_azure {
                tracing::warn!(hub = name, "{}", captured_by_azure(name));
            }
            (hub.listed, hub.is_captured_by_azure) = (Some(listed.clone()), is_captured);
        }

        state.listing = listing.time.map(|time| protocol::Listing {
            time,
            selection: self.selection.clone(),
        });
        let knew = std::mem::replace(&mut state.knows_its_hubs, self.knows_its_hubs(listing));
        let is_empty = !knew && state.knows_its_hubs && state.hubs.is_empty();
        if is_empty && wiring.plan.until == Until::Stopped {
            tracing::warn!("{}", no_hub_selected());
        }
        let problem = listing.error.as_ref().map(arm_problem);
        match std::mem::replace(&mut state.listing_problem, problem.clone()) {
            before if before == problem => {}
            _ if problem.is_none() => tracing::info!("the event hubs can be listed again"),
            _ => problem.iter().for_each(|it| {
                tracing::warn!("{}: {}. Hubs that are known go on", it.reason, it.message);
            }),
        }
    }

    fn take_up(&mut self, name: String) -> SelectedHub {
        let wiring = self.wiring.clone();
        let elder = wiring.plan.elders.iter().find(|it| it.hubs.selects(&name));
        let held_by = elder.map(|it| it.resource.clone());
        match &held_by {
            Some(elder) => tracing::warn!(
                hub = name,
                "event hub {name} is left to {elder}, which is older and has the same checkpoints"
            ),
            None => drop(self.tasks.spawn(async move {
                let ending = capture_hub(&wiring, &name).await;
                (name, ending)
            })),
        }
        SelectedHub {
            held_by,
            ..SelectedHub::default()
        }
    }

    fn note_ending(&mut self, ended: Result<Ended, JoinError>) -> anyhow::Result<()> {
        let (name, ending) = ended.map_err(|_| anyhow!(PANICKED))?;
        match ending? {
            Ending::Finished => {}
            Ending::Stopped => self.is_cut_short = true,
            Ending::Deleted => {
                tracing::warn!(
                    hub = name,
                    "event hub {name} was deleted. Its archive stays"
                );
                self.wiring.worker.forget_deleted_hub(name);
            }
            Ending::Failed(faults) => faults.iter().for_each(|it| self.note_failure(&name, it)),
        }
        Ok(())
    }

    fn note_failure(&mut self, hub: &str, fault: &Fault) {
        let fault = self.wiring.worker.lock().explain(fault);
        let line = match self.wiring.plan.has_one_hub() || fault.reason.may_concern_all_hubs() {
            true => fault.to_string(),
            false => fault.naming_hub(hub).to_string(),
        };
        if !self.failures.contains(&line) {
            self.failures.push(line);
        }
    }
}
