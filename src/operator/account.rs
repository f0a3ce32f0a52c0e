//! A storage account, as far as a spec tells. The operator never reads a Secret.

use url::Url;

use crate::api::{EventHubCaptureSpec, SecretKeyRef};

#[derive(Clone, Copy)]
pub(super) struct Account<'a> {
    pub secret: Option<&'a SecretKeyRef>,
    name: Option<&'a str>,
}

impl<'a> Account<'a> {
    pub(super) fn new(secret: &'a Option<SecretKeyRef>, name: &'a Option<String>) -> Self {
        Self {
            secret: secret.as_ref(),
            name: name.as_deref(),
        }
    }

    pub(super) fn of_destination(capture: &'a EventHubCaptureSpec) -> Self {
        let it = &capture.destination;
        Self::new(&it.connection_string_secret_ref, &it.storage_account)
    }

    pub(super) fn of_checkpoints(capture: &'a EventHubCaptureSpec) -> Self {
        let it = &capture.checkpoint;
        Self::new(&it.connection_string_secret_ref, &it.storage_account)
            .or(Self::of_destination(capture))
    }

    /// `other`, unless this names a Secret or an account.
    pub(super) fn or(self, other: Self) -> Self {
        if self.secret.is_some() || self.name.is_some() {
            self
        } else {
            other
        }
    }

    /// Whether they are known to be one. Two Secrets that name one account go unnoticed.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        (self.secret.is_some() && self.secret == other.secret)
            || (self.name.is_some() && self.name.map(account_name) == other.name.map(account_name))
    }
}

/// One text for an account's name, its resource ID and its URLs in Azure.
fn account_name(given: &str) -> String {
    let given = given.trim_end_matches('/').to_ascii_lowercase();
    let name = match Url::parse(&given) {
        Ok(url) => url.host_str().and_then(|host| {
            let (name, _) = host.split_once(".blob.").or(host.split_once(".dfs."))?;
            Some(name.to_owned())
        }),
        Err(_) => given.rsplit('/').next().map(String::from),
    };
    name.unwrap_or(given)
}
