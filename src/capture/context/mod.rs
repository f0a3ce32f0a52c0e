//! What the parts of a partition are given: settings, the hub, storage, the clock and retries.

mod announcer;
mod halt;
mod memory;
mod partition;
mod settings;
mod source;

pub(crate) use announcer::{Announcer, Notice};
pub(super) use halt::Halt;
pub(crate) use memory::MemoryBudget;
pub(crate) use partition::{Capture, Clock, backoff};
pub(super) use partition::{Context, RetryState};
pub(crate) use settings::{Settings, Start, Until};
pub(crate) use source::{HubState, Link, LinkEnd, ReadFrom, Source};
