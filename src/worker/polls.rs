//! Counts the operator's requests for the report, so that a worker can stay until its last is read.

use std::time::Duration;

use axum::http::{HeaderMap, header};
use tokio::sync::watch;

use crate::protocol::OPERATOR_USER_AGENT;

/// Above the time between polls with 1,000 resources, and within what the pod's grace period
/// leaves after the flush.
const PATIENCE: Duration = Duration::from_secs(13);

#[derive(Default)]
pub(crate) struct Polls(watch::Sender<u64>);

impl Polls {
    pub(super) fn note(&self, request: &HeaderMap) {
        let agent = request.get(header::USER_AGENT);
        if agent.is_some_and(|it| it == OPERATOR_USER_AGENT) {
            self.0.send_modify(|count| *count += 1);
        }
    }

    /// Waits for two more, as the second shows that the answer to the first was taken in. Returns
    /// at once if no operator has ever asked.
    pub(crate) async fn until_report_is_read(&self) {
        let mut polls = self.0.subscribe();
        let before = *polls.borrow();
        if before > 0 {
            let read = polls.wait_for(|count| *count >= before + 2);
            let _ = tokio::time::timeout(PATIENCE, read).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    fn from(agent: &str) -> HeaderMap {
        HeaderMap::from_iter([(header::USER_AGENT, agent.parse().unwrap())])
    }

    #[tokio::test(start_paused = true)]
    async fn only_the_operator_is_waited_for_and_not_for_ever() {
        let polls = Polls::default();
        polls.note(&from("curl"));
        assert!(polls.until_report_is_read().now_or_never().is_some());

        polls.note(&from(OPERATOR_USER_AGENT));
        let mut read = std::pin::pin!(polls.until_report_is_read());
        for agent in ["curl", OPERATOR_USER_AGENT, OPERATOR_USER_AGENT] {
            assert!(read.as_mut().now_or_never().is_none());
            polls.note(&from(agent));
        }
        assert!(read.now_or_never().is_some());

        let began = tokio::time::Instant::now();
        polls.until_report_is_read().await;
        assert_eq!(began.elapsed().as_secs(), PATIENCE.as_secs());
    }
}
