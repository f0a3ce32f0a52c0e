pub(super) mod fixtures;
mod metrics;
