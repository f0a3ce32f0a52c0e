//! All of an archive's files, under every name format that it has had.

use std::ops::RangeInclusive;
use std::sync::Arc;

use jiff::Timestamp;

use super::{ArchivedFile, Listing, Order};
use crate::archive::metadata::Stated;
use crate::archive::naming::{NameFormat, ParsedName, Pattern};
use crate::fault::Fault;
use crate::storage::{ArchiveReader, Entry};

pub(crate) struct Catalogue {
    pub reader: Arc<dyn ArchiveReader>,
    pub contents: Contents,
}

pub(crate) enum Contents {
    /// Whatever storage lists under these. Oldest first.
    Named(Vec<NameFormat>),
    /// From the oldest on.
    Known(Vec<ArchivedFile>),
}

impl Catalogue {
    /// The files of one partition, or of all, whose names' times are in `times`.
    pub fn files(
        &self,
        partition: Option<&str>,
        times: RangeInclusive<Timestamp>,
        order: Order,
    ) -> Files {
        match &self.contents {
            Contents::Named(formats) => {
                let lane = |format: &NameFormat| Lane {
                    pattern: format.pattern(None),
                    listing: Listing::new(
                        self.reader.clone(),
                        format,
                        partition,
                        times.clone(),
                        order,
                    ),
                    next: None,
                };
                Files::Listed(formats.iter().map(lane).collect(), order)
            }
            Contents::Known(files) => {
                let is_wanted = |file: &&ArchivedFile| {
                    times.contains(&file.time) && partition.is_none_or(|id| id == file.partition)
                };
                let mut files: Vec<_> = files.iter().filter(is_wanted).cloned().collect();
                if order == Order::NewestFirst {
                    files.reverse();
                }
                Files::Known(files.into_iter())
            }
        }
    }
}

pub(crate) enum Files {
    Listed(Vec<Lane>, Order),
    Known(std::vec::IntoIter<ArchivedFile>),
}

/// The files of one name format.
pub(crate) struct Lane {
    pattern: Pattern,
    listing: Listing,
    next: Option<ArchivedFile>,
}

impl Files {
    pub async fn next(&mut self) -> Result<Option<ArchivedFile>, Fault> {
        let (lanes, order) = match self {
            Self::Listed(lanes, order) => (lanes, *order),
            Self::Known(files) => return Ok(files.next()),
        };
        for index in 0..lanes.len() {
            while lanes[index].next.is_none()
                && let Some(file) = lanes[index].listing.next().await?
            {
                let is_own = owner(lanes, &file.entry).is_none_or(|owner| owner == index);
                lanes[index].next = is_own.then_some(file);
            }
        }
        let waiting = lanes.iter_mut().map(|lane| &mut lane.next);
        let waiting = waiting.filter(|next| next.is_some());
        let time = |next: &&mut Option<ArchivedFile>| next.as_ref().map(|file| file.time);
        let due = match order {
            Order::OldestFirst => waiting.min_by_key(time),
            Order::NewestFirst => waiting.max_by_key(time),
        };
        Ok(due.and_then(Option::take))
    }
}

/// A name can follow two formats, as when day and month changed places. Its metadata then tells
/// which of them named it. A file with none is older than ours, so it goes to the oldest format.
fn owner(lanes: &[Lane], entry: &Entry) -> Option<usize> {
    if lanes.len() == 1 {
        return None;
    }
    let stated = Stated(&entry.metadata);
    let agrees = |name: &ParsedName| {
        stated.partition() == Some(&name.partition)
            && stated.window_start() <= Some(name.time)
            && Some(name.time) < stated.window_end()
    };
    let readings = lanes.iter().enumerate();
    let readings = readings.filter_map(|(index, it)| Some((index, it.pattern.parse(&entry.name)?)));
    let best = readings.min_by_key(|(_, name)| !agrees(name));
    best.map(|(index, _)| index)
}
