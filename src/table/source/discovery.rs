//! Finds which hubs and partitions an archive has, by the names of its folders and files.

use std::collections::BTreeSet;

use futures::TryStreamExt;
use jiff::{SignedDuration, Timestamp};
use regex_lite::Regex;

use crate::archive::Encoding;
use crate::fault::Fault;
use crate::storage::{ArchiveReader, Depth, pages};
use crate::table::context::Source;
use crate::table::rows::PartitionId;

const HUB: &str = "{EventHub}";
const PARTITION: &str = "{PartitionId}";
const DATE_TOKENS: [(&str, &str); 3] = [("{Year}", "%Y"), ("{Month}", "%m"), ("{Day}", "%d")];

/// A name format with the namespace put in, and a hub or none.
struct Template(String);

impl Template {
    fn new(format: &str, namespace: &str) -> Self {
        Self(format.replace('\\', "/").replace("{Namespace}", namespace))
    }

    fn with(&self, token: &str, value: &str) -> Self {
        Self(self.0.replace(token, value))
    }

    /// What all its names begin with.
    fn prefix(&self) -> &str {
        self.0.split('{').next().unwrap_or_default()
    }

    /// Up to the slash after its first token, or to its end.
    fn first_level(&self) -> &str {
        let start = self.prefix().len();
        let slash = self.0[start..].find('/');
        slash.map_or(&self.0, |slash| &self.0[..=start + slash])
    }
}

/// Matches what `text` could stand for. The groups are the first hub and the first partition.
fn expression(text: &str, end: &str) -> Option<Regex> {
    let mut pieces = text.split('{');
    let mut expression = regex_lite::escape(pieces.next()?);
    for piece in pieces {
        let (token, literal) = piece.split_once('}')?;
        let (group, form) = match token {
            "EventHub" => ("(?<hub>", "[A-Za-z0-9][-._A-Za-z0-9]*?"),
            "PartitionId" => ("(?<partition>", r"\d{1,4}"),
            "Year" => ("(?:", r"\d{4}"),
            _ => ("(?:", r"\d{2}"),
        };
        let group = if expression.contains(group) {
            "(?:"
        } else {
            group
        };
        expression += &format!("{group}{form}){}", regex_lite::escape(literal));
    }
    Regex::new(&format!("^{expression}{end}$")).ok()
}

/// Whether a file of that format, of any hub, could lie in the folder.
pub(crate) fn could_hold_files(folder: &str, format: &str, namespace: &str) -> bool {
    let template = Template::new(format, namespace);
    let (levels, depth) = (
        Vec::from_iter(template.0.split('/')),
        folder.split('/').count(),
    );
    depth < levels.len()
        && expression(&levels[..depth].join("/"), "").is_none_or(|it| it.is_match(folder))
}

/// `since` says from when on a hub's names must be looked at, if a date comes before the partition in
/// them. It is asked with `None` for hubs that are not known by name.
pub(super) async fn discover(
    source: &Source,
    since: impl Fn(Option<&str>) -> Option<Timestamp>,
    now: Timestamp,
) -> Result<BTreeSet<PartitionId>, Fault> {
    let mut open = Vec::new();
    for format in &source.name_formats {
        let template = Template::new(format, &source.namespace);
        let named = source.named_hubs.iter();
        open.extend(named.map(|hub| (template.with(HUB, hub), Some(hub.clone()), None)));
        open.extend(
            source
                .matcher
                .as_ref()
                .map(|_| (template, None, None::<String>)),
        );
    }
    let mut found = BTreeSet::new();
    while let Some((template, hub, id)) = open.pop() {
        if let (Some(hub), Some(id)) = (&hub, &id) {
            let (hub, id) = (hub.to_lowercase(), id.clone());
            found.insert(PartitionId { hub, id });
            continue;
        }
        let level = template.first_level();
        let is_by_folder =
            level.ends_with('/') && !level.replace(HUB, "").replace(PARTITION, "").contains('{');
        let (names, prefixes, depth) = match is_by_folder {
            true => (
                expression(level, ""),
                vec![template.prefix().into()],
                Depth::Level,
            ),
            false => {
                let prefixes = day_prefixes(&template, since(hub.as_deref()), now);
                (expression(&template.0, r"\.\w+"), prefixes, Depth::All)
            }
        };
        let mut seen = BTreeSet::new();
        for prefix in prefixes {
            each_name(&*source.reader, &prefix, depth, |name| {
                if let Some(groups) = names.as_ref().and_then(|it| it.captures(name)) {
                    let group = |name| groups.name(name).map(|it| it.as_str().to_owned());
                    seen.insert((group("hub"), group("partition")));
                }
            })
            .await?;
        }
        for (new_hub, new_id) in seen {
            // The hubs that are named have a search of their own.
            let is_matched = |hub: &String| {
                !source
                    .named_hubs
                    .iter()
                    .any(|it| it.eq_ignore_ascii_case(hub))
                    && *hub == hub.to_lowercase()
                    && source.spelling(hub).is_some()
            };
            if new_hub.as_ref().is_none_or(is_matched) {
                let (hub, id) = (hub.clone().or(new_hub), id.clone().or(new_id));
                let narrower = template.with(HUB, hub.as_deref().unwrap_or(HUB));
                open.push((
                    narrower.with(PARTITION, id.as_deref().unwrap_or(PARTITION)),
                    hub,
                    id,
                ));
            }
        }
    }
    Ok(found)
}

/// What the names of each day since then begin with.
fn day_prefixes(template: &Template, since: Option<Timestamp>, now: Timestamp) -> Vec<String> {
    let Some(since) = since else {
        return vec![template.prefix().into()];
    };
    let days = std::iter::successors(Some(since), |day| {
        day.checked_add(SignedDuration::from_hours(24)).ok()
    });
    let prefixes = days.take_while(|day| *day < now).chain([now]).map(|day| {
        let put_in = |it: Template, (token, form)| it.with(token, &day.strftime(form).to_string());
        let dated = DATE_TOKENS
            .into_iter()
            .fold(Template(template.0.clone()), put_in);
        dated.prefix().to_owned()
    });
    Vec::from_iter(BTreeSet::from_iter(prefixes))
}

/// Folders at one level, or else files of any of our encodings.
async fn each_name(
    reader: &dyn ArchiveReader,
    prefix: &str,
    depth: Depth,
    mut take: impl FnMut(&str),
) -> Result<(), Fault> {
    let mut pages = pages(reader, prefix, depth);
    while let Some(page) = pages.try_next().await? {
        let files = page.files.iter().map(|it| &it.name);
        let files = files.filter(|name| depth == Depth::All && Encoding::of_name(name).is_some());
        files.chain(&page.folders).for_each(|name| take(name));
    }
    Ok(())
}
