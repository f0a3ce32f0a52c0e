//! Event Hubs, Blob Storage, Resource Manager and Entra. No other module uses an Azure crate.

mod access;
mod arm;
mod blob;
mod cloud;
mod connection_string;
mod http;
mod hub;
mod identity;
mod secret;
mod wording;

pub(crate) use access::Access;
pub(crate) use arm::{ArmError, ArmNamespace, Description, ListedHub, Retention, Sku};
pub(crate) use blob::{BlobContainer, BlobStore, Section};
pub(crate) use cloud::{Cloud, CloudSettings};
pub(crate) use http::http_client;
pub(crate) use hub::{EventHub, EventHubs, NamespaceSettings, Sender, Sent};
pub(crate) use identity::{Credential, Identity, Principal};
pub(crate) use secret::Secret;
pub(crate) use wording::root_cause;
