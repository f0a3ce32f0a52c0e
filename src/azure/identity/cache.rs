//! The token for one audience, shared by all who need it.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use tokio::time::Instant;

use crate::fault::Fault;

/// How long a failure answers for Entra: with no token to go on with, and with one.
const PAUSE: Duration = Duration::from_secs(2);
const PAUSE_WITH_TOKEN: Duration = Duration::from_secs(30);

/// It has no `Debug`, so that it can't be logged. Times are the wall clock's, which runs on while
/// a laptop sleeps.
#[derive(Clone)]
pub(in crate::azure) struct Token {
    pub secret: String,
    pub expires: Timestamp,
    obtained: Timestamp,
}

impl Token {
    pub(super) fn new(secret: String, expires: Timestamp) -> Self {
        Self {
            secret,
            expires,
            obtained: Timestamp::now(),
        }
    }

    pub fn remaining(&self) -> Duration {
        self.expires
            .duration_since(Timestamp::now())
            .try_into()
            .unwrap_or_default()
    }

    fn lifetime(&self) -> Duration {
        self.expires.duration_since(self.obtained).unsigned_abs()
    }

    pub(super) fn is_due(&self) -> bool {
        self.remaining() <= self.lifetime() / 2
    }
}

#[derive(Default)]
pub(super) struct Cache {
    token: Mutex<Option<Token>>,
    /// Held while fetching, so that all partitions together ask once.
    last_failure: tokio::sync::Mutex<Option<(Instant, Fault)>>,
}

impl Cache {
    /// With enough life left to outlast a call.
    pub fn usable(&self) -> Option<Token> {
        let token = self.token.lock().unwrap_or_else(PoisonError::into_inner);
        token
            .clone()
            .filter(|token| token.remaining() > token.lifetime() / 20)
    }

    pub async fn renew(
        &self,
        fetch: impl Future<Output = Result<Token, Fault>>,
    ) -> Result<Token, Fault> {
        let mut last_failure = self.last_failure.lock().await;
        let pause = match self.usable() {
            Some(token) if !token.is_due() => return Ok(token),
            Some(_) => PAUSE_WITH_TOKEN,
            None => PAUSE,
        };
        if let Some((_, fault)) = last_failure.as_ref().filter(|(at, _)| at.elapsed() < pause) {
            return Err(fault.clone());
        }
        let fetched = fetch.await;
        match &fetched {
            Ok(token) => {
                *last_failure = None;
                *self.token.lock().unwrap_or_else(PoisonError::into_inner) = Some(token.clone());
            }
            Err(fault) => {
                if last_failure.is_none() && self.usable().is_some() {
                    tracing::warn!("going on with an older token after {fault}");
                }
                *last_failure = Some((Instant::now(), fault.clone()));
            }
        }
        fetched
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use jiff::SignedDuration;

    use super::*;
    use crate::fault::Reason;

    fn aged(minutes: i64) -> Token {
        let obtained = Timestamp::now() - SignedDuration::from_mins(minutes);
        Token {
            secret: minutes.to_string(),
            expires: obtained + SignedDuration::from_hours(1),
            obtained,
        }
    }

    fn holding(token: Token) -> Cache {
        Cache {
            token: Mutex::new(Some(token)),
            ..Cache::default()
        }
    }

    #[test]
    fn a_token_is_renewed_at_half_its_life_and_used_almost_to_its_end() {
        let states = [29, 31, 56, 58, 61]
            .map(|minutes| holding(aged(minutes)).usable().map(|it| it.is_due()));
        assert_eq!(states, [Some(false), Some(true), Some(true), None, None]);
    }

    #[tokio::test(start_paused = true)]
    async fn many_callers_share_one_request_and_its_failure() {
        let refused = Err(Fault::new(Reason::IdentityRefused, ""));
        let (cache, requests) = (holding(aged(40)), Cell::new(0));
        let crowd = async |answer: Result<Token, Fault>| {
            let fetch = async || {
                requests.set(requests.get() + 1);
                tokio::task::yield_now().await;
                answer.clone()
            };
            let answers = futures::future::join_all((0..32).map(|_| cache.renew(fetch()))).await;
            answers.iter().flatten().count()
        };
        assert_eq!((crowd(refused).await, requests.get()), (0, 1));
        assert_eq!(cache.usable().unwrap().secret, "40");
        tokio::time::sleep(PAUSE_WITH_TOKEN).await;
        assert_eq!((crowd(Ok(aged(0))).await, requests.get()), (32, 2));
        assert_eq!(cache.usable().unwrap().secret, "0");
    }
}
