//! One partition's way through its files: which names to list, and when to look again.
//!
//! A partition's files appear in the order of their names. So a listing may miss a file, but one
//! that begins after a later file was seen cannot.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use crate::archive::{ArchiveEnd, ArchivedFile, Catalogue, Contents, NameFormat, Order, Stated};
use crate::fault::Fault;
use crate::storage::{ArchiveReader, Entry};
use crate::table::context::Source;
use crate::table::place::{LONGEST_WINDOW, Place, Step};
use crate::table::rows::PartitionId;

const SECOND: SignedDuration = SignedDuration::from_secs(1);
/// A file that appears now is named at most this long ago, unless its writer is catching up.
const RECENT: SignedDuration = SignedDuration::from_mins(65);
/// Names run ahead of the clock where files fill within a second.
const AHEAD: SignedDuration = SignedDuration::from_mins(1);

pub(crate) struct Cursor {
    /// Oldest first.
    formats: Vec<NameFormat>,
    pub is_compacted: bool,
    /// With all that has been read, committed or not.
    pub place: Place,
    /// The name of the last event's file, if this process read it.
    pub last_file: Option<String>,
    pub queue: VecDeque<ArchivedFile>,
    /// Files that are named before the start can't hold any event of it.
    first_name: Timestamp,
    /// Files that are named up to this time have been read.
    through: Option<Timestamp>,
    /// The times that are still to be listed, once the queue is empty.
    unlisted: Option<RangeInclusive<Timestamp>>,
    /// Whether `unlisted` leaves out times after `through`, which holds only if it has no file.
    is_glance: bool,
    /// Whether the last file that it read follows the last format.
    has_left_earlier_formats: bool,
    /// Whether this pass lists that format alone.
    is_routine: bool,
    /// No file that is named up to this time has an unseen one before it.
    sure_through: Option<Timestamp>,
    /// Whether its last pass came to the end.
    is_settled: bool,
    end: Option<ArchiveEnd>,
    /// The checkpoint has moved, so the pass should end on this event.
    expected: Option<i64>,
}

fn shifted(time: Timestamp, by: SignedDuration) -> Timestamp {
    time.saturating_add(by).unwrap_or(time)
}

impl Cursor {
    pub fn new(place: Place, start: Option<Timestamp>) -> Self {
        let start = start.filter(|_| place.sequence.is_none());
        Self {
            formats: Vec::new(),
            is_compacted: false,
            place,
            last_file: None,
            queue: VecDeque::new(),
            first_name: start.map_or(Timestamp::UNIX_EPOCH, |it| shifted(it, -LONGEST_WINDOW)),
            through: place.settled_time(),
            unlisted: None,
            is_glance: false,
            has_left_earlier_formats: false,
            is_routine: false,
            sure_through: None,
            is_settled: false,
            end: None,
            expected: None,
        }
    }

    fn next_name(&self) -> Timestamp {
        let after = self.through.map(|it| shifted(it, SECOND));
        after
            .unwrap_or(self.first_name)
            .max(self.first_name)
            .max(Timestamp::UNIX_EPOCH)
    }

    /// Takes what the spec and the checkpoint say of how to read the partition's files.
    pub fn learn(&mut self, source: &Source, partition: &PartitionId, end: Option<&ArchiveEnd>) {
        self.formats = source.formats_of(partition, end);
        self.is_compacted = source.compacted || end.is_some_and(|it| it.compacted);
    }

    /// Before a gap is believed. Since the pass began, the capture may have had another name format
    /// for a while, or learnt that the hub is compacted.
    pub async fn learn_again(
        &mut self,
        source: &Source,
        partition: &PartitionId,
    ) -> Result<(), Fault> {
        if let Some(checkpoints) = &source.checkpoints
            && let Some(end) = checkpoints
                .ends(vec![partition.clone()])
                .await?
                .get(partition)
        {
            self.learn(source, partition, Some(end));
        }
        Ok(())
    }

