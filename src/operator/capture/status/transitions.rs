//! What changed between one status and the next: whether it is urgent, and its Events.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::runtime::events::{Event, EventType};

use super::conditions::{DATA_LOSS, NOTIFICATION_FAILING, READY, RETENTION_AT_RISK, find};
use super::health::{CAPTURING, STARTING, SUSPENDED, SUSPENDING};
use super::namespace;
use crate::api::{EventHubCaptureStatus, Scale};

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
        (
            status.observed_generation,
            conditions,
            scaling,
            &status.last_loss,
            namespace::last_scale(status),
        )
    }
    urgent_fields(old) != urgent_fields(new)
}

pub(crate) fn events(old: &EventHubCaptureStatus, new: &EventHubCaptureStatus) -> Vec<Event> {
    let changed = |kind: &str| {
        let same = |now: &Condition| {
            find(&old.conditions, kind)
                .is_some_and(|was| (&was.status, &was.reason) == (&now.status, &now.reason))
        };
        find(&new.conditions, kind).filter(|now| !same(now))
    };
    let was_true = |kind: &str| find(&old.conditions, kind).is_some_and(|it| it.status == "True");
    let mut events = Vec::new();
    let mut add = |type_, action: &str, reason: &str, note: &str| {
        events.push(Event {
            type_,
            action: action.into(),
            reason: reason.into(),
            note: Some(note.into()),
            secondary: None,
        });
    };

    if let Some(ready) = changed(READY) {
        let routine = [CAPTURING, STARTING, SUSPENDING, SUSPENDED].contains(&ready.reason.as_str());
        add(
            if routine {
                EventType::Normal
            } else {
                EventType::Warning
            },
            "Reconcile",
            &ready.reason,
            &ready.message,
        );
    }
    for kind in [DATA_LOSS, RETENTION_AT_RISK, NOTIFICATION_FAILING] {
        let further_loss = find(&new.conditions, kind)
            .filter(|_| kind == DATA_LOSS && new.last_loss != old.last_loss);
        match changed(kind).or(further_loss) {
            Some(now) if now.status == "True" => {
                add(EventType::Warning, "Capture", kind, &now.message)
            }
            Some(now) if was_true(kind) => {
                add(EventType::Normal, "Capture", &now.reason, &now.message)
            }
            _ => {}
        }
    }
    if let Some(Scale {
        from, to, reason, ..
    }) = last_scale(new).filter(|&it| Some(it) != last_scale(old))
    {
        let direction = if to > from { "ScaledUp" } else { "ScaledDown" };
        add(
            EventType::Normal,
            "Scale",
            direction,
            &format!("Workers go from {from} to {to}: {reason}."),
        );
    }
    events.extend(namespace::events(old, new));
    events
}

fn last_scale(status: &EventHubCaptureStatus) -> Option<&Scale> {
    status.workers.as_ref()?.last_scale.as_ref()
}
