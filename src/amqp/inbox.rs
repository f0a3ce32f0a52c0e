//! Joins a link's frames into messages, and keeps them until they are taken.

use std::collections::VecDeque;

use super::Budget;
use super::ending::{Ending, LARGEST_MESSAGE};
use super::frame::FRAME_BYTES;
use super::performative::Transfer;

/// What a waiting message takes beyond its own bytes.
pub(super) const OVERHEAD: usize = 64;
const PLACES_AT_REST: usize = 32;

#[derive(Default)]
pub(super) struct Inbox {
    whole: VecDeque<Vec<u8>>,
    pub whole_bytes: usize,
    /// In pieces, since one growing buffer would be copied again and again.
    partial: Option<Vec<Vec<u8>>>,
    partial_bytes: usize,
}

impl Inbox {
    pub fn is_empty(&self) -> bool {
        self.whole.is_empty()
    }

    pub fn is_in_message(&self) -> bool {
        self.partial.is_some()
    }

    pub fn add(&mut self, frame: &Transfer, budget: &mut Budget) -> Result<(), Ending> {
        let payload = frame.payload;
        if frame.aborted {
            self.drop_partial(budget);
        } else if self.partial_bytes + payload.len() > LARGEST_MESSAGE {
            return Err(Ending::TooLarge);
        } else if frame.more {
            if budget.is_overrun() {
                return Err(Ending::GivenUp);
            }
            let pieces = self.partial.get_or_insert_default();
            match pieces.last_mut() {
                Some(last) if last.len() + payload.len() <= FRAME_BYTES => last.extend(payload),
                _ => pieces.push(payload.to_vec()),
            }
            self.partial_bytes += payload.len();
            budget.partial_bytes += payload.len();
        } else {
            // The first piece can often grow where it is.
            let mut pieces = self.partial.take().into_iter().flatten();
            let mut message = pieces.next().unwrap_or_default();
            message.reserve_exact(self.partial_bytes + payload.len() - message.len());
            pieces.for_each(|piece| message.extend(piece));
            message.extend_from_slice(payload);
            self.drop_partial(budget);
            self.whole_bytes += message.len() + OVERHEAD;
            budget.whole_bytes += message.len() + OVERHEAD;
            self.whole.push_back(message);
        }
        Ok(())
    }

    pub fn take(&mut self, budget: &mut Budget) -> Option<Vec<u8>> {
        let message = self.whole.pop_front()?;
        if self.whole.is_empty() {
            // Or every link that was once busy would keep room for a thousand.
            self.whole.shrink_to(PLACES_AT_REST);
        }
        self.whole_bytes -= message.len() + OVERHEAD;
        budget.whole_bytes -= message.len() + OVERHEAD;
        Some(message)
    }

    pub fn drop_partial(&mut self, budget: &mut Budget) {
        self.partial = None;
        budget.partial_bytes -= std::mem::take(&mut self.partial_bytes);
    }

    pub fn clear(&mut self, budget: &mut Budget) {
        self.drop_partial(budget);
        self.whole = VecDeque::new();
        budget.whole_bytes -= std::mem::take(&mut self.whole_bytes);
    }
}