    /// Decides what to list. Without a checkpoint's word, only a search looks at names that aren't recent.
    pub fn begin_pass(&mut self, now: Timestamp, end: Option<ArchiveEnd>, is_search: bool) {
        let before = std::mem::replace(&mut self.end, end);
        if self.end.is_some() {
            // A replaced worker's empty file beyond the checkpoint says nothing of the names before it.
            let vouched = before.as_ref().and_then(|it| it.name_time);
            let vouched = vouched.max(self.place.settled_time());
            self.through = self.through.min(vouched);
            self.sure_through = self.sure_through.min(vouched);
        }
        let from = self.next_name();
        let was_settled = std::mem::take(&mut self.is_settled);
        self.queue.clear();
        (self.is_glance, self.is_routine, self.expected) = (false, false, None);
        self.unlisted = match self.end.as_ref().and_then(|it| Some((it, it.name_time?))) {
            _ if !was_settled => Some(from..=Timestamp::MAX),
            Some((end, _)) if before.as_ref() == Some(end) && !end.is_pending => None,
            Some((end, newest)) => {
                let has_moved = before.is_none_or(|it| it.next_sequence != end.next_sequence);
                self.expected = has_moved.then(|| end.next_sequence.saturating_sub(1));
                Some(from..=newest)
            }
            None => {
                let recent = shifted(now, -RECENT);
                self.is_routine = !is_search && self.has_left_earlier_formats;
                self.is_glance = !is_search && from < recent;
                Some(if self.is_glance { recent } else { from }..=shifted(now, AHEAD))
            }
        };
    }

    /// Lists until the queue has a file or the pass is over. It holds about `most` names at a time.
    pub async fn fill(
        &mut self,
        reader: &Arc<dyn ArchiveReader>,
        partition: &str,
        most: usize,
    ) -> Result<(), Fault> {
        while self.queue.is_empty() {
            let Some(times) = self.unlisted.clone().filter(|it| !it.is_empty()) else {
                // An empty file of a replaced worker can lie beyond its successor's next file.
                if self
                    .expected
                    .take()
                    .is_some_and(|it| Some(it) > self.place.sequence)
                {
                    self.rewind();
                    continue;
                }
                self.is_settled = true;
                break;
            };
            let passed_over = self.formats.len().saturating_sub(1) * usize::from(self.is_routine);
            let catalogue = Catalogue {
                reader: reader.clone(),
                contents: Contents::Named(self.formats[passed_over..].into()),
            };
            let mut files = catalogue.files(Some(partition), times.clone(), Order::OldestFirst);
            self.unlisted = None;
            while let Some(file) = files.next().await? {
                if std::mem::take(&mut self.is_glance) {
                    self.unlisted = Some(self.next_name()..=*times.end());
                    break;
                } else if self.queue.len() >= most
                    && self.queue.back().is_some_and(|it| it.time < file.time)
                {
                    self.unlisted = self
                        .queue
                        .back()
                        .map(|it| shifted(it.time, SECOND)..=*times.end());
                    break;
                } else if Some(&file.entry.name) != self.last_file.as_ref() {
                    self.queue.push_back(file);
                }
            }
        }
        Ok(())
    }

    /// Unless its metadata says that it has no event, or none that the table lacks.
    pub fn has_news(&self, entry: &Entry) -> bool {
        let stated = Stated(&entry.metadata);
        let last = stated
            .events()
            .map(|it| self.place.judge(it.last_sequence, it.last_time));
        stated.event_count() != Some(0) && last != Some(Step::Duplicate)
    }

    /// Whether a gap before the first file in the queue is real. If that is not yet known, it goes back to list again.
    pub fn confirms_gap(&mut self) -> bool {
        let time = |file: Option<&ArchivedFile>| file.map(|it| it.time);
        let is_sure = time(self.queue.front()) <= self.sure_through;
        if !is_sure {
            self.sure_through = time(self.queue.back());
            self.rewind();
        }
        is_sure
    }

    fn rewind(&mut self) {
        self.queue.clear();
        self.through = self.place.file_time().map(|it| shifted(it, -SECOND));
        self.unlisted = Some(self.next_name()..=Timestamp::MAX);
        (self.is_glance, self.is_routine) = (false, false);
    }

    /// The first file in the queue has been read.
    pub fn advance(&mut self) {
        let Some(done) = self.queue.pop_front() else {
            return;
        };
        let present = self.formats.last();
        self.has_left_earlier_formats =
            present.is_some_and(|it| it.parse(&done.entry.name).is_some());
        // Two formats can name a file each in one second.
        if self.queue.front().is_none_or(|it| it.time != done.time) {
            self.through = Some(done.time);
        }
    }

    /// Ends the pass short of the first file in the queue.
    pub fn stall(&mut self) {
        self.queue.clear();
        (self.unlisted, self.expected, self.sure_through) = (None, None, None);
    }
}
