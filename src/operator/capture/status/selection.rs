//! What status says of the selection itself: hubs that can't be listed, that another captures, or
//! that were deleted.

use std::collections::BTreeSet;

use jiff::SignedDuration;
use kube::runtime::events::{Event, EventType};

use super::conditions::{CAPTURED_BY_AZURE, LISTING_FAILING};
use super::facts::Facts;
use super::hub::DUPLICATE_CAPTURE;
use super::{names, problems};
use crate::api::{DeletedHub, EventHubCaptureStatus, HUBS_HELD};
use crate::operator::status::{Conditions, event, find};

const LISTED_DELETIONS: usize = 32;
/// Each worker notices a deletion for itself, within a minute or so of the others.
const SAME_DELETION: SignedDuration = SignedDuration::from_mins(5);

/// These conditions are there only while they are True.
pub(super) fn set_conditions(facts: &Facts, conditions: &mut Conditions) {
    let progress = facts.progress;
    let mut set = |kind, state: Option<(&str, String)>| match state {
        Some((reason, message)) => conditions.set(kind, true, reason, &message),
        None => conditions.remove(kind),
    };

    let held = problems::held(progress).filter(|_| !progress.has_nothing_to_do());
    let remedy = "This one takes a hub over once no older one selects it. To leave it there, add it to spec.source.excludeEventHubs.";
    set(
        HUBS_HELD,
        held.map(|held| (DUPLICATE_CAPTURE, format!("{held} {remedy}"))),
    );

    let doubled = progress.ours().filter(|it| it.known.is_captured_by_azure);
    let doubled = Vec::from_iter(doubled.map(|it| &it.known.name));
    let message = format!(
        "Azure's own Capture still writes {} to this container. Turn it off there, or events are archived by both.",
        names::hubs(&doubled)
    );
    set(
        CAPTURED_BY_AZURE,
        (!doubled.is_empty()).then_some(("AzureCaptureActive", message)),
    );

    let mut reports = facts.fleet().live_reports();
    let failing = reports.find_map(|it| it.listing_problem.as_ref());
    set(
        LISTING_FAILING,
        failing.map(|it| (&*it.reason, it.message.clone())),
    );
}

/// Oldest first.
pub(super) fn deleted(facts: &Facts, known: &[DeletedHub]) -> Vec<DeletedHub> {
    let reports = facts.reports.values().filter_map(|it| it.report.as_deref());
    let noticed = reports
        .flat_map(|it| &it.deleted_hubs)
        .map(|it| DeletedHub {
            name: it.name.clone(),
            time: it.time,
        });
    let mut reported = Vec::from_iter(noticed.chain(facts.progress.unlisted.clone()));
    reported.sort_by_key(|it| it.time);
    let mut deleted = known.to_vec();
    for hub in reported {
        let is_known = deleted.iter().any(|it| {
            it.name.eq_ignore_ascii_case(&hub.name)
                && hub.time.duration_since(it.time) < SAME_DELETION
        });
        if !is_known {
            deleted.push(hub);
        }
    }
    deleted.sort_by_key(|it| it.time);
    deleted.split_off(deleted.len().saturating_sub(LISTED_DELETIONS))
}

pub(super) fn events(old: &EventHubCaptureStatus, new: &EventHubCaptureStatus) -> Vec<Event> {
    let mut events = Vec::new();
    let mut warn = |reason: &str, note: &str| {
        events.push(event(EventType::Warning, "Capture", reason, note));
    };
    for hub in &new.deleted_hubs {
        if !old.deleted_hubs.contains(hub) {
            let note = format!(
                "Hub {} was deleted. Its files and checkpoints stay; any events that had not been read are gone with it.",
                hub.name
            );
            warn("HubDeleted", &note);
        }
    }
    for kind in [HUBS_HELD, CAPTURED_BY_AZURE, LISTING_FAILING] {
        let was = find(&old.conditions, kind).map(|it| &it.reason);
        if let Some(now) = find(&new.conditions, kind).filter(|it| Some(&it.reason) != was) {
            warn(&now.reason, &now.message);
        }
    }
    // A problem is told when its reason first appears, which says nothing of hubs that get it later.
    for problem in &new.problems {
        let reason = &problem.reason;
        let was_told = old.problems.iter().any(|it| it.reason == *reason);
        let (before, after) = (with_reason(old, reason), with_reason(new, reason));
        let added = Vec::from_iter(after.difference(&before));
        if was_told && !before.is_empty() && !added.is_empty() {
            let note = format!("Now also {}. {}", names::hubs(&added), problem.message);
            warn(reason, &note);
        }
    }
    events
}

fn with_reason<'a>(status: &'a EventHubCaptureStatus, reason: &str) -> BTreeSet<&'a str> {
    let hubs = status.hubs.iter();
    let matching = hubs.filter(|it| it.reason.as_deref() == Some(reason));
    matching.map(|it| &*it.name).collect()
}
