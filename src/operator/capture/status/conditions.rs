//! The conditions that only a capture has.

use super::losses;
use crate::api::Loss;
use crate::operator::status::Conditions;
use crate::protocol::Problem;

pub(super) const DATA_LOSS: &str = "DataLoss";
pub(super) const RETENTION_AT_RISK: &str = "RetentionAtRisk";
pub(super) const NOTIFICATION_FAILING: &str = "NotificationFailing";
pub(super) const CLOCK_SKEWED: &str = "ClockSkewed";
pub(super) const LISTING_FAILING: &str = "HubListingFailing";
pub(super) const CAPTURED_BY_AZURE: &str = "CapturedByAzure";

pub(super) fn set_data_loss(conditions: &mut Conditions, known: &[Loss], unacknowledged: &[Loss]) {
    match unacknowledged.last() {
        Some(last) => conditions.set(
            DATA_LOSS,
            true,
            &last.cause,
            &losses::message(unacknowledged),
        ),
        None if known.is_empty() => {
            conditions.set(DATA_LOSS, false, "NoLoss", "No event is known to be lost.");
        }
        None => conditions.set(
            DATA_LOSS,
            false,
            "Acknowledged",
            "Every loss has been acknowledged.",
        ),
    }
}

pub(super) fn set_clock(conditions: &mut Conditions, problem: Option<&Problem>) {
    match problem {
        Some(problem) => conditions.set(CLOCK_SKEWED, true, &problem.reason, &problem.message),
        None => conditions.set(
            CLOCK_SKEWED,
            false,
            "NoSkew",
            "No worker reports that its clock differs from storage's.",
        ),
    }
}

pub(super) fn set_notification(conditions: &mut Conditions, problem: Option<&Problem>) {
    match problem {
        Some(problem) => conditions.set(
            NOTIFICATION_FAILING,
            true,
            &problem.reason,
            &problem.message,
        ),
        None => conditions.set(
            NOTIFICATION_FAILING,
            false,
            "Delivering",
            "No notification is failing.",
        ),
    }
}
