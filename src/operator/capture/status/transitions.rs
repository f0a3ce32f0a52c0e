//! What changed between one status and the next: whether it is urgent, and its Events.

use kube::runtime::events::{Event, EventType};

use super::conditions::{CLOCK_SKEWED, DATA_LOSS, NOTIFICATION_FAILING, RETENTION_AT_RISK};
use super::health::CAPTURING;
use super::{losses, namespace, selection, start};
use crate::api::{EventHubCaptureStatus, Scale, SpecChange};
use crate::operator::status::{changed, event, find, problem_events, ready_event};

/// Whether `new` should be written at once. Figures and wording can wait.
pub(crate) fn is_urgent(old: &EventHubCaptureStatus, new: &EventHubCaptureStatus) -> bool {
    fn urgent_fields(status: &EventHubCaptureStatus) -> impl PartialEq {
        let conditions: Vec<_> = status
            .conditions
            .iter()
            .map(|it| (&it.type_, &it.status, &it.reason))
            .collect();
        let scaling = status
            .workers
            .as_ref()
            .map(|it| (it.desired, &it.scale_down));
        let problems: Vec<_> = status.problems.iter().map(|it| &it.reason).collect();
        let troubled = status
            .hubs
            .iter()
            .filter_map(|it| Some((&it.name, it.reason.as_ref()?)));
        let hubs = (
            status.hub_count,
            Vec::from_iter(troubled),
            &status.deleted_hubs,
        );
        (
            hubs,
            status.observed_generation,
            problems,
            skipped(status).is_some(),
            &status.losses,
            conditions,
            scaling,
            &status.last_loss,
            namespace::last_scale(status),
        )
    }
    urgent_fields(old) != urgent_fields(new)
}

pub(crate) fn events(old: &EventHubCaptureStatus, new: &EventHubCaptureStatus) -> Vec<Event> {
    let mut events = of_spec(old, new);
    events.extend(ready_event(&old.conditions, &new.conditions, CAPTURING));
    events.extend(problem_events(&old.problems, &new.problems));
    events.extend(of_capture(old, new));
    events.extend(selection::events(old, new));
    if let Some(Scale {
        from, to, reason, ..
    }) = last_scale(new).filter(|&it| Some(it) != last_scale(old))
    {
        let direction = if to > from { "ScaledUp" } else { "ScaledDown" };
        let note = format!("Workers go from {from} to {to}: {reason}.");
        events.push(event(EventType::Normal, "Scale", direction, &note));
    }
    events.extend(namespace::events(old, new));
    events
}

fn of_spec(old: &EventHubCaptureStatus, new: &EventHubCaptureStatus) -> Vec<Event> {
    let mut events = Vec::new();
    if let Some(SpecChange {
        generation, fields, ..
    }) = &new.last_change
        && new.last_change != old.last_change
    {
        let note = match fields.join(", ").as_str() {
            "" => format!("Generation {generation} changes the spec."),
            fields => format!("Generation {generation} changes {fields}."),
        };
        events.push(event(EventType::Normal, "Reconcile", "SpecChanged", &note));
    }
    if let (Some(old), Some(new)) = (&old.start, &new.start)
        && start::is_edit_ignored(old, new)
    {
        let note = "The edit of spec.start has no effect, since every partition has a checkpoint and goes on from it. \
                    To archive from another point, create a resource with another blobContainer.";
        events.push(event(EventType::Warning, "Reconcile", "StartIgnored", note));
    }
    events
}

fn of_capture(old: &EventHubCaptureStatus, new: &EventHubCaptureStatus) -> Vec<Event> {
    let mut events = Vec::new();
    let mut add =
        |type_, reason: &str, note: &str| events.push(event(type_, "Capture", reason, note));
    let is_new = |loss| !old.losses.iter().any(|it| losses::was_told_as(loss, it));
    for loss in new.losses.iter().filter(|it| is_new(it)) {
        let note = losses::message(std::slice::from_ref(loss));
        add(EventType::Warning, DATA_LOSS, &note);
    }
    let was_true = |kind: &str| find(&old.conditions, kind).is_some_and(|it| it.status == "True");
    for kind in [
        DATA_LOSS,
        RETENTION_AT_RISK,
        NOTIFICATION_FAILING,
        CLOCK_SKEWED,
    ] {
        match changed(&old.conditions, &new.conditions, kind) {
            Some(now) if now.status == "True" && kind != DATA_LOSS => {
                add(EventType::Warning, kind, &now.message);
            }
            Some(now) if now.status != "True" && was_true(kind) => {
                add(EventType::Normal, &now.reason, &now.message);
            }
            _ => {}
        }
    }
    if let (None, Some(note)) = (skipped(old), skipped(new)) {
        add(EventType::Normal, "EarlierEventsSkipped", &note);
    }
    events
}

fn skipped(status: &EventHubCaptureStatus) -> Option<String> {
    start::skipped(status.start.as_ref()?)
}

fn last_scale(status: &EventHubCaptureStatus) -> Option<&Scale> {
    status.workers.as_ref()?.last_scale.as_ref()
}
