//! Reads the YAML that a user would apply: EventHubCaptures, EventHubTables and their Secrets.

mod args;
mod capture;
mod cluster;
mod documents;
mod resources;
mod secrets;
mod strict;
mod table;
mod wanted;

pub(super) use args::Args;
pub(super) use capture::Manifest;
pub(super) use resources::{Named, Resource, parse_each};
pub(super) use table::TableManifest;
