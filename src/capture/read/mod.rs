//! Takes a partition's events from the hub, and asks where they end.

mod probe;
mod reader;
mod sample;

pub(super) use probe::{ProbeResult, Prober};
pub(super) use reader::{Read, Reader};
pub(crate) use sample::first_event_from;
