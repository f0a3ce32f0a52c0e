//! What a table's worker tells of itself.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, PoisonError};

use jiff::Timestamp;

use crate::fault::Fault;
use crate::protocol::{CommitReport, GapReport, RescuedField, TableContents, TableReport};
use crate::table::{Contents, Progress, SharedProgress};
use crate::worker::report::problem;

const MOST_PROBLEMS: usize = 16;
const MOST_GAPS: usize = 32;
const MOST_FIELDS: usize = 8;

pub(crate) struct TableState {
    name: String,
    pub(super) shard: u32,
    pub(super) shards: u32,
    pub(super) progress: SharedProgress,
    pub(super) listings: Arc<AtomicU64>,
    /// A round ends at its first fault. This is what else was then found to be wrong.
    other_fault: Mutex<Option<Fault>>,
}

impl TableState {
    pub fn new(name: String, shard: u32, shards: u32) -> Self {
        Self {
            name,
            shard,
            shards,
            progress: SharedProgress::default(),
            listings: Arc::default(),
            other_fault: Mutex::default(),
        }
    }

    /// For a worker that can't start.
    pub fn set_fault(&self, fault: Fault) {
        self.progress.lock().fault = Some(fault);
    }

    pub(super) fn set_other_fault(&self, fault: Option<Fault>) {
        *self
            .other_fault
            .lock()
            .unwrap_or_else(PoisonError::into_inner) = fault;
    }

    /// Those of the whole worker first.
    pub(super) fn faults(&self, progress: &Progress) -> Vec<Fault> {
        let other = self
            .other_fault
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        let other = other.filter(|other| progress.fault.as_ref().is_some_and(|it| it != other));
        let all = progress
            .fault
            .iter()
            .chain(&other)
            .chain(progress.stalled.values());
        all.take(MOST_PROBLEMS).cloned().collect()
    }

    pub fn report(&self) -> TableReport {
        self.report_on(&self.progress.lock())
    }

    pub(super) fn report_on(&self, progress: &Progress) -> TableReport {
        let problems = Vec::from_iter(self.faults(progress).iter().map(problem));
        let age = |time: Timestamp| {
            Timestamp::now()
                .duration_since(time)
                .as_secs()
                .max(0)
                .unsigned_abs()
        };
        let fields = progress.tally.rescued_fields().take(MOST_FIELDS);
        TableReport {
            worker: self.name.clone(),
            shard: self.shard,
            shards: self.shards,
            loading: problems.is_empty() && progress.oldest_waiting.is_some(),
            problems,
            upkeep_problem: progress.upkeep_fault.as_ref().map(problem),
            table: progress.contents.as_ref().map(contents),
            last_commit: progress.last_commit.map(|it| CommitReport {
                version: it.version,
                time: it.time,
                rows: it.rows,
            }),
            partitions: progress.partitions as u32,
            lag_seconds: progress.oldest_waiting.map(|oldest| oldest.map_or(0, age)),
            // Rounded up, so that it never claims a later moment.
            caught_up_milliseconds_ago: progress
                .caught_up
                .map(|it| it.elapsed().as_millis() as u64 + 1),
            rescued_fields: Vec::from_iter(fields.map(|(name, rows, remedy)| RescuedField {
                name,
                rows,
                remedy,
            })),
            unparsed_cause: progress.tally.commonest_error().map(Into::into),
        }
    }
}

fn contents(table: &Contents) -> TableContents {
    let gaps = table.gaps.iter().take(MOST_GAPS);
    TableContents {
        url: table.url.clone(),
        version: table.version,
        files: table.files,
        bytes: table.bytes,
        columns: table.columns as u32,
        rows: table.rows,
        rescued_rows: table.rescued_rows,
        unparsed_rows: table.unparsed_rows,
        missing_events: table.missing_events,
        gaps: Vec::from_iter(gaps.map(|(partition, (first, last))| GapReport {
            hub: partition.hub.clone(),
            partition: partition.id.clone(),
            first_sequence: *first,
            last_sequence: *last,
        })),
    }
}
