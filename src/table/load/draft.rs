//! The next commit: rows that are written to files which the log does not yet name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use crate::fault::{Fault, Reason};
use crate::table::context::Context;
use crate::table::data_file::{DataFile, WrittenFile, bug, row_group_memory};
use crate::table::log::{Append, Landed, Log, State};
use crate::table::place::Place;
use crate::table::progress::Commit;
use crate::table::rows::{PartitionId, Pending, Record, Rows, Shape, Tally};

/// Files near midnight hold two days.
const MOST_OPEN_FILES: usize = 3;
const MOST_FILES: usize = 64;
/// So that a backlog shows progress, and a crash costs little.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_secs(60);
/// Half the age at which a file that was never committed may be deleted.
const STALE: SignedDuration = SignedDuration::from_hours(12);

pub(crate) struct Draft {
    cx: Arc<Context>,
    table_id: String,
    began: Timestamp,
    shape: Shape,
    pending: Pending,
    /// The one that was last written to comes last.
    open: Vec<DataFile>,
    written: Vec<WrittenFile>,
    tally: Tally,
    pub events: u64,
    /// Where each partition was, and is.
    moves: BTreeMap<PartitionId, (Place, Place)>,
    /// What to log once it is true.
    pub warnings: Vec<String>,
    /// The time in the name of its first archive file.
    pub oldest_file: Option<Timestamp>,
}

impl Draft {
    pub fn new(cx: Arc<Context>, state: &State) -> Self {
        let mut shape = state.shape.clone();
        // The log has refused a column that conflicts.
        let declared = shape.lacking(&cx.settings.columns).unwrap_or_default();
        shape.columns.extend(declared);
        Self {
            table_id: state.table_id().into(),
            began: cx.now(),
            cx,
            shape,
            pending: Pending::default(),
            open: Vec::new(),
            written: Vec::new(),
            tally: Tally::default(),
            events: 0,
            moves: BTreeMap::new(),
            warnings: Vec::new(),
            oldest_file: None,
        }
    }

    pub fn push(&mut self, record: Record) -> Result<(), Fault> {
        if !self.pending.has_room_for(&record, &self.shape) {
            self.write_pending()?;
        }
        self.pending.push(record);
        Ok(())
    }

    pub fn note_move(&mut self, partition: &PartitionId, from: Place, to: Place) {
        if from != to {
            self.moves.entry(partition.clone()).or_insert((from, to)).1 = to;
        }
    }

    /// Asked between archive files.
    pub fn is_due(&self) -> bool {
        self.open.iter().any(DataFile::is_large)
            || self.written.len() >= MOST_FILES
            || self.events >= self.cx.settings.events_per_commit
            || self.cx.now().duration_since(self.began) >= LONGEST_WAIT
    }

    fn write_pending(&mut self) -> Result<(), Fault> {
        let rows = self
            .pending
            .take_rows(&mut self.shape, self.cx.settings.growth);
        let Some(Rows { day, batch, tally }) = rows.map_err(bug)? else {
            return Ok(());
        };
        self.tally.add(&tally);
        let of_day = self.open.iter().position(|it| it.day == day);
        let oldest = (self.open.len() == MOST_OPEN_FILES).then_some(0);
        let mut file = match of_day.or(oldest).map(|index| self.open.remove(index)) {
            Some(file) if file.day == day && file.schema == batch.schema() => file,
            unfit => {
                self.written
                    .extend(unfit.map(DataFile::finish).transpose()?.flatten());
                DataFile::new(&self.cx, day, batch.schema())?
            }
        };
        file.write(&batch)?;
        self.open.push(file);
        if self.open.iter().map(DataFile::memory).sum::<usize>() >= row_group_memory(&self.cx) {
            self.open.iter_mut().try_for_each(DataFile::end_row_group)?;
        }
        Ok(())
    }

    pub fn commit(mut self, log: &mut Log, found: &BTreeSet<PartitionId>) -> Result<Landed, Fault> {
        self.write_pending()?;
        for file in self.open {
            self.written.extend(file.finish()?);
        }
        if self.cx.now().duration_since(self.began) >= STALE {
            let message = "one commit took 12 hours to write, and was given up. Check storage's speed and the pod's CPU";
            return Err(Fault::new(Reason::StorageUnreachable, message));
        }
        let landed = log.append(&Append {
            table_id: &self.table_id,
            columns: &self.shape.columns,
            files: &self.written,
            moves: &self.moves,
            found,
        })?;
        if let Landed::Yes(version) = landed {
            let (time, rows) = (self.cx.now(), self.tally.rows);
            self.warnings.iter().for_each(|it| tracing::warn!("{it}"));
            tracing::info!(version, rows, "committed to the table");
            let mut progress = self.cx.progress.lock();
            progress.commits += 1;
            progress.tally.add(&self.tally);
            if rows > 0 {
                progress.last_commit = Some(Commit {
                    version,
                    time,
                    rows,
                });
            }
        }
        Ok(landed)
    }

    /// Whether the log has all that it would say.
    pub fn is_empty(&self, state: &State, found: &BTreeSet<PartitionId>) -> bool {
        self.moves.is_empty()
            && self.shape == state.shape
            && found.iter().all(|it| state.places.known.contains_key(it))
    }
}
