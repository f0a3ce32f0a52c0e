//! Checks that one partition's files are whole. It is told what they hold, and reads nothing.

mod conclusion;
mod evidence;
mod files;
mod finding;
mod numbers;
#[cfg(test)]
mod tests;

pub(crate) use conclusion::Conclusion;
pub(crate) use evidence::{CheckpointSummary, Evidence};
pub(crate) use files::{Audit, Rules};
pub(crate) use finding::{Finding, Kind};
