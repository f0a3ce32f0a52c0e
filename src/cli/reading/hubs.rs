//! Which of a resource's hubs are read.

use anyhow::{Context, bail, ensure};

use crate::api::HubSelection;
use crate::storage::with_retries;
use crate::worker::Stores;

/// More than this are counted, not listed.
const MOST_LISTED: usize = 30;

/// Those that are `wanted`, or else all; at least one, each spelt as its files' names are. Patterns are matched
/// against the hubs that have checkpoints: Azure forgets a deleted hub, whose archive stays.
pub(super) async fn find(
    selection: &HubSelection,
    wanted: &[String],
    stores: &Stores,
) -> anyhow::Result<Vec<String>> {
    if !wanted.is_empty() {
        return among(selection, wanted);
    }
    let mut archived = Vec::new();
    if selection.has_patterns() {
        let listed = with_retries(|| stores.hubs_with_checkpoints()).await;
        archived = listed.context(
            "the checkpoints tell which hubs the patterns stand for, and can't be listed. Name a hub with --hub, \
             or mend this",
        )?;
    }
    let hubs = selection.resolve(archived.iter().map(String::as_str));
    ensure!(
        !hubs.is_empty(),
        "no hub that the resource selects has a checkpoint. Check spec.source.eventHubs and spec.checkpoint, or \
         name a hub with --hub"
    );
    Ok(hubs)
}

fn among(selection: &HubSelection, wanted: &[String]) -> anyhow::Result<Vec<String>> {
    if let Some(stranger) = wanted.iter().find(|it| !selection.selects(it)) {
        let exclusions = match &selection.exclude[..] {
            [] => String::new(),
            excluded => format!(", except {}", listed(excluded)),
        };
        bail!(
            "the resource does not select event hub {stranger}. Give --hub one of {}{exclusions}; or, for a hub \
             that it once had, give -f a manifest that names it",
            listed(&selection.include)
        );
    }
    let lower = Vec::from_iter(wanted.iter().map(|it| it.to_lowercase()));
    let mut hubs = selection.resolve(lower.iter().map(String::as_str));
    hubs.retain(|hub| lower.contains(&hub.to_lowercase()));
    Ok(hubs)
}

pub(in crate::cli) fn listed(names: &[String]) -> String {
    let (shown, rest) = names.split_at(names.len().min(MOST_LISTED));
    match rest.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// It becomes part of a blob's name, of a URL and of a token.
pub(in crate::cli) fn hub_name(text: &str) -> Result<String, &'static str> {
    let is_allowed =
        |character: char| character.is_ascii_alphanumeric() || "._-~".contains(character);
    let is_valid = text.starts_with(char::is_alphanumeric) && text.chars().all(is_allowed);
    let remedy = "a hub's name has only letters, digits, dots, hyphens, underscores and tildes";
    is_valid.then(|| text.into()).ok_or(remedy)
}
