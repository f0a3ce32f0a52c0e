//! The part of an archive that a command is asked for.

use std::ops::RangeInclusive;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

/// No file's name is further than this from its events, late ones aside.
const LONGEST_WINDOW: SignedDuration = SignedDuration::from_hours(1);

/// Enqueued times, from `from` up to and not including `to`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct TimeRange {
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
}

impl TimeRange {
    pub fn is_bounded(self) -> bool {
        self.from.or(self.to).is_some()
    }

    pub fn holds(self, time: Timestamp) -> bool {
        self.from.is_none_or(|from| from <= time) && !self.is_over_at(time)
    }

    /// The times in the names of files that may be needed.
    pub fn name_times(self) -> RangeInclusive<Timestamp> {
        let first = self
            .from
            .and_then(|from| from.checked_sub(LONGEST_WINDOW).ok());
        let last = self.to.and_then(|to| to.checked_add(LONGEST_WINDOW).ok());
        first.unwrap_or(Timestamp::MIN)..=last.unwrap_or(Timestamp::MAX)
    }

    pub fn is_over_at(self, time: Timestamp) -> bool {
        self.to.is_some_and(|to| to <= time)
    }
}
