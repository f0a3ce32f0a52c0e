//! One Microsoft Entra identity, and its tokens.

mod cache;
mod credential;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub(super) use cache::Token;
pub(crate) use credential::{Credential, Principal};

use super::Cloud;
use crate::fault::Fault;

/// How long a caller that could use the old token waits for the new.
const RENEWAL_WAIT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub(super) enum Audience {
    EventHubs,
    Storage,
    ResourceManager,
    EventGrid,
}

#[derive(Clone)]
pub(crate) struct Identity(Arc<Inner>);

struct Inner {
    cloud: Cloud,
    credential: Credential,
    /// By audience.
    caches: [cache::Cache; 4],
}

impl Identity {
    pub fn new(cloud: Cloud, credential: Credential) -> Self {
        Self(Arc::new(Inner {
            cloud,
            credential,
            caches: Default::default(),
        }))
    }

    pub(super) fn cloud(&self) -> &Cloud {
        &self.0.cloud
    }

    /// Whether a token for Event Grid may go there.
    pub fn is_event_grid(&self, url: &url::Url) -> bool {
        self.cloud().is_event_grid(url)
    }

    pub async fn event_grid_token(&self) -> Result<String, Fault> {
        Ok(self.token(Audience::EventGrid).await?.secret)
    }

    /// Tokens are renewed at half their life, so Entra can be down for a while unnoticed.
    pub(super) async fn token(&self, audience: Audience) -> Result<Token, Fault> {
        let cache = &self.0.caches[audience as usize];
        match cache.usable() {
            Some(token) if !token.is_due() => Ok(token),
            Some(old) => {
                let identity = self.clone();
                let renewal = tokio::spawn(async move { identity.renew(audience).await });
                let _ = tokio::time::timeout(RENEWAL_WAIT, renewal).await;
                Ok(cache.usable().unwrap_or(old))
            }
            None => self.renew(audience).await,
        }
    }

    async fn renew(&self, audience: Audience) -> Result<Token, Fault> {
        let Inner {
            cloud,
            credential,
            caches,
        } = &*self.0;
        // These three are the same in every cloud.
        let resource = match audience {
            Audience::EventHubs => "https://eventhubs.azure.net",
            Audience::Storage => "https://storage.azure.com",
            Audience::EventGrid => "https://eventgrid.azure.net",
            Audience::ResourceManager => &cloud.resource_manager,
        };
        let scope = format!("{resource}/.default");
        caches[audience as usize]
            .renew(credential.fetch(&cloud.authority, &scope))
            .await
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.credential.fmt(f)
    }
}

/// The SDKs ask for this.
impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
