//! Builds the children that every kind has: one ConfigMap, and one Deployment for each shard.
//!
//! Not a StatefulSet, which would leave a pod on a dead node unreplaced.

mod builder;
mod files;
mod pod;

pub(super) use builder::{Predecessor, Workload};
pub(super) use files::files;
pub(super) use pod::PodPlan;
