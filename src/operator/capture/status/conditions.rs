//! The conditions, as kstatus and `kubectl wait` read them.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};

use super::health::{CAPTURING, HANDING_OVER, Health, Phase};
use crate::api::Loss;
use crate::protocol::Problem;

pub(super) const READY: &str = "Ready";
pub(super) const RECONCILING: &str = "Reconciling";
pub(super) const STALLED: &str = "Stalled";
pub(super) const DATA_LOSS: &str = "DataLoss";
pub(super) const RETENTION_AT_RISK: &str = "RetentionAtRisk";
pub(super) const NOTIFICATION_FAILING: &str = "NotificationFailing";

/// The limit on an Event's note, which repeats the message.
const MAX_MESSAGE_BYTES: usize = 1024;

pub(super) fn find<'a>(conditions: &'a [Condition], kind: &str) -> Option<&'a Condition> {
    conditions.iter().find(|condition| condition.type_ == kind)
}

pub(super) struct Conditions {
    list: Vec<Condition>,
    generation: i64,
    now: Timestamp,
}

impl Conditions {
    pub(super) fn new(previous: &[Condition], generation: i64, now: Timestamp) -> Self {
        Self {
            list: previous.to_vec(),
            generation,
            now,
        }
    }

    pub(super) fn into_vec(self) -> Vec<Condition> {
        self.list
    }

    /// Sets Ready, Reconciling and Stalled.
    pub(super) fn set_health(&mut self, health: &Health) {
        let Health {
            phase,
            reason,
            message,
        } = health;
        let ready_reason = if reason == HANDING_OVER {
            CAPTURING
        } else {
            reason
        };
        self.set(READY, health.is_ready(), ready_reason, message);
        let reconciling = !matches!(phase, Phase::Settled | Phase::Stalled);
        for (kind, holds) in [
            (RECONCILING, reconciling),
            (STALLED, *phase == Phase::Stalled),
        ] {
            if holds {
                self.set(kind, true, reason, message);
            } else {
                self.set(kind, false, ready_reason, "");
            }
        }
    }

    pub(super) fn set_data_loss(&mut self, last: Option<&Loss>, acknowledged: Option<Timestamp>) {
        let Some(loss) = last else {
            return self.set(DATA_LOSS, false, "NoLoss", "No event is known to be lost.");
        };
        // Whole seconds, as people type them.
        if acknowledged.is_some_and(|time| time.as_second() >= loss.detected_time.as_second()) {
            return self.set(
                DATA_LOSS,
                false,
                "Acknowledged",
                "Every loss has been acknowledged.",
            );
        }
        let Loss {
            partition,
            first_sequence,
            cause,
            detected_time,
            ..
        } = loss;
        let range = match loss.last_sequence {
            Some(last) => format!("{first_sequence} to {last}"),
            None => format!("{first_sequence} onwards"),
        };
        let message = format!(
            "Partition {partition} lost sequence numbers {range} ({cause}); the checkpoints list any earlier losses. \
             Capture goes on. To clear this, set spec.acknowledgeDataLossTime to {detected_time}."
        );
        self.set(DATA_LOSS, true, cause, &message);
    }

    /// Events enqueued from `unsafe_since` on may exist only in the hub.
    pub(super) fn set_retention(&mut self, unsafe_since: Option<Timestamp>, retention_hours: i32) {
        let half = SignedDuration::from_mins(i64::from(retention_hours) * 30);
        match unsafe_since.filter(|&since| self.now.duration_since(since) > half) {
            Some(since) => {
                let message = format!(
                    "Events since {since} are not all archived, and the hub keeps them for {retention_hours} h. \
                     Mend what Ready reports, resume, or add workers; or raise the hub's retention and spec.source.retentionTimeInHours."
                );
                self.set(RETENTION_AT_RISK, true, "ArchiveBehind", &message);
            }
            None => self.set(
                RETENTION_AT_RISK,
                false,
                "WithinRetention",
                "The archive is less than half the hub's retention behind.",
            ),
        }
    }

    pub(super) fn set_notification(&mut self, problem: Option<&Problem>) {
        match problem {
            Some(problem) => self.set(
                NOTIFICATION_FAILING,
                true,
                &problem.reason,
                &problem.message,
            ),
            None => self.set(
                NOTIFICATION_FAILING,
                false,
                "Delivering",
                "No notification is failing.",
            ),
        }
    }

    /// For a condition that belongs to a feature that is not in use.
    pub(super) fn remove(&mut self, kind: &str) {
        self.list.retain(|it| it.type_ != kind);
    }

    pub(super) fn set(&mut self, kind: &str, holds: bool, reason: &str, message: &str) {
        let status = if holds { "True" } else { "False" };
        let unchanged = find(&self.list, kind).filter(|it| it.status == status);
        let condition = Condition {
            type_: kind.into(),
            status: status.into(),
            reason: reason.into(),
            message: message[..message.floor_char_boundary(MAX_MESSAGE_BYTES)].into(),
            observed_generation: Some(self.generation),
            last_transition_time: unchanged
                .map_or(Time(self.now), |it| it.last_transition_time.clone()),
        };
        match self.list.iter_mut().find(|it| it.type_ == kind) {
            Some(existing) => *existing = condition,
            None => self.list.push(condition),
        }
    }
}
