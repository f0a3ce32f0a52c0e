//! The `EventHubTable` resource.

mod rules;
mod schema;
mod spec;
mod status;
#[cfg(test)]
mod tests;
mod validate;

pub use spec::*;
pub use status::*;
pub(crate) use validate::validate_table;
