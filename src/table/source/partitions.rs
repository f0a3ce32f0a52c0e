//! Keeps a cursor for each of a shard's partitions, and lists for all of them.

use std::collections::{BTreeMap, BTreeSet};

use futures::{StreamExt, TryStreamExt, stream};
use jiff::{SignedDuration, Timestamp};

use super::cursor::Cursor;
use super::discovery::discover;
use crate::fault::{Fault, Reason};
use crate::table::context::{Context, Source};
use crate::table::data_file::bug;
use crate::table::place::{LONGEST_WINDOW, Places};
use crate::table::rows::PartitionId;

const LISTINGS_AT_ONCE: usize = 8;
/// For all partitions together.
const MOST_NAMES_HELD: usize = 16_384;
const SEARCH_PERIOD: SignedDuration = SignedDuration::from_hours(1);
/// Azure's longest window. A hub's first files are that far apart at most, unless empty ones are skipped.
const SETTLING: SignedDuration = SignedDuration::from_mins(16);

#[derive(Default)]
pub(crate) struct Partitions {
    pub cursors: BTreeMap<PartitionId, Cursor>,
    /// Of any shard.
    pub found: BTreeSet<PartitionId>,
    last_search: Option<Timestamp>,
    /// When a partition was last found that the log didn't have.
    last_discovery: Option<Timestamp>,
    had_files: bool,
}

impl Partitions {
    /// Starts a pass of each partition, and returns whether all that there is will be found.
    pub fn begin_pass(
        &mut self,
        cx: &Context,
        places: &Places,
        must_search: bool,
    ) -> Result<bool, Fault> {
        let now = cx.now();
        let is_search = must_search || !is_within(SEARCH_PERIOD, self.last_search, now);
        let found = cx
            .blocking
            .wait(self.look_for_more(cx, places, is_search))?;
        if found.iter().any(|it| !places.known.contains_key(it)) {
            self.last_discovery = Some(now);
        }
        self.found.extend(found);
        let all = BTreeSet::from_iter(places.known.keys().chain(&self.found));
        if !all.iter().any(|it| cx.source.spelling(&it.hub).is_some()) {
            return Err(nothing_found(&cx.source));
        }
        let ours = Vec::from_iter(all.into_iter().filter(|it| cx.is_ours(it)).cloned());
        let mut ends = match &cx.source.checkpoints {
            Some(checkpoints) => cx.blocking.wait(checkpoints.ends(ours.clone()))?,
            None => BTreeMap::new(),
        };
        let is_thorough =
            is_search || (cx.source.checkpoints.is_some() && ends.len() == ours.len());
        for partition in ours {
            let (end, place) = (ends.remove(&partition), places.of(&partition));
            // If it differs, another writer has moved it, or what we read was never committed.
            let kept = self
                .cursors
                .remove(&partition)
                .filter(|it| it.place == place);
            let mut cursor = kept.unwrap_or_else(|| Cursor::new(place, cx.settings.start));
            cursor.learn(&cx.source, &partition, end.as_ref());
            cursor.begin_pass(now, end, is_search);
            self.cursors.insert(partition, cursor);
        }
        let most = self.names_held();
        let fills = stream::iter(&mut self.cursors)
            .map(|(partition, it)| it.fill(&cx.source.reader, &partition.id, most));
        cx.blocking
            .wait(fills.buffer_unordered(LISTINGS_AT_ONCE).try_collect::<()>())?;
        self.had_files = self.cursors.values().any(|it| !it.queue.is_empty());
        self.last_search = if is_search {
            Some(now)
        } else {
            self.last_search
        };
        Ok(is_thorough)
    }

    /// At rest, only a hub that has no partition yet is worth a listing for this.
    async fn look_for_more(
        &self,
        cx: &Context,
        places: &Places,
        is_search: bool,
    ) -> Result<BTreeSet<PartitionId>, Fault> {
        let mut source = cx.source.clone();
        let is_settling = self.had_files && is_within(SETTLING, self.last_discovery, cx.now());
        if !is_search && !is_settling && source.checkpoints.is_none() {
            let is_known = |hub: &String| {
                places
                    .known
                    .keys()
                    .any(|it| hub.eq_ignore_ascii_case(&it.hub))
            };
            source.named_hubs.retain(|hub| !is_known(hub));
            source.matcher = None;
        }
        look(
            &source,
            |hub| searched_through(places, hub, cx.settings.start),
            cx.now(),
        )
        .await
    }

    pub fn cursor(&mut self, partition: &PartitionId) -> Result<&mut Cursor, Fault> {
        let cursor = self.cursors.get_mut(partition);
        cursor.ok_or_else(|| bug("a partition has no cursor"))
    }

    pub fn names_held(&self) -> usize {
        (MOST_NAMES_HELD / self.cursors.len().max(1)).max(16)
    }
}

fn is_within(period: SignedDuration, time: Option<Timestamp>, now: Timestamp) -> bool {
    time.is_some_and(|time| now.duration_since(time).abs() < period)
}

/// For checks. It fails if there is none.
pub(crate) async fn find_partitions(cx: &Context) -> Result<BTreeSet<PartitionId>, Fault> {
    let found = look(&cx.source, |_| cx.settings.start, cx.now()).await?;
    match found.is_empty() {
        true => Err(nothing_found(&cx.source)),
        false => Ok(found),
    }
}

async fn look(
    source: &Source,
    since: impl Fn(Option<&str>) -> Option<Timestamp>,
    now: Timestamp,
) -> Result<BTreeSet<PartitionId>, Fault> {
    let Some(checkpoints) = &source.checkpoints else {
        return discover(source, since, now).await;
    };
    let all = checkpoints.partitions().await?.into_iter();
    Ok(all
        .filter(|it| source.spelling(&it.hub).is_some())
        .collect())
}

fn nothing_found(source: &Source) -> Fault {
    let message = match source.checkpoints {
        Some(_) => {
            "the capture has no checkpoint yet for any of the table's hubs. If this lasts, check that the capture \
             is Ready, and spec.archive.eventHubs"
        }
        None => {
            "the archive has no file yet of any of the table's hubs. If it should, check namespace, eventHubs and \
             archiveNameFormat in spec.archive, letter case included"
        }
    };
    Fault::new(Reason::ArchiveEmpty, message)
}

/// Every partition with a file from before this time is in the log.
fn searched_through(
    places: &Places,
    hub: Option<&str>,
    start: Option<Timestamp>,
) -> Option<Timestamp> {
    let known = places.known.iter();
    let of_hub = known.filter(|(id, _)| hub.is_none_or(|hub| hub.eq_ignore_ascii_case(&id.hub)));
    let newest = of_hub.filter_map(|(_, place)| place.settled_time()).max();
    newest.or(start)?.checked_sub(LONGEST_WINDOW).ok()
}
