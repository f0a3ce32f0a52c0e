//! A storage account's client, from an identity or from a Secret, whose changes it follows.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use async_trait::async_trait;
use azure_core_legacy::auth::{AccessToken, TokenCredential};
use azure_core_legacy::error::{Error, ErrorKind};
use azure_core_legacy::{RetryOptions, TransportOptions};
use azure_storage::{CloudLocation, StorageCredentials};
use azure_storage_blobs::prelude::{BlobServiceClient, ClientBuilder, ContainerClient};

use super::checksum::Checksums;
use super::section::Section;
use super::transport::Transport;
use crate::azure::connection_string::{Invalid, StorageAccess, StorageConnection};
use crate::azure::identity::Audience;
use crate::azure::{Access, Identity, Secret, root_cause};
use crate::fault::{Fault, Reason};
use crate::storage::StorageClock;

pub(super) struct Account {
    pub access: Access,
    /// The part of the spec that gives `access`, for messages.
    pub section: Section,
    pub clock: Arc<StorageClock>,
    /// The first access tier that a reply named.
    pub tier: Arc<OnceLock<String>>,
    pub checksums: Checksums,
    client: Mutex<Option<Client>>,
}

struct Client {
    /// The connection string, or the account.
    made_from: String,
    has_container_signature: bool,
    service: BlobServiceClient,
}

impl Client {
    fn endpoint(&self) -> String {
        self.service.url().map(String::from).unwrap_or_default()
    }

    fn ends_in(&self, container: &str) -> bool {
        let url = self.service.url();
        url.is_ok_and(|url| url.path().rsplit('/').next() == Some(container))
    }
}

impl Account {
    pub fn new(access: impl Into<Access>, section: Section) -> Self {
        Self {
            access: access.into(),
            section,
            clock: Arc::default(),
            tier: Arc::default(),
            checksums: Checksums::default(),
            client: Mutex::default(),
        }
    }

    pub fn container(&self, name: &str) -> Result<ContainerClient, Fault> {
        let text = match &self.access {
            Access::Secret(secret) => secret.read()?,
            Access::Identity { resource, .. } => resource.clone(),
        };
        let mut cached = self.client.lock().unwrap_or_else(PoisonError::into_inner);
        let client = match cached.take() {
            Some(client) if client.made_from == text => client,
            _ => self.connect(text)?,
        };
        let client = cached.insert(client);
        // Storage would accept it, and put each blob in a folder of the container's name.
        if let Access::Secret(secret) = &self.access
            && client.has_container_signature
            && client.ends_in(name)
        {
            return Err(secret.invalid(Invalid::ContainerInEndpoint));
        }
        Ok(client.service.container_client(name))
    }

    /// For messages.
    pub fn endpoint(&self) -> String {
        let cached = self.client.lock().unwrap_or_else(PoisonError::into_inner);
        cached.as_ref().map(Client::endpoint).unwrap_or_default()
    }

    pub fn has_container_signature(&self) -> bool {
        let cached = self.client.lock().unwrap_or_else(PoisonError::into_inner);
        cached.as_ref().is_some_and(|it| it.has_container_signature)
    }

    fn connect(&self, made_from: String) -> Result<Client, Fault> {
        let text = made_from.as_str();
        let (location, credentials) = match &self.access {
            Access::Secret(secret) => by_connection_string(secret, text)?,
            Access::Identity { identity, .. } => (
                CloudLocation::Custom {
                    account: String::new(),
                    uri: identity.cloud().blob_endpoint(text, self.section.path())?,
                },
                StorageCredentials::token_credential(Arc::new(identity.clone())),
            ),
        };
        let transport = Transport::new(self.clock.clone(), self.tier.clone()).map_err(|error| {
            let message = format!(
                "HTTPS can't be set up ({}). Install the system's CA certificates",
                root_cause(&error)
            );
            Fault::new(Reason::StorageUnreachable, message)
        })?;
        let service = ClientBuilder::with_location(location, credentials)
            .retry(RetryOptions::none())
            .transport(TransportOptions::new(Arc::new(transport)))
            .blob_service_client();
        Ok(Client {
            has_container_signature: has_container_signature(text),
            made_from,
            service,
        })
    }
}

/// Only a service SAS has `sr`, and none covers more than a container.
fn has_container_signature(text: &str) -> bool {
    matches!(StorageConnection::parse(text), Ok(StorageConnection { access: StorageAccess::Signature(token), .. })
        if token.split('&').any(|field| field.starts_with("sr=")))
}

fn by_connection_string(
    secret: &Secret,
    text: &str,
) -> Result<(CloudLocation, StorageCredentials), Fault> {
    let StorageConnection { endpoint, access } =
        StorageConnection::parse(text).map_err(|error| secret.invalid(error))?;
    let (account, credentials) = match access {
        StorageAccess::Key { account, key } => (
            account.clone(),
            StorageCredentials::access_key(account, key),
        ),
        StorageAccess::Signature(token) => {
            let malformed = |_| secret.invalid(Invalid::Malformed("SharedAccessSignature"));
            (
                String::new(),
                StorageCredentials::sas_token(token).map_err(malformed)?,
            )
        }
    };
    Ok((
        CloudLocation::Custom {
            account,
            uri: endpoint,
        },
        credentials,
    ))
}

/// The SDK asks at each call. A fault travels inside its error, and `Failure` takes it out again.
#[async_trait]
impl TokenCredential for Identity {
    async fn get_token(&self, _: &[&str]) -> azure_core_legacy::Result<AccessToken> {
        let token = self.token(Audience::Storage).await;
        let token = token.map_err(|fault| Error::new(ErrorKind::Credential, fault))?;
        Ok(AccessToken::new(
            token.secret,
            std::time::SystemTime::from(token.expires).into(),
        ))
    }

    async fn clear_cache(&self) -> azure_core_legacy::Result<()> {
        Ok(())
    }
}
