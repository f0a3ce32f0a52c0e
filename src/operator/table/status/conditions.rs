//! The conditions that only a table has. None of them affects Ready.

use super::facts::Facts;
use crate::api::{EventHubTableStatus, TableGap};
use crate::operator::status::Conditions;

pub(super) const ARCHIVE_GAP: &str = "ArchiveGap";
pub(super) const ROWS_RESCUED: &str = "RowsRescued";
pub(super) const UPKEEP_FAILING: &str = "UpkeepFailing";

pub(super) const FIELDS_RESCUED: &str = "FieldsRescued";

/// So that the remedy fits in a message, whatever the hubs' names.
const ROOM_FOR_RANGES: usize = 450;
const NAMED_FIELDS: usize = 3;

pub(super) fn set_gap(conditions: &mut Conditions, facts: &Facts, status: &EventHubTableStatus) {
    let is_compacted = facts
        .plan
        .archive
        .as_ref()
        .is_some_and(|it| it.is_compacted());
    match status.missing_events {
        None => conditions.remove(ARCHIVE_GAP),
        Some(_) if is_compacted => {
            let message = "The hubs are compacted, so gaps in sequence numbers are expected.";
            conditions.set(ARCHIVE_GAP, false, "NoGap", message);
        }
        Some(0) => {
            let message = "The archive lacked no event that the table has passed.";
            conditions.set(ARCHIVE_GAP, false, "NoGap", message);
        }
        Some(missing) => {
            let message = format!(
                "The archive lacked {}, and the table went on without them{}. If the hub is compacted, set spec.archive.compacted to true. \
                 Files that are restored now lie behind the table's place: to load them, rebuild it with a new EventHubTable that has another table.path.",
                counted(missing, "event"),
                ranges(&status.gaps),
            );
            conditions.set(ARCHIVE_GAP, true, "EventsMissing", &message);
        }
    }
}

fn ranges(gaps: &[TableGap]) -> String {
    let mut text = String::new();
    for (index, gap) in gaps.iter().enumerate() {
        let TableGap {
            hub,
            partition,
            first_sequence: first,
            last_sequence: last,
        } = gap;
        let range = format!("{first} to {last} of {hub}/{partition}");
        if text.len() + range.len() > ROOM_FOR_RANGES {
            return format!("{text}, and more in status.gaps");
        }
        text += if index == 0 { ": most lately " } else { ", " };
        text += &range;
    }
    text
}

pub(super) fn set_rescued(
    conditions: &mut Conditions,
    facts: &Facts,
    status: &EventHubTableStatus,
) {
    let cause = facts
        .fleet
        .live_reports()
        .find_map(|it| it.unparsed_cause.as_deref());
    let fields = &status.rescued_fields;
    // Without the table's counts, what the workers have seen themselves still stands.
    let has_unparsed = status
        .unparsed_rows
        .map_or(cause.is_some(), |rows| rows > 0);
    let has_rescued = status
        .rescued_rows
        .map_or(!fields.is_empty(), |rows| rows > 0);
    let rows = |count: Option<i64>| count.map_or("some rows".into(), |it| counted(it, "row"));

    let mut sentences = Vec::new();
    if has_unparsed {
        let cause = cause.map_or(String::new(), |it| format!(" (mostly: {it})"));
        sentences.push(format!(
            "The body of {} could not be parsed{cause}, and is in eh_body, with the cause in eh_error. Check the senders, and spec.body.",
            rows(status.unparsed_rows)
        ));
    }
    if has_rescued {
        let rows = rows(status.rescued_rows);
        sentences.push(format!(
            "In {rows}, eh_rescued holds values that no column took."
        ));
        sentences.extend(
            fields
                .iter()
                .take(NAMED_FIELDS)
                .map(|it| format!("Field {}: {}.", it.name, it.remedy.trim_end_matches('.'))),
        );
    }
    let message = &sentences.join(" ");
    if has_unparsed {
        conditions.set(ROWS_RESCUED, true, "BodiesUnparsed", message);
    } else if has_rescued {
        conditions.set(ROWS_RESCUED, true, FIELDS_RESCUED, message);
    } else if status.rescued_rows.and(status.unparsed_rows).is_some() {
        let message = "No row has anything in eh_rescued or eh_error.";
        conditions.set(ROWS_RESCUED, false, "NothingRescued", message);
    } else {
        conditions.remove(ROWS_RESCUED);
    }
}

pub(super) fn set_upkeep(conditions: &mut Conditions, facts: &Facts) {
    match facts
        .fleet
        .live_reports()
        .find_map(|it| it.upkeep_problem.as_ref())
    {
        Some(problem) => conditions.set(UPKEEP_FAILING, true, &problem.reason, &problem.message),
        None => conditions.remove(UPKEEP_FAILING),
    }
}

fn counted(count: i64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
