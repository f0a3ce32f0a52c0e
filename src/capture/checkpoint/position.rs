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
    /// Where the archive of this hub began, which tells `verify` whether its oldest files are there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_sequence: Option<i64>,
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
    /// After a lost checkpoint: the files may have events up to this time, whatever `newest_time` says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unknown_until: Option<Timestamp>,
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
            first_sequence: Some(next_sequence),
            not_before,
            beginning,
            ..Self::default()
        }
    }

    /// The start of a new hub of the same name. Names and windows go on from where they were.
    pub fn in_new_hub(&self) -> Self {
        Self {
            next_sequence: 0,
            first_sequence: Some(0),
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
        let start = self.not_before.max(self.beginning.map(|it| it.time));
        self.name_time.max(self.newest_time) < Some(window.start)
            && start.max(self.unknown_until) <= Some(window.start)
    }

    /// The window of the next empty file, if no event comes and that is near.
    pub fn next_blank_window(&self, interval_seconds: i64) -> Option<Window> {
        let open = self.open_window(interval_seconds)?;
        let windows = [open, Window::holding(open.end, interval_seconds)];
        let blank = windows.into_iter().find(|window| self.is_blank(*window));
        blank.filter(|_| !self.in_gap)
    }

    pub fn pass_empty_file(&mut self, window: Window) {
        self.name_time = self.name_time.max(Some(window.start));
        self.close_through(window.end);
    }

    pub fn skip_to(&mut self, sequence: i64) {
        if sequence > self.next_sequence {
            if let Some((beginning, _)) = self.beginning.as_mut().zip(self.not_before) {
                beginning.skipped_events += sequence.abs_diff(self.next_sequence);
            }
            self.next_sequence = sequence;
            self.offset = None;
            if self.not_before.is_some() {
                self.first_sequence = Some(sequence);
            }
        }
    }

    pub fn close_through(&mut self, time: Timestamp) {
        self.closed_time = self.closed_time.max(Some(time));
        // Until a file lies beyond it, the window of another interval can reach back over it.
        self.unknown_until
            .take_if(|until| Some(*until) <= self.name_time);
    }

    /// Notes that no lost event is later than `time`, which passes over the windows before it.
    pub fn end_gap(&mut self, time: Timestamp) {
        self.in_gap = false;
        self.newest_time = self.newest_time.max(Some(time));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn first_blank_window(position: &Position) -> Option<i64> {
        (0..60).find(|second| position.is_blank(Window::holding(at(*second), 5)))
    }

    #[test]
    fn no_window_before_the_start_is_blank_even_once_an_event_has_reached_it() {
        let beginning = Beginning {
            time: at(28),
            skipped_events: 3,
        };
        let position = Position {
            beginning: Some(beginning),
            ..Position::default()
        };
        assert_eq!(first_blank_window(&position), Some(30));
    }

    #[test]
    fn no_window_that_a_found_file_may_cover_is_blank() {
        let mut position = Position {
            newest_time: Some(at(8)),
            unknown_until: Some(at(30)),
            ..Position::default()
        };
        position.close_through(at(25));
        assert_eq!(first_blank_window(&position), Some(30));
        position.close_through(at(30));
        assert!(!position.is_blank(Window::holding(at(30), 7)));
        position.pass_empty_file(Window::holding(at(30), 5));
        assert_eq!(position.unknown_until, None);
    }
}
