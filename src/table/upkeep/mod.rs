//! Keeps a table quick to read and cheap to store: compaction, checkpoints and deletion.

mod compact;
mod expiry;
mod input;
mod merges;
mod round;

pub(super) use round::Upkeep;
