//! Reads a document as its type, and refuses what that has no place for.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::Resource;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::documents::invalid;
use crate::azure::Secret;
use crate::fault::Fault;

#[derive(Deserialize)]
struct ResourceDocument<S> {
    #[serde(default)]
    metadata: ObjectMeta,
    spec: S,
}

pub(super) fn read_resource<K: Resource<DynamicType = ()>, S: DeserializeOwned>(
    document: &Value,
) -> Result<(ObjectMeta, S), Fault> {
    let (subject, version) = (format!("the {}", K::kind(&())), K::api_version(&()));
    if document["apiVersion"] != *version {
        return Err(invalid(format!(
            "{subject} has another apiVersion. Set it to {version}"
        )));
    }
    let ResourceDocument { metadata, spec } =
        strictly(document, &["apiVersion", "kind", "status"], &subject)?;
    Ok((metadata, spec))
}

/// A misspelt field must not pass for an absent one. `unused` are top-level fields that are fine.
pub(super) fn strictly<T: DeserializeOwned>(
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
