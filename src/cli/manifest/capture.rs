//! An EventHubCapture as a command reads it, with its Secrets.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::Value;

use super::documents::{Documents, invalid};
use super::secrets::Secrets;
use super::strict::read_resource;
use crate::api::{self, EventHubCapture, EventHubCaptureSpec, SecretKeyRef};
use crate::azure::Secret;
use crate::fault::Fault;

#[derive(Clone)]
pub(in crate::cli) struct Manifest {
    pub metadata: ObjectMeta,
    pub spec: EventHubCaptureSpec,
    /// By its status, an older resource has some of its hubs.
    pub has_held_hubs: bool,
    pub(super) secrets: Secrets,
}

pub(super) fn wrong_count(count: usize, wanted: &str) -> Fault {
    invalid(format!(
        "the manifest has {count} documents of kind EventHubCapture. Give it {wanted}, with the kind spelt just so"
    ))
}

impl Manifest {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let file = Documents::parse(text)?;
        match &file.captures[..] {
            [capture] => Self::of(capture, &file),
            all => Err(wrong_count(all.len(), "exactly one")),
        }
    }

    pub(super) fn of(capture: &Value, file: &Documents) -> Result<Self, Fault> {
        let (metadata, spec) = read_resource::<EventHubCapture, _>(capture)?;
        api::validate(&spec).map_err(|error| invalid(error.to_string()))?;
        Ok(Self {
            metadata,
            spec,
            has_held_hubs: false,
            secrets: Secrets::Written(file.secrets.clone()),
        })
    }

    /// As if the resource named that hub alone.
    pub fn for_hub(&self, name: &str) -> Self {
        let mut manifest = self.clone();
        let source = &mut manifest.spec.source;
        source.event_hub = name.into();
        source.event_hubs.clear();
        source.exclude_event_hubs.clear();
        manifest
    }

    /// Whether an operator may be running it.
    pub fn is_from_cluster(&self) -> bool {
        matches!(self.secrets, Secrets::Fetched(_))
    }

    pub fn secret(&self, reference: &Option<SecretKeyRef>) -> Result<Option<Secret>, Fault> {
        self.secrets.get(reference, &self.metadata)
    }
}
