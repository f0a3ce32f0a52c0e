//! The memory that all links together may fill with what the hub has sent ahead.

use std::time::{Duration, Instant};

const LARGEST_SHARE: usize = 8 << 20;
/// A link counts as busy for one to two of these after it last moved an event.
const PERIOD: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub(crate) struct Budget {
    limit: usize,
    /// In messages that wait to be taken.
    pub(super) whole_bytes: usize,
    /// In messages that have begun to arrive.
    pub(super) partial_bytes: usize,
    period_began: Instant,
    busy_links: usize,
    busy_links_before: usize,
}

impl Budget {
    pub fn new(limit: usize, now: Instant) -> Self {
        Self {
            limit,
            whole_bytes: 0,
            partial_bytes: 0,
            period_began: now,
            busy_links: 0,
            busy_links_before: 0,
        }
    }

    /// Whether sockets must pause. Never for partial messages alone, which only reading can free.
    pub fn is_spent(&self) -> bool {
        self.whole_bytes + self.partial_bytes >= self.limit && self.whole_bytes > self.limit / 4
    }

    /// Whether partial messages must finish in turn.
    pub(super) fn is_crowded(&self) -> bool {
        self.partial_bytes >= self.limit / 2
    }

    /// Whether partial messages must be given up. Only a peer that spreads windows which were
    /// granted for small events over many large ones at once can get this far.
    pub(super) fn is_overrun(&self) -> bool {
        self.partial_bytes >= 2 * self.limit + super::LARGEST_MESSAGE
    }

    /// What one link aims to have in flight and waiting. The shares leave most of the budget free,
    /// for events that turn out larger than those before them.
    pub(super) fn share(&self) -> usize {
        let links = self.busy_links.max(self.busy_links_before).max(1);
        (self.limit / 6 / links).min(LARGEST_SHARE)
    }

    /// `counted` is the link's own note of the period in which it was last counted.
    pub(super) fn note_busy(&mut self, counted: &mut Option<Instant>, now: Instant) {
        if now >= self.period_began + PERIOD {
            self.period_began = now;
            self.busy_links_before = std::mem::take(&mut self.busy_links);
        }
        if counted.replace(self.period_began) != Some(self.period_began) {
            self.busy_links += 1;
        }
    }
}
