//! What changed between one status of a table and the next: whether it is urgent, and its Events.

use kube::runtime::events::{Event, EventType};

use super::conditions::{ARCHIVE_GAP, FIELDS_RESCUED, ROWS_RESCUED, UPKEEP_FAILING};
use super::health::LOADING;
use crate::api::EventHubTableStatus;
use crate::operator::status::{changed, event, find, problem_events, ready_event};

/// Whether `new` should be written at once. Figures and wording can wait, but not a claim that is
/// taken back.
pub(crate) fn is_urgent(old: &EventHubTableStatus, new: &EventHubTableStatus) -> bool {
    fn urgent_fields(status: &EventHubTableStatus) -> impl PartialEq {
        let conditions = status.conditions.iter();
        (
            status.observed_generation,
            Vec::from_iter(conditions.map(|it| (&it.type_, &it.status, &it.reason))),
            Vec::from_iter(status.problems.iter().map(|it| &it.reason)),
            status.missing_events,
        )
    }
    urgent_fields(old) != urgent_fields(new)
        || new.complete_through_time < old.complete_through_time
}

pub(crate) fn events(old: &EventHubTableStatus, new: &EventHubTableStatus) -> Vec<Event> {
    let mut events = Vec::from_iter(ready_event(&old.conditions, &new.conditions, LOADING));
    events.extend(problem_events(&old.problems, &new.problems));

    let turned = |kind| changed(&old.conditions, &new.conditions, kind);
    let has_grown = new.missing_events > old.missing_events;
    let gap = turned(ARCHIVE_GAP).or(find(&new.conditions, ARCHIVE_GAP).filter(|_| has_grown));
    let told = [gap, turned(ROWS_RESCUED), turned(UPKEEP_FAILING)]
        .into_iter()
        .flatten();
    for condition in told.filter(|it| it.status == "True") {
        // Rescuing a field is often just what the spec asks for.
        let type_ = match condition.reason.as_str() {
            FIELDS_RESCUED => EventType::Normal,
            _ => EventType::Warning,
        };
        events.push(event(type_, "Load", &condition.type_, &condition.message));
    }
    events
}
