//! A file's blob metadata. Users store it and search by it, so the keys never change.

use std::str::FromStr;

use jiff::Timestamp;

use super::crc64::Crc64;
use super::event_range::EventRange;
use crate::storage::{Entry, Metadata};

const PARTITION: &str = "partition";
const EVENT_COUNT: &str = "eventcount";
const WINDOW_START: &str = "windowstart";
const WINDOW_END: &str = "windowend";
const CHECKPOINT: &str = "checkpoint";
const HUB_CREATED: &str = "hubcreated";
const INTENT: &str = "intent";
const CRC64: &str = "crc64";
const FIRST_SEQUENCE: &str = "firstsequence";
const LAST_SEQUENCE: &str = "lastsequence";
const FIRST_ENQUEUED: &str = "firstenqueued";
const LAST_ENQUEUED: &str = "lastenqueued";

/// What we say of a file that we write.
pub(crate) struct FileDescription<'a> {
    pub partition: &'a str,
    pub checkpoint_name: &'a str,
    pub hub_created: Timestamp,
    pub intent: &'a str,
    pub window_start: Timestamp,
    pub window_end: Timestamp,
    pub events: Option<EventRange>,
    pub crc64: Crc64,
}

impl FileDescription<'_> {
    pub fn metadata(&self) -> Metadata {
        let count = self.events.map_or(0, |events| events.count);
        let mut entries = vec![
            (PARTITION, self.partition.to_owned()),
            (EVENT_COUNT, count.to_string()),
            (WINDOW_START, self.window_start.to_string()),
            (WINDOW_END, self.window_end.to_string()),
            (CHECKPOINT, self.checkpoint_name.to_owned()),
            (HUB_CREATED, self.hub_created.to_string()),
            (INTENT, self.intent.to_owned()),
            (CRC64, self.crc64.to_string()),
        ];
        if let Some(events) = self.events {
            entries.extend([
                (FIRST_SEQUENCE, events.first_sequence.to_string()),
                (LAST_SEQUENCE, events.last_sequence.to_string()),
                (FIRST_ENQUEUED, events.first_time.to_string()),
                (LAST_ENQUEUED, events.last_time.to_string()),
            ]);
        }
        let entries = entries.into_iter();
        entries
            .map(|(key, value)| (key.to_owned(), value))
            .collect()
    }
}

/// What a file's metadata says. Azure's files, and copies on disk, say nothing.
#[derive(Clone, Copy)]
pub(crate) struct Stated<'a>(pub &'a Metadata);

impl<'a> Stated<'a> {
    /// Only our files have one.
    pub fn intent(self) -> Option<&'a str> {
        self.0.get(INTENT).map(String::as_str)
    }

    pub fn partition(self) -> Option<&'a str> {
        self.0.get(PARTITION).map(String::as_str)
    }

    pub fn crc64(self) -> Option<Crc64> {
        Crc64::parse(self.0.get(CRC64)?)
    }

    pub fn checkpoint_name(self) -> Option<&'a str> {
        self.0.get(CHECKPOINT).map(String::as_str)
    }

    pub fn hub_created(self) -> Option<Timestamp> {
        self.parse(HUB_CREATED)
    }

    pub fn window_start(self) -> Option<Timestamp> {
        self.parse(WINDOW_START)
    }

    pub fn window_end(self) -> Option<Timestamp> {
        self.parse(WINDOW_END)
    }

    pub fn event_count(self) -> Option<u64> {
        self.parse(EVENT_COUNT)
    }

    /// The first and the last.
    pub fn sequences(self) -> Option<(i64, i64)> {
        self.parse(FIRST_SEQUENCE).zip(self.parse(LAST_SEQUENCE))
    }

    pub fn events(self) -> Option<EventRange> {
        let (first_sequence, last_sequence) = self.sequences()?;
        Some(EventRange {
            first_sequence,
            last_sequence,
            count: self.event_count()?,
            first_time: self.parse(FIRST_ENQUEUED)?,
            last_time: self.parse(LAST_ENQUEUED)?,
        })
    }

    fn parse<T: FromStr>(self, key: &str) -> Option<T> {
        self.0.get(key)?.parse().ok()
    }
}

/// Whether a changed byte in the file would show.
pub(super) fn has_checksum(entry: &Entry) -> bool {
    entry.md5.is_some() || Stated(&entry.metadata).crc64().is_some()
}
