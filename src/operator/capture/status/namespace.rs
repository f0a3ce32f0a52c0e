//! The namespace's units, as shard 0 reports them.

use kube::runtime::events::{Event, EventType};

use super::facts::Facts;
use crate::api::{DRY_RUN, EventHubCaptureStatus, Scale, ThroughputStatus};
use crate::operator::status::{Conditions, find};
use crate::protocol::NamespaceReport;

const RESOURCE_MANAGER_READY: &str = "ResourceManagerReady";

/// Adds to the ingress that `status` has. The last report stands through a handover.
pub(super) fn add(
    facts: &Facts,
    previous: &EventHubCaptureStatus,
    in_handover: bool,
    status: &mut EventHubCaptureStatus,
    conditions: &mut Conditions,
) {
    let is_wanted = facts.spec.namespace_resource_id().is_some();
    let previous = previous
        .throughput
        .clone()
        .filter(|_| is_wanted)
        .unwrap_or_default();
    let namespace = match latest_report(facts).filter(|_| is_wanted) {
        Some(report) => {
            match &report.problem {
                Some(problem) => conditions.set(
                    RESOURCE_MANAGER_READY,
                    false,
                    &problem.reason,
                    &problem.message,
                ),
                None => conditions.set(
                    RESOURCE_MANAGER_READY,
                    true,
                    "Reporting",
                    "The namespace's units are known.",
                ),
            }
            figures(report, previous.last_scale)
        }
        None if is_wanted && in_handover => previous,
        None => {
            conditions.remove(RESOURCE_MANAGER_READY);
            ThroughputStatus {
                last_scale: previous.last_scale,
                ..Default::default()
            }
        }
    };
    let ingress = status.throughput.take().unwrap_or_default();
    let joined = ThroughputStatus {
        required_units: ingress.required_units,
        ingress_bytes_per_second: ingress.ingress_bytes_per_second,
        ingress_events_per_second: ingress.ingress_events_per_second,
        ..namespace
    };
    status.throughput = Some(joined).filter(|it| *it != ThroughputStatus::default());
}

fn latest_report<'a>(facts: &'a Facts) -> Option<&'a NamespaceReport> {
    let pods = facts.snapshot.pods.iter().filter(|pod| pod.is_live());
    let reports = pods.filter_map(|pod| {
        let result = facts
            .fleet()
            .poll_result(pod)
            .filter(|result| result.failures == 0)?;
        Some((pod.created, result.report.as_ref()?.namespace.as_ref()?))
    });
    reports
        .max_by_key(|(created, _)| *created)
        .map(|(_, report)| report)
}

fn figures(report: &NamespaceReport, known_scale: Option<Scale>) -> ThroughputStatus {
    ThroughputStatus {
        tier: report.tier.clone(),
        provisioned_units: report.provisioned_units,
        auto_inflate: report.auto_inflate,
        maximum_units: report.maximum_units,
        namespace_utilization_percent: report.utilization_percent,
        auto_deflate: report.auto_deflate.clone(),
        // A new worker remembers none.
        last_scale: report
            .last_scale
            .clone()
            .into_iter()
            .chain(known_scale)
            .max_by_key(|it| it.time),
        ..Default::default()
    }
}

pub(super) fn events(old: &EventHubCaptureStatus, new: &EventHubCaptureStatus) -> Vec<Event> {
    let event = |type_, reason: &str, note| Event {
        type_,
        action: "ManageUnits".into(),
        reason: reason.into(),
        note: Some(note),
        secondary: None,
    };
    let mut events = Vec::new();
    let was = find(&old.conditions, RESOURCE_MANAGER_READY);
    match find(&new.conditions, RESOURCE_MANAGER_READY) {
        Some(now) if was.is_some_and(|was| was.reason == now.reason) => {}
        Some(now) if now.status == "False" => {
            events.push(event(EventType::Warning, &now.reason, now.message.clone()))
        }
        Some(now) if was.is_some() => {
            events.push(event(EventType::Normal, &now.reason, now.message.clone()))
        }
        _ => {}
    }
    if let Some(Scale {
        from, to, reason, ..
    }) = last_scale(new).filter(|&it| Some(it) != last_scale(old))
    {
        let direction = if to > from {
            "UnitsRaised"
        } else {
            "UnitsLowered"
        };
        let note = format!("The namespace's units went from {from} to {to}: {reason}.");
        events.push(event(EventType::Normal, direction, note));
    }
    if let Some((_, message)) =
        dry_run(new).filter(|(units, _)| dry_run(old).is_none_or(|(was, _)| was != *units))
    {
        events.push(event(
            EventType::Normal,
            DRY_RUN,
            format!("Without dryRun, {message}."),
        ));
    }
    events
}

pub(super) fn last_scale(status: &EventHubCaptureStatus) -> Option<&Scale> {
    status.throughput.as_ref()?.last_scale.as_ref()
}

fn dry_run(status: &EventHubCaptureStatus) -> Option<(i32, &str)> {
    let state = status.throughput.as_ref()?.auto_deflate.as_ref()?;
    (state.reason == DRY_RUN).then_some((state.target_units?, &state.message))
}
