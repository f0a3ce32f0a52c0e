//! What a worker is to do, and the parts that follow from it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use crate::api;
use crate::api::{EventHubCaptureSpec, StartFrom};
use crate::archive::{Encoding, NameFormat};
use crate::azure::{Access, BlobStore, EventHub, HubSettings, Identity, Secret};
use crate::capture::{Settings, Start, Until};
use crate::fault::{Fault, Reason};
use crate::storage::{FolderStore, Storage};

pub(crate) const DEFAULT_MEMORY_LIMIT: u64 = 512 << 20;

pub(crate) struct Plan {
    pub spec: EventHubCaptureSpec,
    /// What `Latest` means. Absent outside a cluster.
    pub creation_time: Option<Timestamp>,
    pub source_secret: Option<Secret>,
    pub destination: Destination,
    pub notification_secret: Option<Secret>,
    /// For whatever has no Secret; or why there is none.
    pub identity: Result<Identity, Fault>,
    pub until: Until,
    pub memory_limit: u64,
    pub token_lifetime: Duration,
}

pub(crate) enum Destination {
    Storage(Option<Secret>),
    Folder(PathBuf),
}

impl Plan {
    /// For a worker that runs until it is stopped, with the default memory.
    pub fn new(
        spec: EventHubCaptureSpec,
        source_secret: Option<Secret>,
        destination: Destination,
    ) -> Self {
        Self {
            spec,
            creation_time: None,
            source_secret,
            destination,
            notification_secret: None,
            identity: Err(Fault::new(
                Reason::IdentityNotConfigured,
                "this command has no Entra identity. Use a connection string",
            )),
            until: Until::Stopped,
            memory_limit: DEFAULT_MEMORY_LIMIT,
            token_lifetime: Duration::from_secs(3600),
        }
    }

    pub fn settings(&self) -> Result<Settings, Fault> {
        let spec = &self.spec;
        let invalid = |problem: String| Fault::new(Reason::InvalidSpec, problem);
        api::validate(spec).map_err(|error| invalid(error.to_string()))?;
        let names = NameFormat::new(
            &spec.destination.archive_name_format,
            spec.source.namespace_label(),
            &spec.source.event_hub,
        );
        Ok(Settings {
            interval_seconds: spec.interval_in_seconds.into(),
            size_limit: spec.size_limit_in_bytes.unsigned_abs(),
            skip_empty: spec.skip_empty_archives,
            encoding: match spec.encoding {
                api::Encoding::Avro => Encoding::Avro,
                api::Encoding::AvroDeflate => Encoding::AvroDeflate,
                api::Encoding::Parquet => Encoding::Parquet,
                api::Encoding::JsonLines => Encoding::JsonLines,
            },
            names: names.map_err(|error| invalid(error.to_string()))?,
            checkpoint_name: spec.checkpoint.name.clone(),
            compacted: spec.source.compacted,
            until: self.until,
        })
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

    /// Whether the start is "now", and so another moment for each process.
    pub(super) fn start_drifts(&self) -> bool {
        let start = self.spec.start.as_ref();
        self.creation_time.is_none() && start.is_some_and(|start| start.from == StartFrom::Latest)
    }

    pub fn source(&self, shards: u32, reader: &str) -> Result<EventHub, Fault> {
        let settings = HubSettings {
            event_hub: self.spec.source.event_hub.clone(),
            consumer_group: self.spec.source.consumer_group.clone(),
            access: self.hub_access()?,
            web_sockets: self.spec.source.transport == api::Transport::AmqpWebSockets,
            token_lifetime: self.token_lifetime,
            shards,
            memory_limit: self.memory_limit,
        };
        Ok(EventHub::new(settings, reader))
    }

    pub fn store(&self) -> Result<Arc<dyn Storage>, Fault> {
        let EventHubCaptureSpec {
            source,
            destination,
            checkpoint,
            ..
        } = &self.spec;
        let (archive, state) = (
            destination.blob_container.clone(),
            checkpoint.container.clone(),
        );
        // Azure ignores the case of these two, so another spelling must find the same checkpoint.
        let hub = format!("{}/{}", source.namespace_label(), source.event_hub).to_lowercase();
        let prefix = format!("{}/{archive}/{hub}/", checkpoint.name);
        Ok(match &self.destination {
            Destination::Folder(root) => {
                Arc::new(FolderStore::new(root, &archive, &state, &prefix))
            }
            Destination::Storage(secret) => Arc::new(BlobStore::new(
                self.storage_access(secret)?,
                archive,
                state,
                prefix,
            )),
        })
    }

    pub fn hub_access(&self) -> Result<Access, Fault> {
        Access::choose(
            self.source_secret.clone(),
            &self.identity,
            &self.spec.source.namespace,
        )
    }

    pub fn storage_access(&self, secret: &Option<Secret>) -> Result<Access, Fault> {
        let account = self.spec.destination.storage_account.as_deref();
        if secret.is_none() && account.is_none() {
            let message = "spec.destination has neither a connectionStringSecretRef nor a storageAccount. Name a \
                Secret with the connection string, or the account to reach with an identity";
            return Err(Fault::new(Reason::InvalidSpec, message));
        }
        Access::choose(secret.clone(), &self.identity, account.unwrap_or_default())
    }
}
