//! Spaces out the writes of status.

use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

/// Keeps all resources together under 20 writes a second.
const WRITE_GAP: Duration = Duration::from_millis(55);

/// Lets callers through one at a time, in the order in which they came.
pub(super) struct Pacer(Mutex<Instant>);

impl Pacer {
    pub(super) fn new() -> Self {
        Self(Mutex::new(Instant::now()))
    }

    pub(super) async fn turn(&self) {
        let mut next = self.0.lock().await;
        sleep_until(*next).await;
        *next = Instant::now() + WRITE_GAP;
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::sleep;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn no_second_holds_more_than_twenty_turns_even_after_a_lull() {
        let pacer = Pacer::new();
        sleep(Duration::from_secs(60)).await;
        let turns = futures::future::join_all((0..100).map(async |_| {
            pacer.turn().await;
            Instant::now()
        }));
        assert!(
            turns
                .await
                .windows(21)
                .all(|turns| turns[20] - turns[0] > Duration::from_secs(1))
        );
    }
}
