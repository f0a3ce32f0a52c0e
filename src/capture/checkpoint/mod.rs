//! A partition's checkpoint: its stored form, and the writes of the process that owns it.

mod announce;
mod empty_run;
mod format;
mod outbox;
mod owned;
mod position;
mod summary;
mod upkeep;

pub(super) use announce::{announce_all, keep_announcing, make_room_for_notice};
pub(super) use empty_run::EmptyRun;
pub(super) use format::{Checkpoint, Intent, Owner, damaged_checkpoint};
pub(super) use owned::{Advance, OwnedCheckpoint};
pub(super) use position::Position;
pub(crate) use summary::{read_end, read_summary};
pub(super) use upkeep::keep_up;
