//! What the parts of a partition are given: settings, the hub, storage, the clock and retries.

mod announcer;
mod backoff;
mod halt;
mod memory;
mod partition;
mod pool;
mod presence;
mod retrying;
mod settings;
mod shared;
mod source;
mod spares;

pub(crate) use announcer::{Announcer, Notice};
pub(crate) use backoff::backoff;
pub(super) use halt::Halt;
pub(crate) use memory::MemoryBudget;
pub(crate) use partition::PartitionContext;
pub(super) use pool::{Admitted, Charge};
pub(crate) use presence::Presence;
pub(super) use presence::{BEAT, ShownClaim, WATCH, write_rejected};
pub(super) use retrying::{RetryState, retry};
pub(crate) use settings::{Settings, Start, Until};
pub(crate) use shared::{CleanupPolicy, Clock, HubContext, ProcessContext};
pub(crate) use source::{HubState, Link, LinkEnd, ReadFrom, Source};
