//! The conditions, as kstatus and `kubectl wait` read them.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};

use super::health::{HANDING_OVER, Health, Phase};
use crate::api::ProblemStatus;

pub(crate) const READY: &str = "Ready";
pub(crate) const RECONCILING: &str = "Reconciling";
pub(crate) const STALLED: &str = "Stalled";

const LISTED_PROBLEMS: usize = 16;
/// The limit on an Event's note, which repeats the message.
const MAX_MESSAGE_BYTES: usize = 1024;

pub(crate) fn find<'a>(conditions: &'a [Condition], kind: &str) -> Option<&'a Condition> {
    conditions.iter().find(|condition| condition.type_ == kind)
}

pub(crate) fn shortened(message: &str) -> &str {
    &message[..message.floor_char_boundary(MAX_MESSAGE_BYTES)]
}

pub(crate) fn listed_problems(health: &Health) -> Vec<ProblemStatus> {
    let listed = health.problems.iter().take(LISTED_PROBLEMS);
    listed
        .map(|it| ProblemStatus {
            reason: it.reason.clone(),
            message: shortened(&it.message).into(),
        })
        .collect()
}

/// The first problem's message gives way, so that the others' reasons always fit.
fn summary(health: &Health) -> String {
    let others = health.problems.iter().take(LISTED_PROBLEMS).skip(1);
    let others: Vec<_> = others.map(|it| it.reason.as_str()).collect();
    if others.is_empty() {
        return health.message.clone();
    }
    let also = format!(". Also {}: see status.problems.", others.join(", "));
    let room = MAX_MESSAGE_BYTES.saturating_sub(also.len());
    let first = &health.message[..health.message.floor_char_boundary(room)];
    format!("{}{also}", first.trim_end_matches('.'))
}

pub(crate) struct Conditions {
    list: Vec<Condition>,
    generation: i64,
    now: Timestamp,
}

impl Conditions {
    pub(crate) fn new(previous: &[Condition], generation: i64, now: Timestamp) -> Self {
        Self {
            list: previous.to_vec(),
            generation,
            now,
        }
    }

    pub(crate) fn into_vec(self) -> Vec<Condition> {
        self.list
    }

    /// Sets Ready, Reconciling and Stalled. Through a handover, Ready keeps `working_reason`.
    pub(crate) fn set_health(&mut self, health: &Health, working_reason: &str) {
        let Health { phase, reason, .. } = health;
        let message = &summary(health);
        let ready_reason = if reason == HANDING_OVER {
            working_reason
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

    /// For a condition of a feature that is not in use, or of which nothing is known.
    pub(crate) fn remove(&mut self, kind: &str) {
        self.list.retain(|it| it.type_ != kind);
    }

    pub(crate) fn set(&mut self, kind: &str, holds: bool, reason: &str, message: &str) {
        let status = if holds { "True" } else { "False" };
        let unchanged = find(&self.list, kind).filter(|it| it.status == status);
        let condition = Condition {
            type_: kind.into(),
            status: status.into(),
            reason: reason.into(),
            message: shortened(message).into(),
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
