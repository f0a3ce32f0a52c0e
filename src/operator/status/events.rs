//! The Events that every kind has.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::runtime::events::{Event, EventType};

use super::conditions::{READY, find, shortened};
use super::health::{STARTING, SUSPENDED, SUSPENDING};
use crate::api::ProblemStatus;

pub(crate) fn event(type_: EventType, action: &str, reason: &str, note: &str) -> Event {
    Event {
        type_,
        action: action.into(),
        reason: reason.into(),
        note: Some(shortened(note).into()),
        secondary: None,
    }
}

/// The new condition, if its status or reason differs.
pub(crate) fn changed<'a>(
    old: &[Condition],
    new: &'a [Condition],
    kind: &str,
) -> Option<&'a Condition> {
    let was = find(old, kind).map(|it| (&it.status, &it.reason));
    find(new, kind).filter(|now| was != Some((&now.status, &now.reason)))
}

pub(crate) fn ready_event(
    old: &[Condition],
    new: &[Condition],
    working_reason: &str,
) -> Option<Event> {
    let ready = changed(old, new, READY)?;
    let routine = [working_reason, STARTING, SUSPENDING, SUSPENDED];
    let type_ = if routine.contains(&ready.reason.as_str()) {
        EventType::Normal
    } else {
        EventType::Warning
    };
    Some(event(type_, "Reconcile", &ready.reason, &ready.message))
}

/// For each new problem but the first, which is Ready's.
pub(crate) fn problem_events(old: &[ProblemStatus], new: &[ProblemStatus]) -> Vec<Event> {
    let is_new = |problem: &&ProblemStatus| old.iter().all(|it| it.reason != problem.reason);
    let further = new.iter().skip(1).filter(is_new);
    further
        .map(|it| event(EventType::Warning, "Reconcile", &it.reason, &it.message))
        .collect()
}
