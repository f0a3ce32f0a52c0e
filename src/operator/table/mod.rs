//! All that is particular to `EventHubTable`. The decisions, in [`plan`], [`build`] and [`status`],
//! are pure, and [`reconciler`] acts on them.

mod archive;
mod build;
mod gauges;
mod kind;
mod plan;
mod reconciler;
mod status;
#[cfg(test)]
pub(super) mod tests;

pub(super) use reconciler::TableReconciler;
