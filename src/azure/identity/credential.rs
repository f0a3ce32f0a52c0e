//! The ways to get a token. One is chosen, and no other is ever tried.
//!
//! The request to Entra is our own: `azure_identity` loses any refusal whose text has a line break,
//! and with it the cause.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use azure_core::credentials::TokenCredential;
use azure_identity::{AzureCliCredential, AzureCliCredentialOptions};
use jiff::Timestamp;
use reqwest::header::CONTENT_TYPE;
use serde::Deserialize;

use super::Token;
use crate::azure::wording::quotable;
use crate::azure::{http_client, root_cause};
use crate::fault::{Fault, Reason};

/// Shorter than that of a storage call, which may be waiting for it.
const TIMEOUT: Duration = Duration::from_secs(20);
const ASSERTION_TYPE: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";

/// It has no `Debug`, so that it can't be logged.
pub(crate) enum Credential {
    /// The file is read at each use, as the kubelet replaces it.
    WorkloadIdentity(Principal, PathBuf),
    ServicePrincipal(Principal, String),
    AzureCli {
        tenant: Option<String>,
    },
}

pub(crate) struct Principal {
    pub tenant: String,
    pub client: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TokenResponse {
    access_token: String,
    expires_in: u32,
    error: String,
    error_description: String,
}

impl Credential {
    pub(super) async fn fetch(&self, authority: &str, scope: &str) -> Result<Token, Fault> {
        let fetched = async {
            match self {
                Self::WorkloadIdentity(principal, file) => {
                    let assertion = read_assertion(file)?;
                    let proof = [
                        ("client_assertion", assertion.trim()),
                        ("client_assertion_type", ASSERTION_TYPE),
                    ];
                    self.ask_entra(authority, principal, &proof, scope).await
                }
                Self::ServicePrincipal(principal, secret) => {
                    self.ask_entra(authority, principal, &[("client_secret", secret)], scope)
                        .await
                }
                Self::AzureCli { tenant } => ask_cli(tenant.clone(), scope)
                    .await
                    .map_err(|cause| self.refused(&cause)),
            }
        };
        let timed = tokio::time::timeout(TIMEOUT, fetched).await;
        let token = timed.map_err(|_| unreachable(authority, "no answer in time"))??;
        if token.remaining().is_zero() {
            return Err(
                self.refused("the token that it gave has expired, so check this machine's clock")
            );
        }
        Ok(token)
    }

    /// The first field of `proof` is the secret one.
    async fn ask_entra(
        &self,
        authority: &str,
        principal: &Principal,
        proof: &[(&str, &str)],
        scope: &str,
    ) -> Result<Token, Fault> {
        let form = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs([
                ("grant_type", "client_credentials"),
                ("client_id", &principal.client),
                ("scope", scope),
            ])
            .extend_pairs(proof)
            .finish();
        let asked = Timestamp::now();
        let exchange = async {
            let request = http_client()?.post(format!(
                "{authority}/{}/oauth2/v2.0/token",
                principal.tenant
            ));
            let response = request
                .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
                .body(form)
                .send()
                .await?;
            reqwest::Result::Ok((response.status(), response.bytes().await?))
        };
        let (status, body) = exchange
            .await
            .map_err(|error| unreachable(authority, &root_cause(&error)))?;
        let answer: TokenResponse = serde_json::from_slice(&body).unwrap_or_default();
        match status.as_u16() {
            200 if !answer.access_token.is_empty() => Ok(Token::new(
                answer.access_token,
                asked + Duration::from_secs(answer.expires_in.into()),
            )),
            400..=403 if !answer.error.is_empty() => {
                let cause = answer
                    .error_description
                    .split("Trace ID")
                    .next()
                    .filter(|it| !it.is_empty());
                let secret = proof.first().map_or("", |(_, secret)| secret);
                Err(self.refused(&cause.unwrap_or(&answer.error).replace(secret, "...")))
            }
            status => Err(unreachable(
                authority,
                &format!("it answered {status} with no token"),
            )),
        }
    }

    fn refused(&self, cause: &str) -> Fault {
        let remedy = match self {
            Self::WorkloadIdentity(..) => {
                "Check the client and tenant IDs, and that the identity has a federated credential with this \
                 cluster's issuer and the subject system:serviceaccount:NAMESPACE:SERVICEACCOUNT"
            }
            Self::ServicePrincipal(..) => {
                "Check AZURE_TENANT_ID and AZURE_CLIENT_ID, and that AZURE_CLIENT_SECRET is a current secret's value"
            }
            Self::AzureCli { .. } => "Install the Azure CLI, 2.54 or later, and run az login",
        };
        Fault::new(
            Reason::IdentityRefused,
            format!("{self} got no token ({}). {remedy}", quotable(cause)),
        )
    }
}

fn read_assertion(file: &Path) -> Result<String, Fault> {
    let text = std::fs::read_to_string(file).map_err(|error| error.to_string());
    let text = text.and_then(|text| {
        if text.trim().is_empty() {
            Err("it is empty".into())
        } else {
            Ok(text)
        }
    });
    text.map_err(|cause| {
        let message = format!(
            "the file that AZURE_FEDERATED_TOKEN_FILE names can't be read ({cause}). Set it to the path of a \
             federated token"
        );
        Fault::new(Reason::IdentityNotConfigured, message)
    })
}

async fn ask_cli(tenant_id: Option<String>, scope: &str) -> Result<Token, String> {
    let options = AzureCliCredentialOptions {
        tenant_id,
        ..Default::default()
    };
    let asked = async {
        AzureCliCredential::new(Some(options))?
            .get_token(&[scope], None)
            .await
    };
    let token = asked.await.map_err(|error| root_cause(&error))?;
    let expires = Timestamp::from_second(token.expires_on.unix_timestamp()).unwrap_or_default();
    Ok(Token::new(token.token.secret().into(), expires))
}

fn unreachable(authority: &str, cause: &str) -> Fault {
    let message = format!(
        "Microsoft Entra at {authority} is failing ({}). If this lasts, check the cloud's settings, the network and \
         any proxy",
        quotable(cause)
    );
    Fault::new(Reason::EntraUnreachable, message)
}

impl fmt::Display for Credential {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WorkloadIdentity(principal, _) => {
                write!(f, "workload identity {}", principal.client)
            }
            Self::ServicePrincipal(principal, _) => {
                write!(f, "service principal {}", principal.client)
            }
            Self::AzureCli { .. } => f.write_str("the Azure CLI's login"),
        }
    }
}
