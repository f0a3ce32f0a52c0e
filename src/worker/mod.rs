//! One shard of a resource's hubs: wires capture to Azure, and tells the outside how it goes.

mod beginning;
mod catch_up;
pub(crate) mod checks;
mod cleanup_policy;
mod clock;
mod destination;
mod discovery;
mod fault_log;
mod first_run;
mod http;
mod hub;
mod metrics;
mod observer;
mod partitions;
mod plan;
mod polls;
mod report;
mod settings;
mod shard;
mod sharing;
mod startup;
mod state;
pub(crate) mod table;
mod units;
mod webhook;
mod wiring;

pub(crate) use destination::{Destination, Stores};
pub(crate) use http::{capture_routes, serve, table_routes};
pub(crate) use plan::{DEFAULT_MEMORY_LIMIT, Plan};
pub(crate) use settings::capture_settings;
pub(crate) use startup::run;
pub(crate) use state::WorkerState;
