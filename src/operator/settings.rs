//! What the installation, and not a resource's author, decides about worker pods.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::api::{Resources, Workers};

/// The JSON file behind `operator --worker-settings`. The chart writes it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct WorkerSettings {
    pub image: String,
    pub image_pull_policy: Option<String>,
    /// Secrets by these names are looked for in each resource's namespace.
    #[serde(default)]
    pub image_pull_secrets: Vec<String>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    /// PEM certificates to trust besides the image's own.
    #[serde(default)]
    pub extra_ca_bundle: String,
    /// Pod settings for resources that do not give their own. The scaling fields are not used.
    #[serde(default)]
    pub defaults: Workers,
    /// For the workers of tables, which need more memory, in place of the resources in `defaults`.
    pub table_resources: Option<Resources>,
}
