//! Where an archive and its checkpoints are.

use std::path::PathBuf;
use std::sync::Arc;

use futures::StreamExt;

use crate::api::EventHubCaptureSpec;
use crate::azure::{Access, BlobContainer, BlobStore, Identity, Secret};
use crate::fault::{Fault, Reason};
use crate::storage::{ArchiveReader, Depth, Folder, FolderStore, Probes, pages};

#[derive(Clone)]
pub(crate) enum Destination {
    Storage {
        archive: Option<Secret>,
        /// If it can't be had, only what needs a checkpoint fails.
        checkpoints: Result<Option<Secret>, Fault>,
    },
    Folder(PathBuf),
}

/// One resource's storage, for any of its hubs.
#[derive(Clone)]
pub(crate) struct Stores {
    place: Place,
    /// What the names of all its checkpoints begin with. Ends in a slash.
    prefix: String,
}

#[derive(Clone)]
enum Place {
    Containers {
        archive: BlobContainer,
        checkpoints: Result<BlobContainer, Fault>,
    },
    Folders {
        root: PathBuf,
        archive: String,
        checkpoints: String,
    },
}

impl Destination {
    pub fn open(
        &self,
        spec: &EventHubCaptureSpec,
        identity: &Result<Identity, Fault>,
    ) -> Result<Stores, Fault> {
        let (container, checkpoint) = (&spec.destination.blob_container, &spec.checkpoint);
        let place = match self {
            Self::Folder(root) => Place::Folders {
                root: root.clone(),
                archive: container.clone(),
                checkpoints: checkpoint.container.clone(),
            },
            Self::Storage {
                archive,
                checkpoints,
            } => {
                let account = spec.destination.storage_account.as_deref();
                let to_archive = access(archive.clone(), account, identity)?;
                let archive =
                    BlobContainer::for_archive(to_archive.ok_or_else(nowhere)?, container);
                let account = checkpoint.storage_account.as_deref();
                let checkpoints = (checkpoints.clone())
                    .and_then(|secret| access(secret, account, identity))
                    .map(|own| archive.for_checkpoints(own, &checkpoint.container));
                Place::Containers {
                    archive,
                    checkpoints,
                }
            }
        };
        // Azure ignores the case of a namespace and of a hub, so another spelling must find the same checkpoint.
        let namespace = spec.source.namespace_label().to_lowercase();
        let prefix = format!("{}/{container}/{namespace}/", checkpoint.name);
        Ok(Stores { place, prefix })
    }
}

impl Stores {
    /// The archive, and this hub's checkpoints. Cheap: all share each account's connections and clock.
    pub fn hub(&self, name: &str) -> Arc<dyn Probes> {
        let prefix = format!("{}{}/", self.prefix, name.to_lowercase());
        match &self.place {
            Place::Containers {
                archive,
                checkpoints,
            } => Arc::new(BlobStore::new(archive.clone(), checkpoints.clone(), prefix)),
            Place::Folders {
                root,
                archive,
                checkpoints,
            } => Arc::new(FolderStore::new(root, archive, checkpoints, &prefix)),
        }
    }

    /// For what concerns the archive and no hub.
    pub fn archive(&self) -> Arc<dyn Probes> {
        self.hub("")
    }

    pub fn archive_container(&self) -> Option<&BlobContainer> {
        match &self.place {
            Place::Containers { archive, .. } => Some(archive),
            Place::Folders { .. } => None,
        }
    }

    /// For the blobs that show workers to be alive. No hub's name begins with a dot.
    pub fn presences(&self) -> Arc<dyn Probes> {
        self.hub(".workers")
    }

    /// In lower case and in order, whether or not they still exist. Needs the right to list checkpoints.
    pub async fn hubs_with_checkpoints(&self) -> Result<Vec<String>, Fault> {
        let folders = self.checkpoint_names(Depth::Level).await?;
        Ok(Vec::from_iter(
            folders
                .iter()
                .filter_map(|it| Some(it.strip_suffix('/')?.into())),
        ))
    }

    /// Each as its hub, in lower case, and its ID.
    pub async fn partitions_with_checkpoints(&self) -> Result<Vec<(String, String)>, Fault> {
        let files = self.checkpoint_names(Depth::All).await?;
        let named = files
            .iter()
            .filter_map(|it| it.strip_suffix(".json")?.split_once('/'));
        let partitions = named.filter(|(_, id)| id.parse::<u16>().is_ok());
        Ok(Vec::from_iter(
            partitions.map(|(hub, id)| (hub.into(), id.into())),
        ))
    }

    /// Of files and folders, in order, and without the prefix.
    async fn checkpoint_names(&self, depth: Depth) -> Result<Vec<String>, Fault> {
        let reader: Box<dyn ArchiveReader> = match &self.place {
            Place::Containers { checkpoints, .. } => Box::new(checkpoints.clone()?),
            Place::Folders {
                root, checkpoints, ..
            } => Box::new(Folder(root.join(checkpoints))),
        };
        let (mut all, mut pages) = (Vec::new(), pages(&*reader, &self.prefix, depth));
        while let Some(page) = pages.next().await {
            let page = match page {
                Err(fault) if fault.reason == Reason::ContainerNotFound => break,
                page => page?,
            };
            let names = page
                .folders
                .iter()
                .chain(page.files.iter().map(|it| &it.name));
            let names = names.filter_map(|it| it.strip_prefix(&self.prefix));
            // No hub's name begins with a dot, so the workers' own records have such a name.
            all.extend(names.filter(|it| !it.starts_with('.')).map(String::from));
        }
        all.sort_by(|a, b| a.trim_end_matches('/').cmp(b.trim_end_matches('/')));
        Ok(all)
    }
}

/// `None` if the spec names neither.
pub(super) fn access(
    secret: Option<Secret>,
    account: Option<&str>,
    identity: &Result<Identity, Fault>,
) -> Result<Option<Access>, Fault> {
    let is_named = secret.is_some() || account.is_some();
    let chosen = is_named.then(|| Access::choose(secret, identity, account.unwrap_or_default()));
    chosen.transpose()
}

fn nowhere() -> Fault {
    let message = "spec.destination has neither a connectionStringSecretRef nor a storageAccount. Name a \
        Secret with the connection string, or the account to reach with an identity";
    Fault::new(Reason::InvalidSpec, message)
}
