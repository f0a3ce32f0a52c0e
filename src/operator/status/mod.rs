//! The parts of a status that are the same for every kind. Everything here is pure.

mod conditions;
mod events;
mod fleet;
mod grace;
mod health;
mod numbers;

pub(super) use conditions::{Conditions, find, listed_problems};
pub(super) use events::{changed, event, problem_events, ready_event};
pub(super) use fleet::Fleet;
pub(super) use grace::ReadyGrace;
pub(super) use health::{HANDING_OVER, Health, Phase, STARTING, SUSPENDED, SUSPENDING};
pub(super) use numbers::{signed, whole_seconds};
