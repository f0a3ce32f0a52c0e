//! When a connection owes a heartbeat, and when it has been silent or unused for too long.

use std::time::{Duration, Instant};

use super::settings::CONTAINER;
use crate::sandbox::connections::Rules;
use crate::sandbox::refusal::{Condition, Refusal};

/// Why a connection's time is up, with the period that it was allowed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Lapse {
    Silent(Duration),
    Unused(Duration),
}

impl Lapse {
    /// In Azure's words.
    pub(super) fn refusal(self) -> Refusal {
        Condition::ConnectionForced.because(match self {
            Self::Silent(period) => format!(
                "The connection was inactive for more than the allowed {} milliseconds and is closed by container '{CONTAINER}'.",
                period.as_millis()
            ),
            Self::Unused(period) => format!(
                "The connection was closed by container '{CONTAINER}' because it did not have any active links in the past {} milliseconds.",
                period.as_millis()
            ),
        })
    }
}

pub(super) struct Timers {
    idle_timeout: Option<Duration>,
    unused_timeout: Option<Duration>,
    /// The idle time-out that the client announced.
    pub(super) client_timeout: Option<Duration>,
    pub(super) last_heard: Instant,
    pub(super) last_written: Instant,
    unused_since: Option<Instant>,
}

impl Timers {
    pub(super) fn new(rules: &Rules, now: Instant) -> Self {
        Self {
            idle_timeout: rules.idle_timeout,
            unused_timeout: rules.unused_timeout,
            client_timeout: None,
            last_heard: now,
            last_written: now,
            unused_since: Some(now),
        }
    }

    pub(super) fn note_use(&mut self, is_used: bool, now: Instant) {
        self.unused_since = (!is_used).then(|| self.unused_since.unwrap_or(now));
    }

    /// At a third of the client's time-out, so that a late one still comes within half.
    pub(super) fn next_heartbeat(&self) -> Option<Instant> {
        Some(self.last_written + self.client_timeout? / 3)
    }

    /// What will end the connection, and when, unless the client does something.
    pub(super) fn next_lapse(&self) -> Option<(Instant, Lapse)> {
        let silent = self
            .idle_timeout
            .map(|period| (self.last_heard + period, Lapse::Silent(period)));
        let unused = self
            .unused_since
            .zip(self.unused_timeout)
            .map(|(since, period)| (since + period, Lapse::Unused(period)));
        silent.into_iter().chain(unused).min_by_key(|(at, _)| *at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::Config;

    #[test]
    fn by_default_silence_lasts_240_seconds_and_disuse_300_from_the_last_link() {
        let start = Instant::now();
        let seconds = Duration::from_secs;
        let at = |second| start + seconds(second);
        let (silent, unused) = (Lapse::Silent(seconds(240)), Lapse::Unused(seconds(300)));
        let mut timers = Timers::new(&Rules::new(&Config::default()), start);
        assert_eq!(timers.next_lapse(), Some((at(240), silent)));

        timers.last_heard = at(200);
        timers.note_use(false, at(200));
        assert_eq!(timers.next_lapse(), Some((at(300), unused)));
        timers.note_use(true, at(200));
        assert_eq!(timers.next_lapse(), Some((at(440), silent)));

        timers.note_use(false, at(210));
        timers.last_heard = at(400);
        assert_eq!(timers.next_lapse(), Some((at(510), unused)));
    }

    #[test]
    fn heartbeats_are_due_within_half_the_clients_time_out_and_only_if_it_has_one() {
        let start = Instant::now();
        let mut timers = Timers::new(&Rules::new(&Config::default()), start);
        assert_eq!(timers.next_heartbeat(), None);
        timers.client_timeout = Some(Duration::from_secs(60));
        timers.last_written = start + Duration::from_secs(100);
        let due = timers.next_heartbeat().unwrap() - start;
        assert!((101..=130).contains(&due.as_secs()), "{due:?}");
    }
}
