//! Finds the event nearest to a span, however far away it is, which shows whether any are absent between.

use std::ops::RangeInclusive;

use jiff::Timestamp;

use super::{ArchivedFile, Catalogue, FileReader, Order, ReadError};
use crate::archive::metadata::Stated;
use crate::fault::Fault;

/// Where to look in one partition.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Search {
    pub times: RangeInclusive<Timestamp>,
    pub order: Order,
    /// If not, any file ends it.
    pub needs_event: bool,
}

#[derive(Default)]
pub(crate) struct Nearest {
    /// The time in the name of the first file that was met, empty or not.
    pub file_time: Option<Timestamp>,
    pub event: Option<Neighbour>,
}

pub(crate) struct Neighbour {
    pub file: ArchivedFile,
    pub sequence: i64,
    pub enqueued: Timestamp,
}

impl Catalogue {
    pub async fn nearest(&self, partition: &str, search: Search) -> Result<Nearest, Fault> {
        let mut files = self.files(Some(partition), search.times, search.order);
        let mut nearest = Nearest::default();
        while let Some(file) = files.next().await? {
            nearest.file_time.get_or_insert(file.time);
            if !search.needs_event {
                break;
            } else if let Some((sequence, enqueued)) = self.edge(&file, search.order).await? {
                nearest.event = Some(Neighbour {
                    file,
                    sequence,
                    enqueued,
                });
                break;
            }
        }
        Ok(nearest)
    }

    /// The file's first event in that order. Only a file with no metadata is read, and one that
    /// can't be decoded vouches for nothing.
    async fn edge(
        &self,
        file: &ArchivedFile,
        order: Order,
    ) -> Result<Option<(i64, Timestamp)>, Fault> {
        let stated = Stated(&file.entry.metadata);
        if stated.event_count().is_some() {
            return Ok(stated.events().map(|events| match order {
                Order::OldestFirst => (events.first_sequence, events.first_time),
                Order::NewestFirst => (events.last_sequence, events.last_time),
            }));
        }
        let mut reader = FileReader::new(self.reader.clone(), file.entry.clone());
        let mut edge = None;
        while edge.is_none() || order == Order::NewestFirst {
            match reader.next().await {
                Ok(Some(event)) => edge = Some((event.sequence, event.enqueued)),
                Ok(None) => break,
                Err(ReadError::Storage(fault)) => return Err(fault),
                Err(_) => return Ok(None),
            }
        }
        Ok(edge)
    }
}
