//! Storage's time, from the dates on its replies. It is the one clock that all workers share.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use jiff::Timestamp;
use tokio::time::Instant;

/// A date is cut to the second, so the latest of several is the nearest to the truth.
const REPLIES_KEPT: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct StorageClock(Mutex<VecDeque<(Timestamp, Instant)>>);

impl StorageClock {
    pub fn note_reply(&self, date: Timestamp) {
        let mut replies = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        replies.truncate(REPLIES_KEPT - 1);
        replies.push_front((date, Instant::now()));
    }

    /// Never ahead of storage, and about a second behind it at most.
    pub fn now(&self) -> Option<Timestamp> {
        let replies = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let times = replies
            .iter()
            .filter_map(|(date, heard)| date.checked_add(heard.elapsed()).ok());
        times.max()
    }
}
