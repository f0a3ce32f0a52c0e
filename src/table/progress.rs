//! How far a table's writer has come, for whoever reports on it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use jiff::Timestamp;

use super::rows::{PartitionId, Tally};
use crate::fault::Fault;

#[derive(Clone, Default)]
pub(crate) struct SharedProgress(Arc<Mutex<Progress>>);

impl SharedProgress {
    pub fn lock(&self) -> MutexGuard<'_, Progress> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Progress {
    /// What keeps it from loading anything.
    pub fault: Option<Fault>,
    pub stalled: BTreeMap<PartitionId, Fault>,
    pub upkeep_fault: Option<Fault>,
    pub contents: Option<Contents>,
    pub partitions: usize,
    /// Absent unless the last listing of the archive worked. Within, the time in the name of the
    /// oldest file that is not committed.
    pub oldest_waiting: Option<Option<Timestamp>>,
    /// Every file that was there then is in the table.
    pub caught_up: Option<Instant>,
    pub last_commit: Option<Commit>,
    /// From here on, of this process alone.
    pub tally: Tally,
    pub commits: u64,
    pub conflicts: u64,
    pub compactions: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Commit {
    pub version: u64,
    pub time: Timestamp,
    pub rows: u64,
}

/// What the log says of the whole table.
#[derive(Clone, Default)]
pub(crate) struct Contents {
    pub url: String,
    pub version: u64,
    pub files: u64,
    pub bytes: u64,
    pub columns: usize,
    /// These three are absent if a file has no statistics.
    pub rows: Option<u64>,
    pub rescued_rows: Option<u64>,
    pub unparsed_rows: Option<u64>,
    pub missing_events: u64,
    /// Each partition's latest, by its first and last sequence number.
    pub gaps: Vec<(PartitionId, (i64, i64))>,
}
