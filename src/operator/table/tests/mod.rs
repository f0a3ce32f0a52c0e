mod argo;
mod build;
mod completeness;
mod figures;
mod fixtures;
mod health;
pub(in crate::operator) mod metrics;
