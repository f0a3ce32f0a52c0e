//! The order in which a pass reads files. Partitions take turns by the time in their files' names, so
//! that days are finished in order.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::cursor::Cursor;
use super::read_ahead::ReadAhead;
use crate::archive::ArchivedFile;
use crate::table::rows::PartitionId;

const FILES_AHEAD: usize = 64;

type Cursors = BTreeMap<PartitionId, Cursor>;
/// A file, by the time in its name, its partition and its index in that one's queue.
type Turn = (Timestamp, PartitionId, usize);

/// A cursor may change only between [`take`](Self::take) and [`put_back`](Self::put_back).
pub(crate) struct Schedule {
    ahead_in_each: usize,
    firsts: BTreeSet<Turn>,
    /// The next few of each partition that will have to be read.
    wanted: BTreeSet<Turn>,
}

impl Schedule {
    pub fn new(cursors: &Cursors) -> Self {
        let mut schedule = Self {
            ahead_in_each: (FILES_AHEAD / cursors.len().max(1)).max(2),
            firsts: BTreeSet::new(),
            wanted: BTreeSet::new(),
        };
        for partition in cursors.keys() {
            schedule.put_back(cursors, partition);
        }
        schedule
    }

    /// Takes out the partition whose turn it is, with its first file, and tells `archive` what follows.
    pub fn take(
        &mut self,
        cursors: &Cursors,
        archive: &ReadAhead,
    ) -> Option<(PartitionId, ArchivedFile)> {
        let (_, partition, _) = self.firsts.pop_first()?;
        let wanted = self.wanted.iter();
        let wanted = wanted.filter_map(|(_, id, index)| cursors.get(id)?.queue.get(*index));
        archive.expect(wanted.map(|file| &file.entry));
        let queue = &cursors.get(&partition)?.queue;
        for (index, file) in queue.iter().enumerate().take(self.ahead_in_each) {
            self.wanted.remove(&(file.time, partition.clone(), index));
        }
        Some((partition, queue.front()?.clone()))
    }

    pub fn put_back(&mut self, cursors: &Cursors, partition: &PartitionId) {
        let Some(cursor) = cursors.get(partition) else {
            return;
        };
        let turn = |(index, file): (usize, &ArchivedFile)| (file.time, partition.clone(), index);
        let next = cursor.queue.iter().enumerate().take(self.ahead_in_each);
        self.firsts.extend(next.clone().next().map(turn));
        let wanted = next.filter(|(_, file)| cursor.has_news(&file.entry));
        self.wanted.extend(wanted.map(turn));
    }
}
