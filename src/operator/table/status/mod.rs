//! Works out a table's status. Everything here is pure.

mod completeness;
mod conditions;
mod facts;
mod figures;
mod health;
mod transitions;

use jiff::Timestamp;

pub(super) use facts::Facts;
pub(super) use transitions::{events, is_urgent};

use super::plan::Action;
use crate::api::{EventHubTableStatus, TableWorkersStatus};
use crate::operator::status::{Conditions, ReadyGrace, listed_problems};
use completeness::Completeness;

/// What status depends on besides the present moment. A new leader starts it afresh, which at
/// worst lengthens a wait.
pub(super) struct StatusHistory {
    grace: ReadyGrace,
    completeness: Completeness,
}

impl StatusHistory {
    pub(super) fn new(status: &EventHubTableStatus, now: Timestamp) -> Self {
        Self {
            grace: ReadyGrace::new(&status.conditions, now),
            completeness: Completeness::default(),
        }
    }
}

pub(super) fn next(
    facts: &Facts,
    previous: &EventHubTableStatus,
    history: &mut StatusHistory,
) -> EventHubTableStatus {
    let (generation, now) = (facts.fleet.snapshot.resource.generation, facts.fleet.now);
    let mut status = if figures::is_another_table(facts, previous) {
        EventHubTableStatus::default()
    } else {
        previous.clone()
    };
    figures::update(facts, &mut status);
    history.completeness.update(facts, &mut status);

    let health = history
        .grace
        .apply(health::assess(facts), health::handing_over, now);
    let mut conditions = Conditions::new(&previous.conditions, generation, now);
    conditions.set_health(&health, health::LOADING);
    conditions::set_gap(&mut conditions, facts, &status);
    conditions::set_rescued(&mut conditions, facts, &status);
    conditions::set_upkeep(&mut conditions, facts);

    let is_planned = !matches!(facts.plan.action, Action::Hold(_));
    EventHubTableStatus {
        observed_generation: generation,
        conditions: conditions.into_vec(),
        problems: listed_problems(&health),
        workers: is_planned.then(|| TableWorkersStatus {
            desired: facts.fleet.children.shards.len() as i32,
            ready: health::ready_workers(facts),
        }),
        ..status
    }
}
