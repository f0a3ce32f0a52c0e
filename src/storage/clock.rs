//! Storage's time, from the dates on its replies. It is the one clock that all workers share.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use tokio::time::Instant;

/// A date is cut to the second and may be heard late, so the one that gives the latest time is the
/// nearest to the truth. It stands for one period or two, and so outlasts a spell of late replies.
const PERIOD: Duration = Duration::from_secs(60);

#[derive(Debug, Default)]
pub(crate) struct StorageClock(Mutex<Periods>);

#[derive(Debug, Default)]
struct Periods {
    /// When it began, and storage's time then.
    present: Option<(Instant, Timestamp)>,
    previous: Option<(Instant, Timestamp)>,
}

impl StorageClock {
    pub fn note_reply(&self, date: Timestamp) {
        let mut periods = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match &mut periods.present {
            Some((began, time)) if began.elapsed() < PERIOD => {
                *time = date
                    .checked_sub(began.elapsed())
                    .unwrap_or(*time)
                    .max(*time);
            }
            present => periods.previous = present.replace((Instant::now(), date)),
        }
    }

    /// Never ahead of storage, and about a second behind it at most.
    pub fn now(&self) -> Option<Timestamp> {
        let periods = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let both = periods.present.iter().chain(&periods.previous);
        both.filter_map(|(began, time)| time.checked_add(began.elapsed()).ok())
            .max()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn late_replies_do_not_put_it_back_but_a_lasting_change_does() {
        let clock = StorageClock::default();
        let at = |second| Timestamp::from_second(second).unwrap();
        clock.note_reply(at(1000));
        for second in 1..=120 {
            tokio::time::advance(Duration::from_secs(1)).await;
            clock.note_reply(at(990 + second));
            let expected = if second < 120 { 1000 } else { 990 };
            assert_eq!(clock.now(), Some(at(expected + second)));
        }
    }
}
