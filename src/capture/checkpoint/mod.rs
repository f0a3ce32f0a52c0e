//! A partition's checkpoint: its stored form, and the writes of the process that owns it.

mod announce;
mod format;
mod outbox;
mod owned;
mod position;
mod summary;

pub(super) use announce::{announce_all, keep_announcing, make_room_for_notice};
pub(super) use format::{Checkpoint, Intent, Owner, damaged_checkpoint};
pub(super) use owned::{Advance, OwnedCheckpoint, RENEWAL};
pub(super) use position::Position;
pub(crate) use summary::read_summary;
