//! Keeps Ready through a short interruption of a kind that passes by itself.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;

use super::conditions::{READY, find};
use super::health::{Health, Phase, SUSPENDED};

/// How long Ready outlasts the work, when nothing is known to be broken.
const HANDOVER: SignedDuration = SignedDuration::from_secs(45);

pub(crate) struct ReadyGrace {
    at_work: Option<Timestamp>,
}

impl ReadyGrace {
    pub(crate) fn new(conditions: &[Condition], now: Timestamp) -> Self {
        let is_at_work =
            find(conditions, READY).is_some_and(|it| it.status == "True" && it.reason != SUSPENDED);
        Self {
            at_work: is_at_work.then_some(now),
        }
    }

    pub(crate) fn apply(
        &mut self,
        health: Health,
        handing_over: fn() -> Health,
        now: Timestamp,
    ) -> Health {
        let is_recent = |at| now.duration_since(at) < HANDOVER;
        if health.phase == Phase::Interrupted && self.at_work.is_some_and(is_recent) {
            return handing_over();
        }
        self.at_work = health.is_at_work().then_some(now);
        health
    }
}
