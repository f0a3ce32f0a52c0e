//! Copies one partition into files, exactly once. `docs/guarantees.md` explains the protocol.
//!
//! The hub, the storage, the clock and chance are all parameters, so that the simulation runs the
//! very code that a worker runs.

mod checkpoint;
mod context;
mod copier;
mod partition;
mod progress;
mod read;
#[cfg(test)]
mod simulation;
mod start;
mod window;
mod write;

pub(crate) use checkpoint::{read_end, read_summary};
pub(crate) use context::{
    Announcer, CleanupPolicy, Clock, HubContext, HubState, Link, LinkEnd, MemoryBudget, Notice,
    PartitionContext, Presence, ProcessContext, ReadFrom, Settings, Source, Start, Until, backoff,
};
pub(crate) use copier::Outcome;
pub(crate) use partition::capture_partition;
pub(crate) use progress::{Claim, CommittedFile, Observer, Origin, Progress, SharedProgress};
pub(crate) use read::first_event;
pub(crate) use window::Trigger;
