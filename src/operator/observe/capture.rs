//! A resource, read so that a malformed one is an error of its own and not of the whole watch.

use jiff::Timestamp;
use kube::api::ObjectMeta;
use kube::{Resource, ResourceExt};
use serde::Deserialize;
use serde_json::Value;

use crate::api::{EventHubCapture, EventHubCaptureSpec, EventHubCaptureStatus, validate};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key {
    pub namespace: String,
    pub name: String,
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

#[derive(Clone, Debug, Deserialize, Resource)]
#[resource(inherit = EventHubCapture)]
pub(crate) struct RawCapture {
    pub metadata: ObjectMeta,
    #[serde(default)]
    pub spec: Value,
    #[serde(default)]
    pub status: Value,
}

#[derive(Clone, Debug)]
pub(crate) struct Capture {
    pub key: Key,
    pub uid: String,
    pub generation: i64,
    pub created: Timestamp,
    pub deleting: bool,
    /// Valid, or what is wrong with it.
    pub spec: Result<EventHubCaptureSpec, String>,
    pub status: EventHubCaptureStatus,
}

impl From<RawCapture> for Capture {
    fn from(raw: RawCapture) -> Self {
        Self {
            key: Key {
                namespace: raw.namespace().unwrap_or_default(),
                name: raw.name_any(),
            },
            uid: raw.uid().unwrap_or_default(),
            generation: raw.metadata.generation.unwrap_or_default(),
            created: raw
                .creation_timestamp()
                .map(|time| time.0)
                .unwrap_or_default(),
            deleting: raw.metadata.deletion_timestamp.is_some(),
            spec: parse(raw.spec),
            status: serde_json::from_value(raw.status).unwrap_or_default(),
        }
    }
}

fn parse(spec: Value) -> Result<EventHubCaptureSpec, String> {
    let spec = serde_path_to_error::deserialize(spec).map_err(|error| {
        match error.path().to_string().as_str() {
            "." => format!("spec: {}", error.inner()),
            path => format!("spec.{path}: {}", error.inner()),
        }
    })?;
    validate(&spec).map_err(|invalid| invalid.to_string())?;
    Ok(spec)
}

impl Capture {
    /// Whether this one came first and is known to use the same checkpoint. Secrets are never
    /// read, so two that name one account go unnoticed here, and the workers' claims decide.
    pub(super) fn is_older_duplicate_of(&self, other: &Self) -> bool {
        let (Ok(a), Ok(b)) = (&self.spec, &other.spec) else {
            return false;
        };
        let (to_a, to_b) = (&a.destination, &b.destination);
        let same_account = || {
            let secret = &to_a.connection_string_secret_ref;
            (secret.is_some() && *secret == to_b.connection_string_secret_ref)
                || (to_a.storage_account.is_some() && to_a.storage_account == to_b.storage_account)
        };
        a.source.event_hub.eq_ignore_ascii_case(&b.source.event_hub)
            && a.source
                .namespace_label()
                .eq_ignore_ascii_case(b.source.namespace_label())
            && a.checkpoint == b.checkpoint
            && to_a.blob_container == to_b.blob_container
            && same_account()
            && !self.deleting
            && (self.created, &self.key) < (other.created, &other.key)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::operator::tests::fixtures::{at, capture};

    #[test]
    fn a_malformed_spec_names_its_field() {
        let error = capture(json!({"encoding": "Morse"})).spec.unwrap_err();
        assert!(
            error.starts_with("spec.encoding: unknown variant `Morse`"),
            "{error}"
        );
        let error = capture(json!({"intervalInSeconds": 0})).spec.unwrap_err();
        assert_eq!(
            error,
            "spec.intervalInSeconds: 0 is out of range: use 1 to 3600"
        );
    }

    #[test]
    fn the_younger_of_two_with_the_same_checkpoint_is_the_duplicate() {
        let older = capture(json!({}));
        let is_duplicate = |change| {
            let mut younger = capture(change);
            younger.created = at(1);
            assert!(!younger.is_older_duplicate_of(&older));
            older.is_older_duplicate_of(&younger)
        };
        assert!(!older.is_older_duplicate_of(&older));
        assert!(is_duplicate(
            json!({"source": {"eventHub": "HUB", "namespace": "ns.servicebus.windows.net"}})
        ));
        assert!(is_duplicate(json!({"source": {"consumerGroup": "other"}})));
        assert!(!is_duplicate(json!({"source": {"eventHub": "other"}})));
        assert!(!is_duplicate(json!({"checkpoint": {"name": "other"}})));
        assert!(!is_duplicate(
            json!({"destination": {"blobContainer": "other"}})
        ));
        assert!(!is_duplicate(
            json!({"destination": {"connectionStringSecretRef": {"name": "other"}}})
        ));
    }
}
