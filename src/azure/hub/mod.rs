//! An event hub, over AMQP.

mod allowance;
mod driver;
mod error;
mod link;
mod login;
mod management;
mod message;
mod outgoing;
mod pool;
mod question;
mod sender;
mod sender_error;
mod socket;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

pub(crate) use self::sender::{Sender, Sent};
use super::Access;
use crate::archive::PartitionState;
use crate::capture::{HubState, Link, MemoryBudget, ReadFrom, Source};
use crate::fault::Fault;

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

impl HubSettings {
    /// The address of `path` under the consumer group.
    fn node(&self, login: &login::Login, path: &str) -> String {
        let (host, hub, group) = (&login.host, &self.event_hub, &self.consumer_group);
        format!("amqps://{host}/{hub}/ConsumerGroups/{group}/{path}")
    }
}

pub(crate) struct EventHub {
    reader: String,
    links: Arc<pool::Pool>,
    management: management::Management,
}

impl EventHub {
    /// The hub names `reader` to whoever it turns away for having too many.
    pub fn new(settings: HubSettings, reader: &str) -> Self {
        let settings = Arc::new(settings);
        let memory_bytes = MemoryBudget::for_reading_ahead(settings.memory_limit);
        Self {
            reader: reader.into(),
            links: Arc::new(pool::Pool::new(settings.clone(), memory_bytes)),
            management: management::Management::new(settings),
        }
    }
}

#[async_trait]
impl Source for EventHub {
    async fn hub(&self) -> Result<HubState, Fault> {
        self.management.hub().await
    }

    async fn partition_in_turn(&self, id: &str) -> Result<(PartitionState, Duration), Fault> {
        self.management.partition(id).await
    }

    fn attach(&self, id: &str, from: ReadFrom) -> Box<dyn Link> {
        let (pool, reader) = (self.links.clone(), self.reader.clone());
        Box::new(link::HubLink::attach(pool, reader, id.into(), from))
    }

    async fn close(&self) {
        tokio::join!(self.links.close(), self.management.pool.close());
    }
}
