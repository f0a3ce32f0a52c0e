//! Takes a partition's events from the hub, and asks where they end.

mod probe;
mod reader;

pub(super) use probe::{ProbeResult, Prober};
pub(super) use reader::{Read, Reader};
