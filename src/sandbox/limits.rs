//! Azure's quotas. Sizes and counts are those of the Dedicated tier.

use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use super::refusal::{Condition, Refusal};

pub(super) const MAX_PARTITIONS: usize = 1024;
pub(super) const MAX_BODY_BYTES: usize = 20 << 20;
/// The largest body, and room for its properties.
pub(super) const MAX_MESSAGE_BYTES: usize = MAX_BODY_BYTES + (64 << 10);

// The rates are those of one throughput unit.
const INGRESS_BYTES_PER_SECOND: f64 = 1e6;
const INGRESS_EVENTS_PER_SECOND: f64 = 1000.0;
const EGRESS_BYTES_PER_SECOND: f64 = 2e6;
const EGRESS_EVENTS_PER_SECOND: f64 = 4096.0;
/// Unused time that readers may make up for, so that late timers do not lower the rate.
const SLACK: Duration = Duration::from_millis(100);
/// Unused time that senders may spend at once.
const BURST: Duration = Duration::from_secs(1);

/// Egress is paid for in time, first come first served, so no reader starves.
pub(super) struct Throttle {
    units: NonZeroU32,
    paid_until: Instant,
}

impl Throttle {
    pub(super) fn new(units: NonZeroU32, now: Instant) -> Self {
        Self {
            units,
            paid_until: now,
        }
    }

    /// Charges for what a reader was just sent, and returns when it may have more.
    pub(super) fn charge(&mut self, events: u32, bytes: usize, now: Instant) -> Instant {
        let seconds = (f64::from(events) / EGRESS_EVENTS_PER_SECOND)
            .max(bytes as f64 / EGRESS_BYTES_PER_SECOND);
        let start = self.paid_until.max(now.checked_sub(SLACK).unwrap_or(now));
        self.paid_until = start + Duration::from_secs_f64(seconds) / self.units.get();
        self.paid_until
    }
}

/// Senders are refused where readers are slowed. A batch may overdraw, so that any size gets through.
#[derive(Default)]
pub(super) struct Ingress {
    units: Option<NonZeroU32>,
    paid_until: Option<Instant>,
    /// Until then every send is refused, whatever the units.
    pub(super) busy_until: Option<Instant>,
    pub(super) throttled: u64,
}

impl Ingress {
    pub(super) fn new(units: Option<NonZeroU32>) -> Self {
        Self {
            units,
            ..Self::default()
        }
    }

    pub(super) fn set_units(&mut self, units: Option<NonZeroU32>) {
        (self.units, self.paid_until) = (units, None);
    }

    pub(super) fn admit(
        &mut self,
        events: usize,
        bytes: usize,
        now: Instant,
    ) -> Result<(), Refusal> {
        if self.paid_until.max(self.busy_until) > Some(now) {
            self.throttled += 1;
            return Err(Condition::Busy.because(
                "The request was terminated because the entity is being throttled. Error code : 50002. \
                 Sub error : 102. Please wait 4 seconds and try again.",
            ));
        }
        if let Some(units) = self.units {
            let seconds = (events as f64 / INGRESS_EVENTS_PER_SECOND)
                .max(bytes as f64 / INGRESS_BYTES_PER_SECOND);
            let start = self.paid_until.max(now.checked_sub(BURST)).unwrap_or(now);
            self.paid_until = Some(start + Duration::from_secs_f64(seconds) / units.get());
        }
        Ok(())
    }
}

/// Counts and limits calls for runtime information over a sliding second.
#[derive(Default)]
pub(super) struct CallRate {
    limit: usize,
    recent: VecDeque<Instant>,
    recent_admitted: VecDeque<Instant>,
    pub(super) calls: u64,
    pub(super) refused: u64,
    pub(super) peak: usize,
}

impl CallRate {
    /// A limit of 0 admits every call.
    pub(super) fn new(limit: usize) -> Self {
        Self {
            limit,
            ..Self::default()
        }
    }

    pub(super) fn admit(&mut self, now: Instant) -> bool {
        for calls in [&mut self.recent, &mut self.recent_admitted] {
            calls.drain(..calls.partition_point(|call| now - *call >= Duration::from_secs(1)));
        }
        self.calls += 1;
        self.recent.push_back(now);
        self.peak = self.peak.max(self.recent.len());
        let admitted = self.limit == 0 || self.recent_admitted.len() < self.limit;
        if admitted {
            self.recent_admitted.push_back(now);
        } else {
            self.refused += 1;
        }
        admitted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn readers_queue_for_whichever_of_events_and_bytes_is_scarcer() {
        let start = Instant::now();
        let mut throttle = Throttle::new(NonZeroU32::new(2).unwrap(), start);
        assert_eq!(
            throttle.charge(8192, 1, start) - start,
            Duration::from_secs(1)
        );
        assert_eq!(
            throttle.charge(1, 8_000_000, start) - start,
            Duration::from_secs(3)
        );
        let after_idling = start + Duration::from_secs(60);
        assert_eq!(
            throttle.charge(8192, 1, after_idling) - after_idling,
            Duration::from_secs(1) - SLACK
        );
    }

    #[test]
    fn senders_may_overdraw_once_and_are_refused_free_of_charge_until_that_is_paid() {
        let start = Instant::now() + BURST;
        // Each is three seconds' worth, of which the burst covers one.
        for (events, bytes) in [(6000, 1), (1, 6_000_000)] {
            let mut ingress = Ingress::new(NonZeroU32::new(2));
            let admitted = [0, 1, 1999, 2000, 4999, 60_000, 61_999].map(|ms| {
                let now = start + Duration::from_millis(ms);
                ingress.admit(events, bytes, now).is_ok()
            });
            assert_eq!(admitted, [true, false, false, true, false, true, false]);
            assert_eq!(ingress.throttled, 4);
        }
    }

    #[test]
    fn refused_calls_count_toward_the_peak_but_not_the_limit() {
        let start = Instant::now();
        let mut rate = CallRate::new(2);
        let admitted =
            [0, 100, 200, 999, 1000, 1050].map(|ms| rate.admit(start + Duration::from_millis(ms)));
        assert_eq!(admitted, [true, true, false, false, true, false]);
        assert_eq!((rate.calls, rate.refused, rate.peak), (6, 3, 5));
    }
}
