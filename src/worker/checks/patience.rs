//! How long a check waits for an answer.

use std::time::Duration;

use crate::fault::{Fault, Reason};

#[derive(Clone, Copy)]
pub(in crate::worker) struct Patience(Duration);

impl Patience {
    /// For a person who is waiting, and for what a worker can start without.
    pub const SHORT: Self = Self(Duration::from_secs(8));
    /// Past the calls' own limits, so that a slow network keeps no worker from starting.
    pub const LONG: Self = Self(Duration::from_secs(300));

    pub async fn hub<T>(self, call: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
        let remedy = "Check the namespace's address and that the network allows its port; where only 443 is open, \
                      set spec.source.transport to AmqpWebSockets. With an identity, Entra must be in reach too";
        self.limit(call, Reason::HubUnreachable, "the event hub", remedy)
            .await
    }

    pub async fn storage<T>(
        self,
        call: impl Future<Output = Result<T, Fault>>,
    ) -> Result<T, Fault> {
        let remedy = "Check the account's address, the network and any proxy. With an identity, Entra must be in \
                      reach too";
        self.limit(call, Reason::StorageUnreachable, "storage", remedy)
            .await
    }

    pub fn duration(self) -> Duration {
        self.0
    }

    async fn limit<T>(
        self,
        call: impl Future<Output = Result<T, Fault>>,
        reason: Reason,
        who: &str,
        remedy: &str,
    ) -> Result<T, Fault> {
        let answer = tokio::time::timeout(self.0, call).await;
        answer.unwrap_or_else(|_| {
            let message = format!("{who} gave no answer in {} s. {remedy}", self.0.as_secs());
            Err(Fault::new(reason, message))
        })
    }
}
