//! What a partition tells the outside.

mod ingress;
mod observer;
mod state;

pub(crate) use observer::{CommittedFile, Observer};
pub(super) use state::Activity;
pub(crate) use state::{Progress, SharedProgress};
