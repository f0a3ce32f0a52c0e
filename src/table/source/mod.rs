//! Finds the archive's partitions and their new files, with as few listings as will do.

mod cursor;
mod discovery;
mod partitions;
mod read_ahead;
mod schedule;

pub(super) use cursor::Cursor;
pub(crate) use discovery::could_hold_files;
pub(super) use partitions::Partitions;
pub(crate) use partitions::find_partitions;
pub(super) use read_ahead::ReadAhead;
pub(super) use schedule::Schedule;
