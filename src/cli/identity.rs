//! The identity that stands in for an absent connection string, and its cloud.
//!
//! Values are checked only if the identity is needed, and a worker reports a bad one rather than exit.

use crate::azure::{Cloud, CloudSettings, Credential, Identity, Principal};
use crate::fault::{Fault, Reason};

#[derive(clap::Args)]
#[group(id = "entra")]
#[command(next_help_heading = "Identity, where there is no connection string")]
pub(super) struct Args {
    /// How to sign in to Microsoft Entra; no other way is tried
    #[arg(
        long,
        value_name = "KIND",
        env = "EVENTHUB_CAPTURE_CREDENTIAL",
        ignore_case = true,
        default_value = "workload-identity"
    )]
    credential: Kind,
    /// AzurePublic, AzureUSGovernment or AzureChina [default: AzurePublic]
    #[arg(long, value_name = "NAME", env = "AZURE_CLOUD")]
    cloud: Option<String>,
    /// In place of the cloud's Entra endpoint
    #[arg(long, value_name = "URL", env = "AZURE_AUTHORITY_HOST")]
    authority_host: Option<String>,
    /// In place of the cloud's Resource Manager endpoint
    #[arg(long, value_name = "URL", env = "AZURE_RESOURCE_MANAGER_URL")]
    resource_manager_url: Option<String>,
    /// In place of the cloud's, such as core.windows.net
    #[arg(long, value_name = "SUFFIX", env = "AZURE_STORAGE_SUFFIX")]
    storage_suffix: Option<String>,
    /// In place of the cloud's, such as servicebus.windows.net
    #[arg(long, value_name = "SUFFIX", env = "AZURE_EVENTHUBS_SUFFIX")]
    eventhubs_suffix: Option<String>,
    /// In place of the cloud's, such as eventgrid.azure.net
    #[arg(long, value_name = "SUFFIX", env = "AZURE_EVENTGRID_SUFFIX")]
    eventgrid_suffix: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_FEDERATED_TOKEN_FILE
    WorkloadIdentity,
    /// AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET
    ServicePrincipal,
    /// Whoever ran az login; in AZURE_TENANT_ID, if that is set
    AzureCli,
}

impl Args {
    pub fn identity(&self) -> Result<Identity, Fault> {
        let cloud = Cloud::new(&CloudSettings {
            name: filled(self.cloud.as_deref()),
            authority_host: filled(self.authority_host.as_deref()),
            resource_manager_url: filled(self.resource_manager_url.as_deref()),
            storage_suffix: filled(self.storage_suffix.as_deref()),
            event_hubs_suffix: filled(self.eventhubs_suffix.as_deref()),
            event_grid_suffix: filled(self.eventgrid_suffix.as_deref()),
        })?;
        Ok(Identity::new(cloud, self.credential.read_environment()?))
    }
}

impl Kind {
    fn read_environment(self) -> Result<Credential, Fault> {
        let variable = |name| filled(std::env::var(name).ok().as_deref());
        let need = |name| variable(name).ok_or_else(|| self.lacks(name, "is not set"));
        // These go into a URL and into messages, where a secret set by mistake must not.
        let id = |name| {
            let is_plain = |id: &String| {
                id.chars()
                    .all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '.')
            };
            Some(need(name)?)
                .filter(is_plain)
                .ok_or_else(|| self.lacks(name, "is not an ID"))
        };
        let principal = || {
            Ok::<_, Fault>(Principal {
                client: id("AZURE_CLIENT_ID")?,
                tenant: id("AZURE_TENANT_ID")?,
            })
        };
        Ok(match self {
            Self::WorkloadIdentity => Credential::WorkloadIdentity(
                principal()?,
                need("AZURE_FEDERATED_TOKEN_FILE")?.into(),
            ),
            Self::ServicePrincipal => {
                Credential::ServicePrincipal(principal()?, need("AZURE_CLIENT_SECRET")?)
            }
            Self::AzureCli => Credential::AzureCli {
                tenant: variable("AZURE_TENANT_ID")
                    .map(|_| id("AZURE_TENANT_ID"))
                    .transpose()?,
            },
        })
    }

    fn lacks(self, variable: &str, problem: &str) -> Fault {
        let remedy = match self {
            Self::WorkloadIdentity => {
                "In a cluster, enable Azure Workload Identity, set spec.serviceAccountName to a ServiceAccount \
                 annotated with azure.workload.identity/client-id, and delete the worker pods. Elsewhere, pass \
                 --credential azure-cli or service-principal. The hub and storage also take a connectionStringSecretRef"
            }
            Self::ServicePrincipal => {
                "Set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET"
            }
            Self::AzureCli => "Set it to the tenant's ID, or unset it",
        };
        let message = format!("an Entra identity is needed, but {variable} {problem}. {remedy}");
        Fault::new(Reason::IdentityNotConfigured, message)
    }
}

/// Charts and webhooks set a variable to nothing where they have no value.
fn filled(value: Option<&str>) -> Option<String> {
    value
        .map(str::trim)
        .filter(|value| !value.is_empty())
        .map(String::from)
}
