//! Keeps a table quick to read and cheap to store: compaction, checkpoints and deletion.

mod compact;
mod expiry;
mod input;
mod keeper;
mod merges;

pub(super) use keeper::Keeper;
