//! Goes through the files that can hold a span of time, and through their events.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use jiff::Timestamp;

use super::{ArchivedFile, FileReader, Files, ReadError};
use crate::archive::event::Event;
use crate::archive::time_range::TimeRange;
use crate::fault::Fault;
use crate::storage::{ArchiveReader, Entry};

pub(crate) enum Found {
    Archived(ArchivedFile),
    /// Its name tells neither partition nor time.
    Loose(Entry),
}

impl Found {
    pub fn entry(&self) -> &Entry {
        match self {
            Self::Archived(file) => &file.entry,
            Self::Loose(entry) => entry,
        }
    }

    pub fn partition(&self) -> Option<&str> {
        match self {
            Self::Archived(file) => Some(&file.partition),
            Self::Loose(_) => None,
        }
    }
}

pub(crate) struct Scan {
    archive: Arc<dyn ArchiveReader>,
    span: TimeRange,
    /// Each from the oldest on, within [`TimeRange::name_times`]. No two have a partition in common.
    sources: VecDeque<Files>,
    loose: VecDeque<Entry>,
    /// Of the files named before the span, only each partition's last can reach into it.
    earlier: BTreeMap<String, ArchivedFile>,
    ready: VecDeque<ArchivedFile>,
    /// The partitions that may have more. Names run ahead of events where files fill within a
    /// second, so only reading a file that is named after the span can tell.
    unfinished: BTreeSet<String>,
    reader: Option<FileReader>,
    /// Set while such a file has shown no event from before the span's end.
    deciding: Option<String>,
}

impl Scan {
    pub fn new(
        archive: Arc<dyn ArchiveReader>,
        span: TimeRange,
        sources: Vec<Files>,
        loose: Vec<Entry>,
    ) -> Self {
        Self {
            archive,
            span,
            sources: sources.into(),
            loose: loose.into(),
            earlier: BTreeMap::new(),
            ready: VecDeque::new(),
            unfinished: BTreeSet::new(),
            reader: None,
            deciding: None,
        }
    }

    /// The same archive always gives the same order, which within a partition is that of time.
    pub async fn next_file(&mut self) -> Result<Option<Found>, Fault> {
        self.deciding = None;
        let found = match self.next_archived().await? {
            Some(file) => Some(Found::Archived(file)),
            None => self.loose.pop_front().map(Found::Loose),
        };
        let entry = found.as_ref().map(|found| found.entry().clone());
        self.reader = entry.map(|entry| FileReader::new(self.archive.clone(), entry));
        Ok(found)
    }

    /// Every event of the file, in the span or not.
    pub async fn next_event(&mut self) -> Result<Option<Event>, ReadError> {
        let Some(reader) = &mut self.reader else {
            return Ok(None);
        };
        let event = reader.next().await?;
        let is_over = |event: &Event| self.span.is_over_at(event.enqueued);
        let deciding = self.deciding.take();
        if let Some(partition) = deciding.filter(|_| event.as_ref().is_none_or(is_over)) {
            self.unfinished.remove(&partition);
        }
        Ok(event)
    }

    /// The file's next event in the span.
    pub async fn next_in_span(&mut self) -> Result<Option<Event>, ReadError> {
        loop {
            let unfinished = self.unfinished.len();
            match self.next_event().await? {
                Some(_) if self.unfinished.len() < unfinished => return Ok(None),
                Some(event) if !self.span.holds(event.enqueued) => {}
                event => return Ok(event),
            }
        }
    }

    async fn next_archived(&mut self) -> Result<Option<ArchivedFile>, Fault> {
        loop {
            if let Some(file) = self.ready.pop_front() {
                if !self.span.is_over_at(file.time) {
                    self.unfinished.insert(file.partition.clone());
                    return Ok(Some(file));
                } else if self.unfinished.contains(&file.partition) {
                    self.deciding = Some(file.partition.clone());
                    return Ok(Some(file));
                } else if self.unfinished.is_empty() {
                    self.sources.pop_front();
                }
                continue;
            }
            let file = match self.sources.front_mut() {
                Some(files) => files.next().await?,
                None => return Ok(None),
            };
            let first_second = self.span.from.map(Timestamp::as_second);
            match file {
                Some(file) if Some(file.time.as_second()) < first_second => {
                    self.earlier.insert(file.partition.clone(), file);
                }
                None if self.earlier.is_empty() => {
                    self.sources.pop_front();
                    self.unfinished.clear();
                }
                file => {
                    let earlier = std::mem::take(&mut self.earlier);
                    self.ready.extend(earlier.into_values().chain(file));
                }
            }
        }
    }
}
