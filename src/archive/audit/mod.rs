//! Checks that one partition's files are whole. It is told what they hold, and reads nothing.

mod conclusion;
mod coverage;
mod edges;
mod evidence;
mod files;
mod finding;
mod numbers;
mod pace;
#[cfg(test)]
mod tests;
mod timeline;

pub(crate) use conclusion::Conclusion;
pub(crate) use coverage::{Coverage, Earlier};
pub(crate) use evidence::{CheckpointSummary, Evidence, HubView};
pub(crate) use files::{Audit, Rules};
pub(crate) use finding::{Finding, Kind};
