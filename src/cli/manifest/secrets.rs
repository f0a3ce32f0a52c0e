//! The Secrets that come with a resource, from its file or from the cluster.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;
use serde_json::Value;

use super::documents::invalid;
use super::strict::strictly;
use crate::api::SecretKeyRef;
use crate::azure::Secret;
use crate::fault::{Fault, Reason};

#[derive(Clone)]
pub(super) enum Secrets {
    /// The file's documents of that kind.
    Written(Vec<Value>),
    /// By name: the cluster's keys and values, or why they can't be had.
    Fetched(BTreeMap<String, Result<BTreeMap<String, Vec<u8>>, Fault>>),
}

/// The values are untyped, because an error about a wrong type would quote them.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct SecretDocument {
    data: Value,
    string_data: Value,
}

impl Secrets {
    /// `owner` is the resource that names it.
    pub fn get(
        &self,
        reference: &Option<SecretKeyRef>,
        owner: &ObjectMeta,
    ) -> Result<Option<Secret>, Fault> {
        let Some(SecretKeyRef { name, key }) = reference else {
            return Ok(None);
        };
        let value = match self {
            Self::Written(documents) => written_value(documents, owner, name, key)?,
            Self::Fetched(secrets) => {
                let data = secrets.get(name).cloned().transpose()?.unwrap_or_default();
                let keys = Vec::from_iter(data.keys().cloned());
                let value = data.get(key).cloned();
                value.ok_or_else(|| Secret::missing_key(name, key, &keys))?
            }
        };
        Ok(Some(Secret::given(name, key, value)))
    }
}

fn written_value(
    documents: &[Value],
    owner: &ObjectMeta,
    name: &str,
    key: &str,
) -> Result<Vec<u8>, Fault> {
    let is_beside = |namespace: Option<&str>| {
        namespace
            .zip(owner.namespace.as_deref())
            .is_none_or(|(a, b)| a == b)
    };
    let is_it = |secret: &&Value| {
        secret["metadata"]["name"] == *name && is_beside(secret["metadata"]["namespace"].as_str())
    };
    // Of several, the last is what applying the file would leave.
    let document = documents.iter().rfind(is_it).ok_or_else(|| {
        let message = format!(
            "the manifest has no Secret {name}. Add it to the same file, after a line of ---"
        );
        Fault::new(Reason::SecretMissing, message)
    })?;
    let known = ["apiVersion", "kind", "metadata", "type", "immutable"];
    let SecretDocument { data, string_data } =
        strictly(document, &known, &format!("Secret {name}"))?;
    let value = match (string_data.get(key), data.get(key)) {
        (Some(text), _) => text.as_str().map(Vec::from),
        (None, Some(encoded)) => encoded
            .as_str()
            .and_then(|text| BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).ok()),
        (None, None) => {
            let keys = [&string_data, &data]
                .into_iter()
                .filter_map(Value::as_object)
                .flat_map(|map| map.keys().cloned());
            return Err(Secret::missing_key(name, key, &keys.collect::<Vec<_>>()));
        }
    };
    value.ok_or_else(|| {
            invalid(format!("key {key} of Secret {name} can't be decoded. Put text under stringData, or its base64 under data"))
        })
}
