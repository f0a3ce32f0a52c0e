//! Event Hubs, Blob Storage, Resource Manager and Entra. No other module uses an Azure crate.

mod access;
mod arm;
mod blob;
mod cloud;
mod connection_string;
mod hub;
mod identity;
mod secret;

pub(crate) use access::Access;
pub(crate) use arm::{ArmError, ArmNamespace, Description, Sku};
pub(crate) use blob::BlobStore;
pub(crate) use cloud::{Cloud, CloudSettings};
pub(crate) use hub::{EventHub, HubSettings, Sender, Sent};
pub(crate) use identity::{Credential, Identity, Principal};
pub(crate) use secret::Secret;

/// The innermost cause, which says the most and never holds a request's URL.
pub(crate) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let innermost = std::iter::successors(Some(error), |error| error.source()).last();
    let cause = innermost.map(ToString::to_string).unwrap_or_default();
    if cause.contains("UnknownIssuer") {
        return format!(
            "{cause}; trust a private CA with SSL_CERT_FILE, or the chart's extra CA bundle"
        );
    }
    cause
}

/// As much of a server's words as fits in a message.
fn quotable(text: &str) -> String {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    words.trim_end_matches('.').chars().take(400).collect()
}

pub(crate) fn http_client() -> reqwest::Result<reqwest::Client> {
    http_client_builder().build()
}

/// It honours `HTTPS_PROXY` and `NO_PROXY`. A redirect could take credentials to another host.
fn http_client_builder() -> reqwest::ClientBuilder {
    let builder = reqwest::Client::builder().no_gzip().no_deflate();
    builder.redirect(reqwest::redirect::Policy::none())
}
