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
mod quote;
mod sender;
mod sender_error;
mod settings;
mod socket;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

pub(crate) use self::sender::{Sender, Sent};
use crate::archive::PartitionState;
use crate::capture::{HubState, Link, MemoryBudget, ReadFrom, Source};
use crate::fault::Fault;
pub(crate) use settings::HubSettings;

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
