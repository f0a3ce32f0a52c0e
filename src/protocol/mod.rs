//! What the operator and its workers exchange.
//!
//! During an upgrade the two run different versions, so every type here ignores unknown fields,
//! and a field added later needs a default.

mod config;
mod report;
mod table;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use config::*;
pub(crate) use report::*;
pub(crate) use table::*;
