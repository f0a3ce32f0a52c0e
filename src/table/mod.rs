//! Loads an archive into a Delta table, each event exactly once. `docs/tables.md` explains how.
//!
//! The Delta kernel blocks and the work is mostly computing, so this is plain code for a thread of
//! its own. Storage and the clock are parameters, so that the simulation runs what a worker runs.

mod blocking;
mod context;
mod data_file;
mod folder;
mod load;
mod log;
mod place;
mod progress;
mod rows;
#[cfg(test)]
mod simulation;
mod sink;
mod source;
mod upkeep;
mod writer;

pub(crate) use blocking::Blocking;
pub(crate) use context::{Checkpoints, Context, Settings, Source};
pub(crate) use folder::TableFolder;
pub(crate) use log::inspect;
#[cfg(test)]
pub(crate) use progress::Commit;
pub(crate) use progress::{Contents, Progress, SharedProgress};
pub(crate) use rows::{BodyFormat, Column, Growth, PartitionId, Shape, Splitter, Survey};
pub(crate) use source::{could_hold_files, find_partitions};
pub(crate) use writer::{Extent, Writer};
