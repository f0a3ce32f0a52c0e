//! The grid of windows.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// How long after its stamp an event may become visible, and how far our clock may run ahead of
/// the hub's, without the event being late.
pub(super) const GRACE: SignedDuration = SignedDuration::from_secs(2);

/// From `start` up to, and not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Window {
    pub start: Timestamp,
    pub end: Timestamp,
}

impl Window {
    pub fn holding(time: Timestamp, interval_seconds: i64) -> Self {
        let start = second_of(time).div_euclid(interval_seconds) * interval_seconds;
        Self {
            start: at_second(start),
            end: at_second(start + interval_seconds),
        }
    }

    /// The time in the name of this window's next file.
    pub fn name_time(self, previous: Option<Timestamp>, first_event: Timestamp) -> Timestamp {
        match previous {
            Some(previous) if previous >= self.start => {
                second_after(previous).max(at_second(second_of(first_event)))
            }
            _ => self.start,
        }
    }

    /// Whether another file could follow the one named for `name_time`.
    pub fn has_name_after(self, name_time: Timestamp) -> bool {
        second_after(name_time) < self.end
    }
}

pub(super) fn second_after(time: Timestamp) -> Timestamp {
    at_second(second_of(time) + 1)
}

fn second_of(time: Timestamp) -> i64 {
    time.as_millisecond().div_euclid(1000)
}

fn at_second(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap_or(if second < 0 {
        Timestamp::MIN
    } else {
        Timestamp::MAX
    })
}

/// What closed a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Trigger {
    /// The end of its window, or of the events before a gap.
    Time,
    Size,
    Shutdown,
}

impl Trigger {
    /// Public: it appears in status, metrics and the log.
    pub fn name(self) -> &'static str {
        match self {
            Self::Time => "Time",
            Self::Size => "Size",
            Self::Shutdown => "Shutdown",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(clock: &str) -> Timestamp {
        format!("2026-01-01T{clock}Z").parse().unwrap()
    }

    #[test]
    fn the_grid_counts_from_the_epoch_and_an_end_belongs_to_the_next_window() {
        let window = Window {
            start: at("12:00:00"),
            end: at("12:05:00"),
        };
        assert_eq!(Window::holding(at("12:04:59.999"), 300), window);
        assert_eq!(Window::holding(at("12:05:00"), 300).start, window.end);
        assert_eq!(Window::holding(at("12:00:00"), 7).start, at("11:59:57"));
    }

    #[test]
    fn a_first_file_is_named_for_the_start_and_a_further_one_for_its_first_event() {
        let window = Window::holding(at("12:00:00"), 300);
        assert_eq!(window.name_time(None, at("12:03:00")), at("12:00:00"));
        assert_eq!(
            window.name_time(Some(at("11:59:59")), at("12:03:00")),
            at("12:00:00")
        );
        assert_eq!(
            window.name_time(Some(at("12:00:00")), at("12:03:00.7")),
            at("12:03:00")
        );
        assert_eq!(
            window.name_time(Some(at("12:03:00")), at("12:03:00.9")),
            at("12:03:01")
        );
        assert!(window.has_name_after(at("12:04:58")));
        assert!(!window.has_name_after(at("12:04:59")));
    }
}
