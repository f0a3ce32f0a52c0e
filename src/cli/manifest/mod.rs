//! Reads the YAML that a user would apply: one EventHubCapture and its Secrets.

mod args;
mod cluster;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::Resource;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::api;
use crate::api::{EventHubCapture, EventHubCaptureSpec, SecretKeyRef};
use crate::azure::Secret;
use crate::fault::{Fault, Reason};

pub(super) use args::Args;

/// About what the API server would store.
const LARGEST: u64 = 1 << 20;

pub(super) struct Manifest {
    pub metadata: ObjectMeta,
    pub spec: EventHubCaptureSpec,
    secrets: Secrets,
}

enum Secrets {
    /// The file's documents of that kind.
    Written(Vec<Value>),
    /// By name: the cluster's keys and values, or why they can't be had.
    Fetched(BTreeMap<String, Result<BTreeMap<String, Vec<u8>>, Fault>>),
}

#[derive(Deserialize)]
struct CaptureDocument {
    #[serde(default)]
    metadata: ObjectMeta,
    spec: EventHubCaptureSpec,
}

/// The values are untyped, because an error about a wrong type would quote them.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct SecretDocument {
    data: Value,
    string_data: Value,
}

fn invalid(message: impl AsRef<str>) -> Fault {
    Fault::new(Reason::InvalidSpec, message)
}

impl Manifest {
    /// `-` is standard input.
    fn read(path: &Path) -> Result<Self, Fault> {
        let mut bytes = Vec::new();
        let read = match path.to_str() {
            Some("-") => std::io::stdin().take(LARGEST + 1).read_to_end(&mut bytes),
            _ => std::fs::File::open(path)
                .and_then(|file| file.take(LARGEST + 1).read_to_end(&mut bytes)),
        };
        let path = path.display();
        read.map_err(|error| {
            invalid(format!(
                "{path} can't be read ({error}). Give -f a manifest's path"
            ))
        })?;
        if bytes.len() as u64 > LARGEST {
            return Err(invalid(format!(
                "{path} is larger than 1 MiB. Keep only the EventHubCapture and its Secrets in it"
            )));
        }
        Self::parse(&encoding_rs::UTF_8.decode(&bytes).0)
    }

    pub fn parse(text: &str) -> Result<Self, Fault> {
        // The parser's own message can quote a line of a Secret.
        let documents: Vec<Value> = serde_saphyr::from_multiple(text).map_err(|error| {
            let place = error.location().map(|at| format!(" at line {}, column {}", at.line(), at.column()));
            invalid(format!(
                "the manifest is not valid YAML{}. Check there for wrong indentation or quotes, a tab, a non-breaking space or a repeated key",
                place.unwrap_or_default()
            ))
        })?;
        let documents = documents.into_iter().flat_map(|mut document| {
            match (document["kind"] == "List", document.get_mut("items")) {
                (true, Some(Value::Array(items))) => std::mem::take(items),
                _ => vec![document],
            }
        });
        let (captures, others): (Vec<Value>, _) =
            documents.partition(|document| document["kind"] == *EventHubCapture::kind(&()));
        let [capture] = <[Value; 1]>::try_from(captures).map_err(|all| {
            invalid(format!(
                "the manifest has {} documents of kind EventHubCapture. Give it exactly one, with the kind spelt just so",
                all.len()
            ))
        })?;
        let version = EventHubCapture::api_version(&());
        if capture["apiVersion"] != *version {
            return Err(invalid(format!(
                "the EventHubCapture has another apiVersion. Set it to {version}"
            )));
        }
        let CaptureDocument { metadata, spec } = strictly(
            &capture,
            &["apiVersion", "kind", "status"],
            "the EventHubCapture",
        )?;
        api::validate(&spec).map_err(|error| invalid(error.to_string()))?;
        let secrets = others
            .into_iter()
            .filter(|document| document["kind"] == "Secret")
            .collect();
        Ok(Self {
            metadata,
            spec,
            secrets: Secrets::Written(secrets),
        })
    }

    /// Whether an operator may be running it.
    pub fn is_from_cluster(&self) -> bool {
        matches!(self.secrets, Secrets::Fetched(_))
    }

    pub fn secret(&self, reference: &Option<SecretKeyRef>) -> Result<Option<Secret>, Fault> {
        let Some(SecretKeyRef { name, key }) = reference else {
            return Ok(None);
        };
        let value = match &self.secrets {
            Secrets::Written(documents) => self.written_value(documents, name, key)?,
            Secrets::Fetched(secrets) => {
                let data = secrets.get(name).cloned().transpose()?.unwrap_or_default();
                let keys = Vec::from_iter(data.keys().cloned());
                let value = data.get(key).cloned();
                value.ok_or_else(|| Secret::missing_key(name, key, &keys))?
            }
        };
        Ok(Some(Secret::given(name, key, value)))
    }

    fn written_value(&self, documents: &[Value], name: &str, key: &str) -> Result<Vec<u8>, Fault> {
        let is_beside = |namespace: Option<&str>| {
            namespace
                .zip(self.metadata.namespace.as_deref())
                .is_none_or(|(a, b)| a == b)
        };
        let is_it = |secret: &&Value| {
            secret["metadata"]["name"] == *name
                && is_beside(secret["metadata"]["namespace"].as_str())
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
}

/// A misspelt field must not pass for an absent one. `unused` are top-level fields that are fine.
fn strictly<T: DeserializeOwned>(
    document: &Value,
    unused: &[&str],
    subject: &str,
) -> Result<T, Fault> {
    let mut unknown = Vec::new();
    let mut note = |path: serde_ignored::Path| {
        unknown.push(Secret::name_to_show(&path.to_string().replace(".?", "")));
    };
    let parsed =
        serde_path_to_error::deserialize(serde_ignored::Deserializer::new(document, &mut note));
    unknown.retain(|field| !unused.contains(&field.as_str()));
    if !unknown.is_empty() {
        return Err(invalid(format!(
            "{subject} has the unknown field {}. Check its spelling, case and indentation",
            unknown.join(", ")
        )));
    }
    parsed.map_err(|error| {
        let error = without_quoted_text(&error.to_string());
        invalid(format!(
            "in {subject}, {error}. Correct that field; docs/resource.md describes each one"
        ))
    })
}

/// Text where something else belongs may be a connection string, pasted in place of its Secret.
fn without_quoted_text(error: &str) -> String {
    match (error.split_once("string \""), error.rsplit_once('"')) {
        (Some((before, _)), Some((_, after))) => format!("{before}text{after}"),
        _ => error.to_owned(),
    }
}
