//! Joins a link's frames into messages, and keeps them until they are taken.

use std::collections::VecDeque;

use bytes::{Bytes, BytesMut};

use super::Budget;
use super::ending::{Ending, LARGEST_MESSAGE};
use super::frame::FRAME_BYTES;
use super::performative::Transfer;

/// What a waiting message takes beyond its own bytes.
pub(super) const OVERHEAD: usize = 64;
const PLACES_AT_REST: usize = 32;
/// Up to this size, allocating for a message costs more than copying it, so neighbours share a slab.
const SMALL_MESSAGE: usize = 4 << 10;
const LARGEST_SLAB: usize = 32 << 10;
/// A slab is this part of its link's recent traffic, so that many links waste no more than one.
const TRAFFIC_PER_SLAB: usize = 256;

#[derive(Default)]
pub(super) struct Inbox {
    whole: VecDeque<Bytes>,
    /// What is left of the newest slab.
    slab: BytesMut,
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

    pub fn add(
        &mut self,
        frame: &Transfer,
        traffic: usize,
        budget: &mut Budget,
    ) -> Result<(), Ending> {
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
            let message = match self.partial.take() {
                None if payload.len() <= SMALL_MESSAGE => self.in_slab(payload, traffic),
                pieces => joined(pieces.unwrap_or_default(), payload),
            };
            self.drop_partial(budget);
            self.whole_bytes += message.len() + OVERHEAD;
            budget.whole_bytes += message.len() + OVERHEAD;
            self.whole.push_back(message);
        }
        Ok(())
    }

    fn in_slab(&mut self, message: &[u8], traffic: usize) -> Bytes {
        if self.slab.capacity() < message.len() {
            let bytes = LARGEST_SLAB.min(traffic / TRAFFIC_PER_SLAB);
            self.slab = BytesMut::with_capacity(bytes.max(message.len()));
        }
        self.slab.extend_from_slice(message);
        self.slab.split().freeze()
    }

    pub fn take(&mut self, budget: &mut Budget) -> Option<Bytes> {
        let message = self.whole.pop_front()?;
        if self.whole.is_empty() {
            // Or every link that was once busy would keep room for a thousand.
            self.whole.shrink_to(PLACES_AT_REST);
            self.slab = BytesMut::new();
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
        (self.whole, self.slab) = Default::default();
        budget.whole_bytes -= std::mem::take(&mut self.whole_bytes);
    }
}

fn joined(pieces: Vec<Vec<u8>>, last: &[u8]) -> Bytes {
    let bytes = pieces.iter().map(Vec::len).sum::<usize>() + last.len();
    // The first piece can often grow where it is.
    let mut pieces = pieces.into_iter();
    let mut message = pieces.next().unwrap_or_default();
    message.reserve_exact(bytes - message.len());
    pieces.for_each(|piece| message.extend(piece));
    message.extend_from_slice(last);
    message.into()
}
