//! Measures what producers send from the hub's own count, so that neither catching up nor falling
//! behind changes the figure.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::Instant;

/// Shorter spans would mistake one batch for a rate.
const SPAN: Duration = Duration::from_secs(15);
const SHORTEST_SPAN: Duration = Duration::from_secs(5);
/// About how many of the latest events the mean size is taken over.
const SIZE_SAMPLE: f64 = 2000.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct IngressMeter {
    /// When the partition ended where.
    ends: VecDeque<(Instant, i64)>,
    events: f64,
    bytes: f64,
}

impl IngressMeter {
    pub(super) fn observe_end(&mut self, at: Instant, end: i64) {
        if self
            .ends
            .back()
            .is_some_and(|&(_, previous)| end < previous)
        {
            self.ends.clear();
        }
        self.ends.push_back((at, end));
        while self.ends.get(1).is_some_and(|&(then, _)| at - then >= SPAN) {
            self.ends.pop_front();
        }
    }

    pub(super) fn observe_events(&mut self, events: usize, bytes: usize) {
        let kept = (SIZE_SAMPLE / self.events).min(1.0);
        self.events = self.events * kept + events as f64;
        self.bytes = self.bytes * kept + bytes as f64;
    }

    pub fn mean_event_bytes(&self) -> f64 {
        self.bytes / self.events.max(1.0)
    }

    /// Events and bytes a second, unless the hub has not answered often or lately enough.
    pub fn rates(&self, now: Instant) -> Option<(f64, f64)> {
        let (&(from, start), &(to, end)) = self.ends.front().zip(self.ends.back())?;
        if to - from < SHORTEST_SPAN || now - to > 8 * SPAN {
            return None;
        }
        let events = end.saturating_sub(start) as f64 / (to - from).as_secs_f64();
        Some((events, events * self.mean_event_bytes()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_follows_the_hub_whatever_is_read() {
        let start = Instant::now();
        let at = |second| start + Duration::from_secs(second);
        let mut meter = IngressMeter::default();
        meter.observe_end(at(0), 1_000_000);
        meter.observe_events(900_000, 90_000_000);
        assert_eq!(meter.rates(at(0)), None);
        meter.observe_end(at(10), 1_005_000);
        assert_eq!(meter.rates(at(10)), Some((500.0, 50_000.0)));
        meter.observe_end(at(20), 1_030_000);
        meter.observe_end(at(30), 1_055_000);
        assert_eq!(meter.rates(at(30)), Some((2500.0, 250_000.0)));
        assert_eq!(meter.rates(at(300)), None, "stale");
        meter.observe_end(at(40), 3);
        assert_eq!(meter.rates(at(40)), None, "a new hub");
    }
}
