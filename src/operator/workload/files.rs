//! The files that a worker is given.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use crate::operator::settings::WorkerSettings;

pub(super) const CONFIG_FILE: &str = "config.json";
pub(super) const CA_FILE: &str = "extra-ca.crt";

pub(crate) fn files(
    settings: &WorkerSettings,
    config: &impl Serialize,
) -> BTreeMap<String, String> {
    let mut files = BTreeMap::from([(CONFIG_FILE.into(), format!("{:#}\n", json!(config)))]);
    if !settings.extra_ca_bundle.is_empty() {
        files.insert(CA_FILE.into(), settings.extra_ca_bundle.clone());
    }
    files
}
