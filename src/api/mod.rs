//! The `EventHubCapture` and `EventHubTable` resources: their fields, defaults and validation.
//!
//! The comments on the fields are what `kubectl explain` shows.

mod common_rules;
mod field_checker;
mod field_rules;
mod notification;
mod openapi;
mod rules;
mod schema;
mod selection;
mod spec;
mod start;
mod status;
mod table;
#[cfg(test)]
mod tests;
mod throughput;
mod validate;
mod violation;
mod workers;

pub use notification::*;
pub(crate) use selection::{HUBS_HELD, HubSelection};
pub use spec::*;
pub use start::*;
pub use status::*;
pub use table::*;
pub use throughput::*;
pub use validate::validate;
pub use violation::{InvalidSpec, Violation};
pub use workers::*;
