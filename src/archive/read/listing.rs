//! Finds files in order of time, listing as little as the name format allows.
//!
//! A prefix bounds the times of the names under it. So the search always opens the prefix that
//! could hold the next file, and never one that is out of range. A format that puts minutes before
//! days, say, bounds little, and is then listed whole.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use futures::TryStreamExt;
use jiff::{SignedDuration, Timestamp};

use crate::archive::naming::{NameFormat, Pattern, Stamp, stamp};
use crate::fault::Fault;
use crate::storage::{ArchiveReader, Depth, Entry, pages};

/// An hour's files are few enough to list in one go, where its folders would take a call each.
const AN_HOUR: Stamp = 9999;
const A_DAY: Stamp = 999_999;
const SHORT_SPAN: SignedDuration = SignedDuration::from_hours(3);
/// A prefix that has more entries than this is searched one character at a time.
const MOST_ENTRIES: usize = 5000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ArchivedFile {
    pub partition: String,
    /// The time in its name.
    pub time: Timestamp,
    pub entry: Entry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    OldestFirst,
    NewestFirst,
}

pub(crate) struct Listing {
    archive: Arc<dyn ArchiveReader>,
    pattern: Pattern,
    partition: Option<String>,
    times: RangeInclusive<Stamp>,
    order: Order,
    /// A prefix that spans no more than this is listed in one go.
    flat: Stamp,
    /// By turn, then prefixes before files, then by name.
    queue: BTreeMap<(Stamp, bool, String), Option<ArchivedFile>>,
}

impl Listing {
    /// The files of one partition, or of all, whose names' times are in `times`, to the second.
    pub fn new(
        archive: Arc<dyn ArchiveReader>,
        format: &NameFormat,
        partition: Option<&str>,
        times: RangeInclusive<Timestamp>,
        order: Order,
    ) -> Self {
        // Whoever follows an archive pays for each call, and a day's names mostly fit in one.
        let is_short = times.end().duration_since(*times.start()) <= SHORT_SPAN;
        let mut listing = Self {
            archive,
            pattern: format.pattern(partition),
            partition: partition.map(Into::into),
            times: stamp(*times.start())..=stamp(*times.end()),
            order,
            flat: if is_short { A_DAY } else { AN_HOUR },
            queue: BTreeMap::new(),
        };
        listing.add_prefix(String::new());
        listing
    }

    /// After an error, or being cancelled, it may be called again and misses nothing.
    pub async fn next(&mut self) -> Result<Option<ArchivedFile>, Fault> {
        while let Some((key, file)) = self.queue.first_key_value() {
            let key = key.clone();
            if file.is_some() {
                return Ok(self.queue.remove(&key).flatten());
            }
            let (files, prefixes) = self.open(&key.2).await?;
            self.queue.remove(&key);
            for prefix in prefixes {
                self.add_prefix(prefix);
            }
            for entry in files {
                self.add_file(entry);
            }
        }
        Ok(None)
    }

    async fn open(&self, prefix: &str) -> Result<(Vec<Entry>, Vec<String>), Fault> {
        let depth = match self.pattern.times(prefix) {
            Some(times) if times.end() - times.start() <= self.flat => Depth::All,
            _ => Depth::Level,
        };
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        let mut pages = pages(&*self.archive, prefix, depth);
        while let Some(page) = pages.try_next().await? {
            files.extend(page.files);
            folders.extend(page.folders);
            if page.more.is_some() && files.len() + folders.len() >= MOST_ENTRIES {
                let narrower = self.narrower(prefix);
                if !narrower.is_empty() {
                    return Ok((Vec::new(), narrower));
                }
            }
        }
        Ok((files, folders))
    }

    fn narrower(&self, prefix: &str) -> Vec<String> {
        let mut longer = self.pattern.continuations(prefix);
        longer.retain(|prefix| self.turn(prefix).is_some());
        longer
    }

    /// When the first file under `prefix` could be due. `None` if none is wanted.
    fn turn(&self, prefix: &str) -> Option<Stamp> {
        self.turn_of(self.pattern.times(prefix)?)
    }

    fn turn_of(&self, times: RangeInclusive<Stamp>) -> Option<Stamp> {
        let first = *times.start().max(self.times.start());
        let last = *times.end().min(self.times.end());
        (first <= last).then_some(match self.order {
            Order::OldestFirst => first,
            Order::NewestFirst => Stamp::MAX - last,
        })
    }

    fn add_prefix(&mut self, mut prefix: String) {
        while let Ok([only]) = <[String; 1]>::try_from(self.narrower(&prefix)) {
            prefix = only;
        }
        if let Some(turn) = self.turn(&prefix) {
            self.queue.insert((turn, false, prefix), None);
        }
    }

    fn add_file(&mut self, entry: Entry) {
        let Some(name) = self.pattern.parse(&entry.name) else {
            return;
        };
        if let Some(turn) = self.turn_of(stamp(name.time)..=stamp(name.time)) {
            let file = ArchivedFile {
                partition: self.partition.clone().unwrap_or(name.partition),
                time: name.time,
                entry,
            };
            let key = (turn, true, file.entry.name.clone());
            self.queue.insert(key, Some(file));
        }
    }
}
