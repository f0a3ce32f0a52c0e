//! All that is particular to `EventHubCapture`. The decisions, in [`build`], [`rollout`] and
//! [`status`], are pure, and [`reconciler`] acts on them.

mod build;
mod elders;
mod gauges;
mod kind;
mod readiness;
mod reconciler;
mod rollout;
mod status;
#[cfg(test)]
mod tests;

pub(super) use reconciler::CaptureReconciler;
