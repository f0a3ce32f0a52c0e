//! Blocks that have been sent, kept for the next. The allocator would give their pages back, and
//! each would then cost a fault.

/// Enough for the blocks that come back together from one partition.
const MOST: usize = 4;

#[derive(Default)]
pub(super) struct Spares(Vec<Vec<u8>>);

impl Spares {
    pub fn take(&mut self) -> Option<Vec<u8>> {
        self.0.pop()
    }

    pub fn keep(&mut self, mut block: Vec<u8>) {
        if self.0.len() < MOST {
            block.clear();
            self.0.push(block);
        }
    }

    pub fn shrink_to(&mut self, bytes: usize) {
        while self.0.iter().map(Vec::capacity).sum::<usize>() > bytes {
            self.0.pop();
        }
    }
}
