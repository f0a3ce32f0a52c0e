//! The block that is being filled, and the open file's account with the pool.

use std::sync::Arc;

use bytes::Bytes;

use crate::capture::context::PartitionContext;

/// It grows by pieces, so that it takes no more than it holds. A busy partition saves joining them
/// by setting a whole block aside, while there is plenty of room.
pub(super) struct OpenBlock {
    cx: Arc<PartitionContext>,
    pieces: Vec<Vec<u8>>,
    /// Sums over the pieces, which are asked for with every event.
    pub bytes: usize,
    pub capacity: usize,
    /// The one piece is to take it all.
    is_set_aside: bool,
    /// The last block was full.
    is_busy: bool,
    accounted: usize,
}

impl OpenBlock {
    pub fn new(cx: Arc<PartitionContext>) -> Self {
        Self {
            cx,
            pieces: Vec::new(),
            bytes: 0,
            capacity: 0,
            is_set_aside: false,
            is_busy: false,
            accounted: 0,
        }
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= self.cx.memory.pool.block_bytes
    }

    /// Whether the encoder's spare room is of more use to others.
    pub fn must_save(&self) -> bool {
        !self.is_busy && !self.cx.memory.pool.is_roomy()
    }

    /// Something to append to, for [`take_back`](Self::take_back).
    pub fn lend(&mut self) -> Vec<u8> {
        let pool = &self.cx.memory.pool;
        if self.is_set_aside {
            self.pieces.pop().unwrap_or_default()
        } else if self.pieces.is_empty() && self.is_busy && pool.is_roomy() {
            self.is_set_aside = true;
            pool.empty_block()
        } else {
            Vec::new()
        }
    }

    pub fn take_back(&mut self, mut piece: Vec<u8>) {
        if !self.is_set_aside {
            piece.shrink_to_fit();
        }
        self.pieces.push(piece);
        self.bytes = self.pieces.iter().map(Vec::len).sum();
        self.capacity = self.pieces.iter().map(Vec::capacity).sum();
    }

    pub fn take(&mut self) -> Bytes {
        let pool = &self.cx.memory.pool;
        let fills_a_block = (pool.block_bytes..=pool.whole_block_bytes()).contains(&self.bytes);
        (self.is_busy, self.is_set_aside) = (self.is_full(), false);
        (self.bytes, self.capacity) = (0, 0);
        let block = match <[_; 1]>::try_from(std::mem::take(&mut self.pieces)) {
            Ok([whole]) => whole,
            Err(pieces) if fills_a_block => {
                let mut block = pool.empty_block();
                pieces.into_iter().for_each(|piece| block.extend(piece));
                block
            }
            Err(pieces) => pieces.concat(),
        };
        pool.charge_block(block)
    }

    /// Tells the pool what the file takes, with `more` that is held elsewhere.
    pub fn account_with(&mut self, more: usize) {
        let bytes = self.capacity + more;
        if std::mem::replace(&mut self.accounted, bytes) != bytes {
            self.cx.memory.set_filling(bytes);
        }
    }
}

impl Drop for OpenBlock {
    fn drop(&mut self) {
        if self.accounted > 0 {
            self.cx.memory.set_filling(0);
        }
    }
}
