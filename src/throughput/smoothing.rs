//! Smooths the measured units.
//!
//! Workers average ingress, so after a step in traffic their figure climbs through values that
//! never held. Acting on each would cost a handover for each.

use jiff::{SignedDuration, Timestamp};

/// Longer than the workers' averaging, and short enough to follow a change within a minute.
const SETTLING: SignedDuration = SignedDuration::from_secs(25);

#[derive(Default)]
pub(crate) struct SmoothedUnits {
    units: Option<i32>,
    change: Option<Change>,
}

struct Change {
    since: Timestamp,
    peak: i32,
}

impl SmoothedUnits {
    pub(crate) fn new(units: Option<i32>) -> Self {
        Self {
            units,
            change: None,
        }
    }

    /// Takes the units of the partitions that reported, and whether all did.
    pub(crate) fn observe(&mut self, reading: i32, complete: bool, now: Timestamp) {
        let Some(units) = self.units else {
            self.units = complete.then_some(reading);
            return;
        };
        if reading > units && !self.is_rising()
            || reading < units && complete && self.change.is_none()
        {
            self.change = Some(Change {
                since: now,
                peak: reading,
            });
        }
        let Some(change) = &mut self.change else {
            return;
        };
        change.peak = change.peak.max(reading);
        if now.duration_since(change.since) >= SETTLING && (change.peak > units || complete) {
            self.units = Some(if change.peak > units {
                change.peak
            } else {
                reading
            });
            self.change = None;
        }
    }

    pub(crate) fn units(&self) -> Option<i32> {
        self.units
    }

    /// [`Self::units`] is about to go up, so it is no ground for scaling down.
    pub(crate) fn is_rising(&self) -> bool {
        self.change
            .as_ref()
            .is_some_and(|change| Some(change.peak) > self.units)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Readings are 10 s apart; a negative one is incomplete.
    fn units(readings: &[i32]) -> Vec<i32> {
        let mut smoothed = SmoothedUnits::default();
        let observe = |(index, &reading): (i64, &i32)| {
            smoothed.observe(
                reading.abs(),
                reading >= 0,
                Timestamp::from_second(index * 10).unwrap(),
            );
            smoothed.units().unwrap()
        };
        (0..).zip(readings).map(observe).collect()
    }

    #[test]
    fn a_step_is_followed_in_one_move_either_way() {
        assert_eq!(
            units(&[1, 2, 3, 3, 3, 2, 1, 1, 1]),
            [1, 1, 1, 1, 3, 3, 3, 3, 1]
        );
    }

    #[test]
    fn a_burst_counts_and_a_dip_does_not() {
        assert_eq!(units(&[1, 5, 1, 1, 1]), [1, 1, 1, 1, 5]);
        assert_eq!(units(&[3, 1, 3, 3, 3]), [3; 5]);
    }

    #[test]
    fn some_partitions_can_raise_the_figure_but_only_all_can_lower_it() {
        assert_eq!(units(&[1, -4, -4, -4, -4]), [1, 1, 1, 1, 4]);
        assert_eq!(units(&[3, 1, -1, -1, -1, -1]), [3; 6]);
    }
}
