//! A link, and the tokens that keep it attached.

use std::collections::HashMap;

use super::incoming::{Incoming, Sink};
use super::outgoing::{Feed, Outgoing};
use crate::sandbox::address::Path;
use crate::sandbox::refusal::{Condition, Refusal};

/// The sandbox uses the client's channel and handle as its own.
pub(super) struct Link {
    pub(super) channel: u16,
    pub(super) handle: u32,
    pub(super) path: Path,
    pub(super) authorized_until_ms: i64,
    pub(super) role: Role,
}

pub(super) enum Role {
    Incoming(Incoming),
    Outgoing(Outgoing),
}

impl Link {
    /// Links to `$cbs` and `$management` don't, and so don't keep a connection open.
    pub(super) fn carries_events(&self) -> bool {
        match &self.role {
            Role::Incoming(incoming) => matches!(incoming.sink, Sink::Events { .. }),
            Role::Outgoing(outgoing) => matches!(outgoing.feed, Feed::Events(_)),
        }
    }

    /// Fails once the link's token has expired with no other in its place.
    pub(super) fn check_authorized(&mut self, grants: &Grants, now_ms: i64) -> Result<(), Refusal> {
        if now_ms >= self.authorized_until_ms {
            self.authorized_until_ms = grants.authorize(&self.path, now_ms)?;
        }
        Ok(())
    }
}

/// The paths for which a connection has put tokens, and when those expire.
#[derive(Default)]
pub(super) struct Grants(HashMap<Path, i64>);

impl Grants {
    pub(super) fn put(&mut self, path: Path, expires_ms: i64) {
        self.0.insert(path, expires_ms);
    }

    /// Until when `path` may be used.
    pub(super) fn authorize(&self, path: &Path, now_ms: i64) -> Result<i64, Refusal> {
        let cause = match self
            .0
            .iter()
            .filter(|(scope, _)| scope.covers(path))
            .map(|(_, expiry)| *expiry)
            .max()
        {
            Some(expires_ms) if expires_ms > now_ms => return Ok(expires_ms),
            Some(_) => format!("ExpiredToken: The token for '{path}' has expired."),
            None => format!("Unauthorized access. No token was put for '{path}'."),
        };
        Err(Condition::Unauthorized.because(cause))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_outlives_its_token_only_if_one_that_covers_it_is_put() {
        let mut link = Link {
            channel: 0,
            handle: 0,
            path: Path::of_address("hub/Partitions/1"),
            authorized_until_ms: 100,
            role: Role::Incoming(Incoming::new(Sink::Tokens, 0)),
        };
        let mut grants = Grants::default();
        grants.put(Path::of_address("hub"), 200);
        grants.put(Path::of_address("hub/Partitions/0"), 300);
        assert!(link.check_authorized(&grants, 199).is_ok());
        assert!(link.check_authorized(&grants, 200).is_err());
    }
}
