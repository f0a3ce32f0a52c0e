//! The scaling rules. They are pure: time and measurements are passed in.

mod auto_deflate;
mod catch_up;
mod history;
mod smoothing;
#[cfg(test)]
mod tests;
mod units;
mod usage;
mod workers;

pub(crate) use auto_deflate::{Decision, Evidence, Hold, OwnLoad, Provisioned, decide};
pub(crate) use catch_up::CatchUp;
pub(crate) use history::{History, UnitsChange};
pub(crate) use smoothing::SmoothedUnits;
pub(crate) use units::{BYTES_OUT_PER_UNIT, EVENTS_OUT_PER_UNIT, ingress_units, required_units};
pub(crate) use usage::{LOOK_BACK, METRICS_LAG, Minute, utilization_percent};
pub(crate) use workers::{HubLoad, UNMEASURED_LIMIT, scale_workers};
