//! A container, with the account and the credential that reach it.

use std::sync::Arc;

use azure_core_legacy::Context;
use azure_storage_blobs::prelude::{BlobClient, ContainerClient};
use bytes::Bytes;

use super::account::Account;
use super::call::Failure;
use super::section::Section;
use crate::azure::Access;
use crate::fault::Fault;
use crate::storage::Conditional;

/// Its clones share their connections and their clock.
#[derive(Clone)]
pub(crate) struct BlobContainer {
    pub(super) account: Arc<Account>,
    pub(super) name: String,
    /// The part of the spec that names it.
    pub(super) section: Section,
}

impl BlobContainer {
    pub fn new(section: Section, access: impl Into<Access>, name: &str) -> Self {
        Self {
            account: Arc::new(Account::new(access, section)),
            name: name.into(),
            section,
        }
    }

    pub fn for_archive(access: impl Into<Access>, name: &str) -> Self {
        Self::new(Section::Destination, access, name)
    }

    pub fn for_checkpoints(&self, access: Option<Access>, name: &str) -> Self {
        self.beside(Section::Checkpoint, access, name)
    }

    /// With no access of its own, it has this container's account and credential.
    pub fn beside(&self, section: Section, access: Option<Access>, name: &str) -> Self {
        let own = access.map(|access| Arc::new(Account::new(access, section)));
        Self {
            account: own.unwrap_or_else(|| self.account.clone()),
            name: name.into(),
            section,
        }
    }

    /// Whether it is worth trying to create the container, were it absent.
    pub(super) fn may_be_created(&self) -> bool {
        !self.account.has_container_signature()
    }

    pub(super) fn client(&self) -> Result<ContainerClient, Fault> {
        self.account.container(&self.name)
    }

    pub(super) fn blob(&self, name: &str) -> Result<BlobClient, Fault> {
        Ok(self.client()?.blob_client(name))
    }

    /// Makes a request that uploads `data`, with a checksum.
    pub(super) async fn send<T, R>(
        &self,
        data: &Bytes,
        request: impl Fn(Context) -> R,
    ) -> Result<T, Failure>
    where
        R: IntoFuture<Output = azure_core_legacy::Result<T>>,
    {
        self.account.checksums.send(data, request).await
    }

    pub(super) fn fault(&self, failure: &Failure) -> Fault {
        failure.fault(&self.account, &self.name, self.section)
    }

    pub(super) fn write_outcome<T>(
        &self,
        written: Result<T, Failure>,
    ) -> Result<Conditional<T>, Fault> {
        match written {
            Ok(value) => Ok(Conditional::Done(value)),
            Err(failure) if failure.is_rejection() => Ok(Conditional::Rejected),
            Err(failure) => Err(self.fault(&failure)),
        }
    }
}
