//! When a namespace's throughput units may be lowered, and to what.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp};

use super::usage::{self, LOOK_BACK, METRICS_LAG, Minute};
use crate::api::AutoDeflate;

/// An hour is billed at its peak, so an earlier step saves nothing and knows less. A later one
/// might finish in the next hour.
const STEP_MINUTES: Range<i64> = 50..57;
/// Whoever changed the namespace may know of load to come.
const AFTER_OTHERS: SignedDuration = SignedDuration::from_hours(2);
/// Keeps to one step an hour.
const AFTER_OWN: SignedDuration = SignedDuration::from_mins(30);
/// Readers are throttled without a trace in the metrics, so our own lag is the only sign.
const MOST_LAG_SECONDS: u64 = 60;

/// A namespace as Resource Manager describes it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Provisioned {
    pub units: i32,
    /// Only the Standard tier has it.
    pub auto_inflate: bool,
    /// No operation is under way.
    pub settled: bool,
    pub updated: Option<Timestamp>,
}

/// What the worker sees of its own partitions: a check on the metrics.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct OwnLoad {
    pub ingress_units: f64,
    pub lag_seconds: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Evidence<'a> {
    pub namespace: &'a Provisioned,
    pub minutes: &'a [Minute],
    pub own: OwnLoad,
    pub changed_by_others: Option<Timestamp>,
    pub changed_by_us: Option<Timestamp>,
    pub now: Timestamp,
}

/// Why the units stay as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hold {
    AutoInflateOff,
    NamespaceBusy,
    MetricsMissing,
    NothingToSave,
    RecentThrottling,
    CatchingUp,
    RecentChange,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Decision {
    Hold(Hold),
    Lower {
        to: i32,
        /// The most units that any minute of the last hour took.
        peak: f64,
        /// It is late enough in the hour.
        is_due: bool,
    },
}

pub(crate) fn decide(settings: &AutoDeflate, evidence: Evidence) -> Decision {
    let Evidence {
        namespace,
        minutes,
        own,
        now,
        ..
    } = evidence;
    let span = LOOK_BACK + METRICS_LAG;
    let measured = usage::peak(minutes, span, now).unwrap_or(0.0);
    let peak = measured.max(own.ingress_units);
    let needed = (100.0 * peak / f64::from(settings.target_utilization_percent)).ceil();
    let to = (needed as i32).max(settings.min_units);
    // Monitor can fill minutes that it knows nothing of with zeros.
    let is_contradicted =
        own.ingress_units > 0.0 && usage::peak(minutes, 2 * METRICS_LAG, now) == Some(0.0);
    let is_within =
        |time: Option<Timestamp>, span| time.is_some_and(|time| now.duration_since(time) < span);
    let holds = [
        (Hold::AutoInflateOff, !namespace.auto_inflate),
        (Hold::NamespaceBusy, !namespace.settled),
        (
            Hold::MetricsMissing,
            !usage::is_complete(minutes, now) || is_contradicted,
        ),
        (Hold::NothingToSave, to >= namespace.units),
        (
            Hold::RecentThrottling,
            usage::within(minutes, span, now).any(|minute| minute.throttled),
        ),
        (Hold::CatchingUp, own.lag_seconds > MOST_LAG_SECONDS),
        (
            Hold::RecentChange,
            is_within(evidence.changed_by_others, AFTER_OTHERS),
        ),
        (
            Hold::RecentChange,
            is_within(evidence.changed_by_us, AFTER_OWN),
        ),
    ];
    match holds.into_iter().find(|(_, applies)| *applies) {
        Some((hold, _)) => Decision::Hold(hold),
        None => Decision::Lower {
            to,
            peak,
            is_due: STEP_MINUTES.contains(&(now.as_second() / 60 % 60)),
        },
    }
}

impl Hold {
    /// The reason in status, which is public.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::AutoInflateOff => "AutoInflateOff",
            Self::NamespaceBusy => "NamespaceBusy",
            Self::MetricsMissing => "MetricsMissing",
            Self::NothingToSave => "NothingToSave",
            Self::RecentThrottling => "RecentThrottling",
            Self::CatchingUp => "CatchingUp",
            Self::RecentChange => "RecentChange",
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::AutoInflateOff => {
                "autoDeflate acts only where auto-inflate would undo a wrong step, and it is off. Turn it on (the \
                 Standard tier has it), or remove spec.throughput.autoDeflate"
            }
            Self::NamespaceBusy => "an operation on the namespace has not succeeded yet",
            Self::MetricsMissing => "Azure Monitor lacks some of the last hour's traffic",
            Self::NothingToSave => {
                "the last hour's peak, or minUnits, needs the units that there are"
            }
            Self::RecentThrottling => "the namespace throttled requests in the last hour",
            Self::CatchingUp => "capture is behind the hub",
            Self::RecentChange => "the namespace was changed recently",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_holds_keep_their_released_names() {
        for (hold, name) in [
            (Hold::AutoInflateOff, "AutoInflateOff"),
            (Hold::NamespaceBusy, "NamespaceBusy"),
            (Hold::MetricsMissing, "MetricsMissing"),
            (Hold::NothingToSave, "NothingToSave"),
            (Hold::RecentThrottling, "RecentThrottling"),
            (Hold::CatchingUp, "CatchingUp"),
            (Hold::RecentChange, "RecentChange"),
        ] {
            assert_eq!(hold.as_str(), name);
        }
    }
}
