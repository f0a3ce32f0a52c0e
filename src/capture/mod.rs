//! Copies one partition into files, exactly once. `docs/guarantees.md` explains the protocol.
//!
//! The hub, the storage, the clock and chance are all parameters, so that the simulation runs the
//! very code that a worker runs.

mod checkpoint;
mod claim;
mod commit;
mod context;
mod copier;
mod file;
mod halt;
mod ingress;
mod ledger;
mod memory;
mod outbox;
mod partition;
mod position;
mod probe;
mod progress;
mod reader;
mod recovery;
mod settings;
#[cfg(test)]
mod simulation;
mod source;
mod summary;
mod takeover;
mod window;
mod writer;

pub(crate) use checkpoint::Trigger;
pub(crate) use context::{Capture, Clock, backoff};
pub(crate) use memory::Share;
pub(crate) use outbox::{Announcer, Notice};
pub(crate) use partition::{Outcome, capture_partition};
pub(crate) use progress::{CommittedFile, Observer, Progress, SharedProgress};
pub(crate) use settings::{Settings, Start, Until};
pub(crate) use source::{HubState, Link, LinkEnd, ReadFrom, Source};
pub(crate) use summary::read_summary;
