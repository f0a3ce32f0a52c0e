//! An event hub, over AMQP.

mod client;
mod error;
mod link;
mod login;
mod management;
mod message;
mod outgoing;
mod question;
mod sender;
mod sender_error;
mod socket;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

pub(crate) use self::sender::{Sender, Sent};
use super::Access;
use crate::capture::{Fault, HubState, Link, PartitionState, ReadFrom, Source};

pub(crate) struct HubSettings {
    pub event_hub: String,
    pub consumer_group: String,
    pub access: Access,
    /// AMQP inside a WebSocket, on the port of HTTPS.
    pub web_sockets: bool,
    /// Of the tokens that we sign with a key.
    pub token_lifetime: Duration,
    /// How many workers share the hub's allowance of management calls.
    pub shards: u32,
    pub memory_limit: u64,
}

pub(crate) struct EventHub {
    settings: Arc<HubSettings>,
    management: management::Management,
}

impl EventHub {
    pub fn new(settings: HubSettings) -> Self {
        let settings = Arc::new(settings);
        Self {
            management: management::Management::new(settings.clone()),
            settings,
        }
    }
}

#[async_trait]
impl Source for EventHub {
    async fn hub(&self) -> Result<HubState, Fault> {
        self.management.hub().await
    }

    async fn partition(&self, id: &str) -> Result<PartitionState, Fault> {
        self.management.partition(id).await
    }

    fn attach(&self, id: &str, from: ReadFrom, prefetch: u32) -> Box<dyn Link> {
        Box::new(link::HubLink::attach(
            self.settings.clone(),
            id.to_owned(),
            from,
            prefetch,
        ))
    }
}
