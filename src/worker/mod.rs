//! One shard of one hub: wires capture to Azure, and tells the outside how it goes.

mod board;
mod catch_up;
mod http;
mod journal;
mod metrics;
#[cfg(test)]
mod metrics_tests;
mod plan;
mod shard;
mod units;
mod webhook;

pub(crate) use board::Board;
pub(crate) use http::serve;
pub(crate) use plan::{DEFAULT_MEMORY_LIMIT, Destination, Plan};
pub(crate) use shard::run;
