//! Tries what a capture will need, before it is needed: for `check`, and at a worker's start.

mod command;
mod each_hub;
mod finding;
mod hub;
mod memory;
mod notification;
mod patience;
mod resource_manager;
mod round_trip;
mod start;
mod storage;

pub(crate) use command::{MissingSecrets, everything};
pub(super) use finding::tidy;
pub(crate) use finding::{Finding, Outcome, Subject};
pub(super) use memory::outgrown;
pub(super) use patience::Patience;
pub(super) use start::{StartChecks, reach_endpoint};
