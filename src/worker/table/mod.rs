//! One shard of a table: wires its writer to storage, and tells the outside how it goes.

mod check;
mod checkpoints;
mod metrics;
mod plan;
mod report;
mod rounds;
mod wiring;

pub(crate) use check::check;
pub(crate) use plan::{TablePlan, TableSecrets, TableStorage};
pub(crate) use report::TableState;
pub(crate) use rounds::run;
