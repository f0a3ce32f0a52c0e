//! All of a file's resources, of either kind.

use serde_json::Value;

use super::capture::{Manifest, wrong_count};
use super::documents::Documents;
use super::table::TableManifest;
use crate::azure::Secret;
use crate::fault::Fault;

pub(in crate::cli) enum Resource {
    Capture(Box<Manifest>),
    Table(Box<TableManifest>),
}

/// One of a file's resources, or what is wrong with it.
pub(in crate::cli) struct Named {
    pub name: String,
    pub resource: Result<Resource, Fault>,
}

/// A mistake in one resource hides no other. Tables are named as kubectl would.
pub(in crate::cli) fn parse_each(text: &str) -> Result<Vec<Named>, Fault> {
    let file = Documents::parse(text)?;
    if file.captures.is_empty() && file.tables.is_empty() {
        return Err(wrong_count(0, "one or more, or an EventHubTable"));
    }
    let name =
        |it: &Value| Secret::name_to_show(it["metadata"]["name"].as_str().unwrap_or_default());
    let captures = file.captures.iter().map(|it| Named {
        name: name(it),
        resource: Manifest::of(it, &file).map(|it| Resource::Capture(it.into())),
    });
    let tables = file.tables.iter().map(|it| Named {
        name: format!("eht/{}", name(it)),
        resource: TableManifest::of(it, &file).map(|it| Resource::Table(it.into())),
    });
    Ok(captures.chain(tables).collect())
}
