//! Keeps a worker within its part of the hub's 50 management calls a second.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

/// For all of a hub's workers together. The rest is left to other readers.
const CALLS_PER_SECOND: u32 = 40;

/// A fixed number of places, each free again one period after its call was answered. So the hub
/// sees no more in any period, however the network bunches them.
pub(super) struct Allowance {
    period: Duration,
    /// Evens the calls out, so that an urgent one never waits for a whole period.
    spacing: Duration,
    next_call: Instant,
    has_place: bool,
    /// When each place is free.
    places: mpsc::UnboundedReceiver<Instant>,
    answered: mpsc::UnboundedSender<Instant>,
}

/// To be kept until the call is answered.
pub(super) struct Call(mpsc::UnboundedSender<Instant>, Duration);

impl Allowance {
    /// Each worker gets a whole number of calls, so even in step they stay in bounds.
    pub fn of(shards: u32) -> Self {
        let (calls, period) = match CALLS_PER_SECOND / shards.max(1) {
            0 => (1, Duration::from_secs(1) * shards / CALLS_PER_SECOND),
            calls => (calls, Duration::from_secs(1)),
        };
        let (now, (answered, places)) = (Instant::now(), mpsc::unbounded_channel());
        for _ in 0..calls {
            let _ = answered.send(now);
        }
        Self {
            period,
            // A little short, since timers run late and the places set the limit.
            spacing: period / calls * 7 / 8,
            next_call: now,
            has_place: false,
            places,
            answered,
        }
    }

    /// Until a call may be sent. Safe to cancel.
    pub async fn wait(&mut self) {
        if !self.has_place
            && let Some(free_at) = self.places.recv().await
        {
            (self.has_place, self.next_call) = (true, self.next_call.max(free_at));
        }
        if Instant::now() < self.next_call {
            sleep_until(self.next_call).await;
        }
    }

    /// Only after [`Self::wait`].
    pub fn spend(&mut self) -> Call {
        (self.has_place, self.next_call) = (false, Instant::now() + self.spacing);
        Call(self.answered.clone(), self.period)
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let _ = self.0.send(Instant::now() + self.1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When each of 400 calls reached the hub, if call `n` takes `latency(n)` to get there.
    async fn arrivals(shards: u32, latency: fn(u64) -> u64) -> Vec<Instant> {
        let (mut allowance, mut calls) = (Allowance::of(shards), tokio::task::JoinSet::new());
        for number in 0..400 {
            allowance.wait().await;
            let call = allowance.spend();
            calls.spawn(async move {
                tokio::time::sleep(Duration::from_millis(latency(number))).await;
                drop(call);
                Instant::now()
            });
        }
        let mut times = calls.join_all().await;
        times.sort();
        times
    }

    #[tokio::test(start_paused = true)]
    async fn calls_overlap_so_that_latency_costs_little_of_the_allowance() {
        let times = arrivals(1, |_| 100).await;
        assert!(times[399] - times[0] < Duration::from_secs(11));
    }

    #[tokio::test(start_paused = true)]
    async fn no_second_at_the_hub_has_too_many_however_calls_are_delayed() {
        for (shards, most) in [(1, 40), (3, 13), (64, 1)] {
            let times = arrivals(shards, |number| 900 - number % 37 * 25).await;
            let is_spread = |run: &[Instant]| run[most] - run[0] >= Duration::from_secs(1);
            assert!(times.windows(most + 1).all(is_spread), "{shards}");
        }
    }
}
