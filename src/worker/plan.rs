//! What a worker is to do, and the parts that follow from it.

use std::time::Duration;

use jiff::Timestamp;

use super::destination::Destination;
use crate::api;
use crate::api::{EventHubCaptureSpec, StartFrom};
use crate::azure::{
    Access, ArmError, ArmNamespace, EventHub, EventHubs, Identity, NamespaceSettings, Secret,
};
use crate::capture::{Start, Until};
use crate::fault::{Fault, Reason};
use crate::protocol::Elder;

pub(crate) const DEFAULT_MEMORY_LIMIT: u64 = 512 << 20;

pub(crate) struct Plan {
    /// The resource's.
    pub name: String,
    pub spec: EventHubCaptureSpec,
    /// What `Latest` means. Absent outside a cluster.
    pub creation_time: Option<Timestamp>,
    /// Older resources, to which the hubs that they select are left.
    pub elders: Vec<Elder>,
    pub source_secret: Option<Secret>,
    pub destination: Destination,
    pub notification_secret: Option<Secret>,
    /// For whatever has no Secret; or why there is none.
    pub identity: Result<Identity, Fault>,
    pub until: Until,
    pub memory_limit: u64,
    pub token_lifetime: Duration,
    pub listing_period: Duration,
}

pub(super) fn no_identity() -> Fault {
    let message = "this command has no Entra identity. Use a connection string";
    Fault::new(Reason::IdentityNotConfigured, message)
}

impl Plan {
    /// For a worker that runs until it is stopped, with the default memory.
    pub fn new(
        spec: EventHubCaptureSpec,
        source_secret: Option<Secret>,
        destination: Destination,
    ) -> Self {
        Self {
            name: String::new(),
            spec,
            creation_time: None,
            elders: Vec::new(),
            source_secret,
            destination,
            notification_secret: None,
            identity: Err(no_identity()),
            until: Until::Stopped,
            memory_limit: DEFAULT_MEMORY_LIMIT,
            token_lifetime: Duration::from_secs(3600),
            listing_period: Duration::from_secs(60),
        }
    }

    pub(super) fn start(&self, now: Timestamp) -> Start {
        let latest = Start::Time(self.creation_time.unwrap_or(now));
        match &self.spec.start {
            None => self.creation_time.map_or(Start::Earliest, Start::Time),
            Some(start) => match start.from {
                StartFrom::Latest => latest,
                StartFrom::Earliest => Start::Earliest,
                StartFrom::Archive => Start::Archive,
                StartFrom::Time => start.time.map_or(latest, Start::Time),
            },
        }
    }

    /// Whether the spec has `eventHub`, and not `eventHubs`.
    pub(super) fn has_one_hub(&self) -> bool {
        !self.spec.source.event_hub.is_empty()
    }

    /// If the spec has its resource ID.
    pub(super) fn arm_namespace(&self) -> Option<Result<ArmNamespace, ArmError>> {
        let id = self.spec.namespace_resource_id()?;
        let identity = self.identity.clone().map_err(ArmError::from);
        Some(identity.and_then(|identity| ArmNamespace::new(identity, id)))
    }

    pub(super) fn is_takeover(&self) -> bool {
        let start = self.spec.start.as_ref();
        start.is_some_and(|start| start.from == StartFrom::Archive)
    }

    /// Whether the start is "now", and so another moment for each process.
    pub(super) fn start_drifts(&self) -> bool {
        let start = self.spec.start.as_ref();
        self.creation_time.is_none() && start.is_some_and(|start| start.from == StartFrom::Latest)
    }

    pub fn source(&self, shards: u32, reader: &str) -> Result<EventHub, Fault> {
        let hubs = self.event_hubs(shards, reader)?;
        Ok(hubs.hub(&self.spec.source.event_hub))
    }

    pub fn event_hubs(&self, shards: u32, reader: &str) -> Result<EventHubs, Fault> {
        let settings = NamespaceSettings {
            consumer_group: self.spec.source.consumer_group.clone(),
            access: self.hub_access()?,
            web_sockets: self.spec.source.transport == api::Transport::AmqpWebSockets,
            token_lifetime: self.token_lifetime,
            shards,
            memory_limit: self.memory_limit,
        };
        Ok(EventHubs::new(settings, reader))
    }

    pub fn hub_access(&self) -> Result<Access, Fault> {
        Access::choose(
            self.source_secret.clone(),
            &self.identity,
            &self.spec.source.namespace,
        )
    }
}
