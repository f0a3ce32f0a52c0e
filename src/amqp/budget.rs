//! The memory that all links together may fill with what the hub has sent ahead.

use std::time::Instant;

use super::frame::FRAME_BYTES;

const LARGEST_SHARE: usize = 8 << 20;
/// A link earns at most this many times the bytes that it has lately had.
const MOST_GROWTH: usize = 4;

#[derive(Debug)]
pub(crate) struct Budget {
    limit: usize,
    /// In messages that wait to be taken.
    pub(super) whole_bytes: usize,
    /// In messages that have begun to arrive.
    pub(super) partial_bytes: usize,
    /// Those that read events, quiet or not.
    pub(super) links: usize,
    began: Instant,
    traffic: Traffic,
}

/// The bytes that have arrived lately. They count half as much with each second.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Traffic {
    bytes: usize,
    /// By the budget's clock, so that each link's traffic fades in step with the sum.
    second: u64,
}

impl Traffic {
    fn at(self, second: u64) -> usize {
        let age = u32::try_from(second.saturating_sub(self.second)).unwrap_or(u32::MAX);
        self.bytes.checked_shr(age).unwrap_or(0)
    }

    fn add(&mut self, bytes: usize, second: u64) {
        (self.bytes, self.second) = (self.at(second).saturating_add(bytes), second);
    }
}

impl Budget {
    pub fn new(limit: usize, now: Instant) -> Self {
        Self {
            limit,
            whole_bytes: 0,
            partial_bytes: 0,
            links: 0,
            began: now,
            traffic: Traffic::default(),
        }
    }

    /// Whether sockets must pause. Never for partial messages alone, which only reading can free.
    pub fn is_spent(&self) -> bool {
        self.whole_bytes + self.partial_bytes >= self.limit && self.whole_bytes > self.limit / 4
    }

    /// Whether partial messages must finish in turn. That comes sooner with many links, since each
    /// may yet send the frame that it has been granted.
    pub(super) fn is_crowded(&self) -> bool {
        let granted = (self.links * FRAME_BYTES).min(self.limit / 4);
        self.partial_bytes + granted >= self.limit / 2
    }

    /// Whether partial messages must be given up. Only a peer that spreads windows which were
    /// granted for small events over many large ones at once can get this far.
    pub(super) fn is_overrun(&self) -> bool {
        self.partial_bytes >= 2 * self.limit + super::LARGEST_MESSAGE
    }

    /// What a link aims to have in flight and waiting: an even part of a sixth of the budget or, if
    /// that is more, as much of it as the link has of the traffic. The rest stays free for events
    /// that turn out larger than those before them.
    pub(super) fn share(&self, link: Traffic, now: Instant) -> usize {
        let (shared, second) = (self.limit / 6, self.second(now));
        // A grant can't be taken back, so little traffic earns little, even if it is all there is.
        let all = self.traffic.at(second).max(shared / MOST_GROWTH).max(1);
        let earned = shared as f64 * link.at(second) as f64 / all as f64;
        let even = shared / self.links.max(1);
        // When memory is tight, traffic shows only whose turn it last was, and each in turn would earn it all.
        let is_tight = self.is_crowded() || self.whole_bytes + self.partial_bytes >= self.limit / 2;
        let share = if is_tight {
            even
        } else {
            even.max(earned as usize)
        };
        share.min(LARGEST_SHARE)
    }

    /// Returns how much the link has lately had.
    pub(super) fn note_arrival(&mut self, link: &mut Traffic, bytes: usize, now: Instant) -> usize {
        let second = self.second(now);
        link.add(bytes, second);
        self.traffic.add(bytes, second);
        link.bytes
    }

    fn second(&self, now: Instant) -> u64 {
        now.saturating_duration_since(self.began).as_secs()
    }
}
