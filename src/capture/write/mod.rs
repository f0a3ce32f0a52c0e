//! Turns events into files, and commits them.

mod commit;
mod file;
mod writer;

pub(super) use commit::{Observed, Written, advance, commit_blob};
pub(super) use file::{FileInProgress, name_conflict};
pub(super) use writer::Writer;
