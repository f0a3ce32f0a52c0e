//! How a namespace or a storage account is reached.

use std::fmt;

use super::{Identity, Secret};
use crate::fault::Fault;

#[derive(Clone)]
pub(crate) enum Access {
    /// A connection string, which gives the address too.
    Secret(Secret),
    Identity {
        identity: Identity,
        /// The namespace or the account, as the spec gives it.
        resource: String,
    },
}

impl Access {
    /// The Secret if there is one. Only otherwise does it matter whether an identity is set up.
    pub fn choose(
        secret: Option<Secret>,
        identity: &Result<Identity, Fault>,
        resource: &str,
    ) -> Result<Self, Fault> {
        Ok(match secret {
            Some(secret) => Self::Secret(secret),
            None => Self::Identity {
                identity: identity.clone()?,
                resource: resource.into(),
            },
        })
    }
}

impl From<Secret> for Access {
    fn from(secret: Secret) -> Self {
        Self::Secret(secret)
    }
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Secret(secret) => write!(f, "the credentials in {secret}"),
            Self::Identity { identity, .. } => identity.fmt(f),
        }
    }
}
