//! Brings a partition to where copying can begin: claimed, with a position and nothing pending.

mod claim;
mod own_files;
mod recovery;
mod takeover;

pub(super) use claim::Claimant;
pub(super) use recovery::recover;
