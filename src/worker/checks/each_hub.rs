//! What `check` tries for each hub: reading it, and its place in storage.

use std::sync::Arc;

use futures::future::join_all;
use futures::{StreamExt, TryStreamExt, stream};

use super::finding::{Finding, Subject};
use super::patience::Patience;
use super::storage::Rights;
use super::{hub, memory};
use crate::archive::NameFormat;
use crate::azure::{EventHub, EventHubs};
use crate::capture::{Source, read_summary};
use crate::fault::{Fault, Reason};
use crate::storage::{Probes, Storage};
use crate::worker::destination::Stores;
use crate::worker::plan::Plan;

const HUBS_IN_STORAGE_AT_ONCE: usize = 8;
const CHECKPOINTS_AT_ONCE: usize = 32;

/// Where a hub's files and checkpoints go.
pub(super) struct Place<'a> {
    pub hub: &'a str,
    pub store: Result<Arc<dyn Probes>, Fault>,
    names: NameFormat,
}

pub(super) struct Reading {
    /// If the hub has told them.
    partitions: Option<Vec<String>>,
    findings: Vec<Finding>,
}

/// All hubs are asked first, since they share the memory.
pub(super) async fn try_reading_each(
    plan: &Plan,
    event_hubs: &Result<EventHubs, Fault>,
    names: &[&str],
) -> Vec<Reading> {
    let ask = async |name: &&str| {
        let source = event_hubs.clone()?.hub(name);
        let state = Patience::SHORT.hub(source.hub()).await?;
        Ok((source, state.partitions))
    };
    let answers = join_all(names.iter().map(ask)).await;
    let in_all_hubs = answers.iter().flatten().map(|(_, it)| it.len()).sum();
    let hubs = names.iter().zip(answers);
    join_all(hubs.map(|(name, answer)| try_reading(plan, name, answer, in_all_hubs))).await
}

async fn try_reading(
    plan: &Plan,
    name: &str,
    answer: Result<(EventHub, Vec<String>), Fault>,
    in_all_hubs: usize,
) -> Reading {
    let (source, partitions) = match answer {
        Ok(answered) => answered,
        Err(fault) => {
            let link = Subject::Link.waits_for(Subject::Hub);
            let memory = Subject::Memory.waits_for(Subject::Hub);
            return Reading {
                partitions: None,
                findings: vec![Subject::Hub.failed(fault), link, memory],
            };
        }
    };
    let (count, group) = (partitions.len(), &plan.spec.source.consumer_group);
    let hub = Subject::Hub.passed(format!("event hub {name} answers; partitions: {count}"));
    let first = partitions.first().map_or("0", String::as_str);
    let sample = hub::try_link(&source, first).await;
    let load = memory::Load {
        of_hub: &partitions,
        in_all_hubs,
    };
    let memory = match &sample {
        Ok(bytes) => memory::of_resource(plan, &source, load, *bytes).await,
        Err(_) => Subject::Memory.waits_for(Subject::Link),
    };
    let link = match sample {
        Ok(_) => Subject::Link.passed(format!("consumer group {group} may read partition {first}")),
        Err(fault) => Subject::Link.failed(fault),
    };
    Reading {
        partitions: Some(partitions),
        findings: vec![hub, link, memory],
    }
}

impl<'a> Place<'a> {
    pub fn new(hub: &'a str, names: NameFormat, stores: &Result<Stores, Fault>) -> Self {
        let store = stores.clone().map(|it| it.hub(hub));
        Self { hub, store, names }
    }

    async fn ask_rights(&self) -> Rights {
        match &self.store {
            Ok(store) => Rights::ask(&**store, &self.names, Patience::SHORT).await,
            Err(fault) => Rights {
                archive: Err(fault.clone()),
                listing: Err(fault.clone()),
                checkpoints: Err(fault.clone()),
            },
        }
    }
}

/// Rights may differ by folder, so each is tried: unless storage is silent, when each would wait.
pub(super) async fn try_each_place(places: &[Place<'_>]) -> Vec<Rights> {
    let Some((first, others)) = places.split_first() else {
        return Vec::new();
    };
    let first = first.ask_rights().await;
    let mut faults =
        (first.archive.as_ref().err().into_iter()).chain(first.checkpoints.as_ref().err());
    let is_silent = faults.any(|it| !it.reason.needs_person());
    let others = stream::iter(others).map(async |place| match is_silent {
        true => first.clone(),
        false => place.ask_rights().await,
    });
    let others: Vec<_> = others.buffered(HUBS_IN_STORAGE_AT_ONCE).collect().await;
    [first].into_iter().chain(others).collect()
}

/// Reads each hub's checkpoints, and gives all that was found of it.
pub(super) async fn conclude(
    plan: &Plan,
    places: Vec<Place<'_>>,
    readings: Vec<Reading>,
    rights: Vec<Rights>,
) -> Vec<(String, Vec<Finding>)> {
    let hubs = places.into_iter().zip(readings).zip(rights);
    let concluded = stream::iter(hubs).map(async |((place, reading), rights)| {
        let store = place.store.ok().filter(|_| rights.checkpoints.is_ok());
        let waiting = |other| (vec![Subject::Checkpoints.waits_for(other)], false);
        let (of_checkpoints, have_all) = match (store, reading.partitions) {
            (None, _) => waiting(Subject::CheckpointContainer),
            (_, None) => waiting(Subject::Hub),
            (Some(store), Some(partitions)) => read_checkpoints(&*store, &partitions).await,
        };
        let of_rights = rights.findings(plan.is_takeover() && !have_all);
        let findings = [reading.findings, of_checkpoints, of_rights].concat();
        (place.hub.into(), findings)
    });
    concluded.buffered(HUBS_IN_STORAGE_AT_ONCE).collect().await
}

/// With whether every partition has one.
async fn read_checkpoints(store: &dyn Storage, partitions: &[String]) -> (Vec<Finding>, bool) {
    let read = stream::iter(partitions).map(async |id| match read_summary(store, id).await {
        Ok(summary) => Ok(summary.map(|_| Ok(()))),
        Err(fault)
            if matches!(
                fault.reason,
                Reason::CheckpointDamaged | Reason::CheckpointTooNew
            ) =>
        {
            Ok(Some(Err(fault)))
        }
        Err(fault) => Err(fault),
    });
    let read = read.buffered(CHECKPOINTS_AT_ONCE).try_collect::<Vec<_>>();
    let present = match Patience::SHORT.storage(read).await {
        Ok(all) => Vec::from_iter(all.into_iter().flatten()),
        Err(fault) => return (vec![Subject::Checkpoints.failed(fault)], false),
    };
    let (count, wanted) = (present.len(), partitions.len());
    let faults = present.into_iter().filter_map(Result::err);
    let mut findings = Vec::from_iter(faults.map(|fault| Subject::Checkpoints.failed(fault)));
    if findings.is_empty() {
        findings.push(Subject::Checkpoints.passed(match count {
            0 => "there are none yet, so spec.start applies".into(),
            _ => format!("{count} of {wanted} partitions have one, and go on from it"),
        }));
    }
    (findings, count == wanted)
}
