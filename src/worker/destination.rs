//! Where an archive and its checkpoints are.

use std::path::PathBuf;
use std::sync::Arc;

use crate::api::EventHubCaptureSpec;
use crate::azure::{Access, BlobStore, Identity, Secret};
use crate::fault::{Fault, Reason};
use crate::storage::{FolderStore, Probes};

#[derive(Clone)]
pub(crate) enum Destination {
    Storage(Option<Secret>),
    Folder(PathBuf),
}

impl Destination {
    pub fn open(
        &self,
        spec: &EventHubCaptureSpec,
        identity: &Result<Identity, Fault>,
    ) -> Result<Arc<dyn Probes>, Fault> {
        let EventHubCaptureSpec {
            source,
            destination,
            checkpoint,
            ..
        } = spec;
        let (archive, state) = (
            destination.blob_container.clone(),
            checkpoint.container.clone(),
        );
        // Azure ignores the case of these two, so another spelling must find the same checkpoint.
        let hub = format!("{}/{}", source.namespace_label(), source.event_hub).to_lowercase();
        let prefix = format!("{}/{archive}/{hub}/", checkpoint.name);
        Ok(match self {
            Self::Folder(root) => Arc::new(FolderStore::new(root, &archive, &state, &prefix)),
            Self::Storage(secret) => Arc::new(BlobStore::new(
                access(spec, secret, identity)?,
                archive,
                state,
                prefix,
            )),
        })
    }
}

fn access(
    spec: &EventHubCaptureSpec,
    secret: &Option<Secret>,
    identity: &Result<Identity, Fault>,
) -> Result<Access, Fault> {
    let account = spec.destination.storage_account.as_deref();
    if secret.is_none() && account.is_none() {
        let message = "spec.destination has neither a connectionStringSecretRef nor a storageAccount. Name a \
                Secret with the connection string, or the account to reach with an identity";
        return Err(Fault::new(Reason::InvalidSpec, message));
    }
    Access::choose(secret.clone(), identity, account.unwrap_or_default())
}
