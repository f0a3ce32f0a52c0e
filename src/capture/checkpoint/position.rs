//! How far a partition has come.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::archive::{Beginning, PartitionState};
use crate::capture::context::{ReadFrom, Start};
use crate::capture::window::{Window, second_after};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Position {
    /// Every event before this one is archived, reported lost, or from before the start.
    pub next_sequence: i64,
    /// The offset of the event before that one, if we saw it.
    pub offset: Option<String>,
    /// The start time, until an event has reached it.
    pub not_before: Option<Timestamp>,
    /// The time in the newest file's name.
    pub name_time: Option<Timestamp>,
    /// The latest enqueued time of any event archived or lost.
    pub newest_time: Option<Timestamp>,
    /// Every window before this time is closed.
    pub closed_time: Option<Timestamp>,
    /// Events were lost, and it is not yet known up to what time. No window can be called empty.
    pub in_gap: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub beginning: Option<Beginning>,
}

impl Position {
    pub fn starting(start: Start, partition: PartitionState) -> Self {
        let (next_sequence, not_before) = match start {
            Start::FirstEvent | Start::Archive => (0, None),
            Start::Earliest => (partition.first, None),
            Start::Time(time) if partition.last_time.is_some_and(|last| last < time) => {
                (partition.end, Some(time))
            }
            Start::Time(time) => (partition.first, Some(time)),
        };
        let beginning = not_before.map(|time| Beginning {
            time,
            skipped_events: next_sequence.abs_diff(partition.first),
        });
        Self {
            next_sequence,
            not_before,
            beginning,
            ..Self::default()
        }
    }

    /// The start of a new hub of the same name. Names and windows go on from where they were.
    pub fn in_new_hub(&self) -> Self {
        Self {
            next_sequence: 0,
            offset: None,
            not_before: None,
            in_gap: true,
            ..self.clone()
        }
    }

    pub fn read_from(&self) -> ReadFrom {
        match (self.not_before, &self.offset) {
            (Some(time), _) => ReadFrom::Time(time),
            (None, Some(offset)) => ReadFrom::AfterOffset(offset.clone()),
            (None, None) => ReadFrom::Sequence(self.next_sequence),
        }
    }

    /// The window that the next file belongs to. There is none until the partition's files begin.
    pub fn open_window(&self, interval_seconds: i64) -> Option<Window> {
        let time = self
            .closed_time
            .max(self.name_time.map(second_after))
            .max(self.newest_time)?;
        Some(Window::holding(time, interval_seconds))
    }

    /// Whether the window has neither a file nor an event. One that began before the start may
    /// have had events that were passed over.
    pub fn is_blank(&self, window: Window) -> bool {
        self.name_time.max(self.newest_time) < Some(window.start)
            && self.not_before <= Some(window.start)
    }

    pub fn skip_to(&mut self, sequence: i64) {
        if sequence > self.next_sequence {
            if let Some((beginning, _)) = self.beginning.as_mut().zip(self.not_before) {
                beginning.skipped_events += sequence.abs_diff(self.next_sequence);
            }
            self.next_sequence = sequence;
            self.offset = None;
        }
    }

    pub fn close_through(&mut self, time: Timestamp) {
        self.closed_time = self.closed_time.max(Some(time));
    }

    /// Notes that no lost event is later than `time`, which passes over the windows before it.
    pub fn end_gap(&mut self, time: Timestamp) {
        self.in_gap = false;
        self.newest_time = self.newest_time.max(Some(time));
    }
}
