//! Whether some hub is about to drop events that are not archived.

use jiff::Timestamp;

use super::conditions::RETENTION_AT_RISK;
use super::facts::Facts;
use super::names;
use crate::api::EventHubCaptureStatus;
use crate::operator::status::Conditions;

/// Events enqueued from `since` on may exist only in the hub.
struct Exposure<'a> {
    /// Absent while no hub is known.
    hub: Option<&'a str>,
    since: Timestamp,
    /// What Azure says.
    hours: Option<i32>,
}

pub(super) fn set(facts: &Facts, status: &EventHubCaptureStatus, conditions: &mut Conditions) {
    let typed_hours = facts.spec.source.retention_time_in_hours;
    let seconds_left = |it: &Exposure| {
        let hours = i64::from(it.hours.unwrap_or(typed_hours));
        let age = facts.now.duration_since(it.since).as_secs();
        (age > hours * 1800).then_some(hours * 3600 - age)
    };
    let mut at_risk = exposures(facts, status);
    at_risk.retain(|it| seconds_left(it).is_some());
    at_risk.sort_by_key(seconds_left);
    let Some((worst, others)) = at_risk.split_first() else {
        let message = "The archive is not known to be behind by over half of any hub's retention.";
        return conditions.set(RETENTION_AT_RISK, false, "WithinRetention", message);
    };
    let hub = worst.hub.map_or("each hub".into(), |it| names::hubs(&[it]));
    let (says, hours, and_field) = match worst.hours {
        Some(hours) => ("Azure says that", hours, ""),
        None => (
            "by the spec",
            typed_hours,
            " and spec.source.retentionTimeInHours",
        ),
    };
    let mut message = format!(
        "Events since {} are not known to be archived, and {says} {hub} keeps them for {hours} h. \
         Mend what Ready reports, resume, or add workers; or raise the hub's retention{and_field}.",
        worst.since
    );
    if !others.is_empty() {
        let others = Vec::from_iter(others.iter().filter_map(|it| it.hub));
        message += &format!(" Also at risk: {}.", names::hubs(&others));
    }
    conditions.set(RETENTION_AT_RISK, true, "ArchiveBehind", &message);
}

fn exposures<'a>(facts: &'a Facts, status: &EventHubCaptureStatus) -> Vec<Exposure<'a>> {
    let known = facts.progress.ours().map(|it| &it.known);
    let mut exposures = Vec::from_iter(known.filter_map(|it| {
        Some(Exposure {
            hub: Some(&it.name),
            since: it.complete_through.or(it.waiting_since)?,
            hours: it.retention_hours,
        })
    }));
    if status.hub_count.is_none() && exposures.is_empty() {
        exposures.push(Exposure {
            hub: None,
            since: facts.snapshot.resource.created,
            hours: None,
        });
    }
    exposures
}
