//! What a partition tells the outside.

mod ingress;
mod observer;
mod state;

pub(crate) use observer::{Claim, CommittedFile, Observer, Origin};
pub(super) use state::Activity;
pub(crate) use state::{Progress, SharedProgress};
