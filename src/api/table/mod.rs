//! The `EventHubTable` resource.

mod spec;
mod status;
mod validate;

pub use spec::*;
pub use status::*;
pub(crate) use validate::validate_table;
