//! A table's spec, joined with the capture that it refers to.

use std::sync::Arc;

use crate::api::{EventHubCapture, EventHubCaptureSpec, EventHubTableSpec, Source};
use crate::operator::account::Account;
use crate::operator::observe::ObservedResource;

pub(super) type Capture = Arc<ObservedResource<EventHubCapture>>;

/// The archive that a valid spec loads.
pub(super) struct Archive<'a> {
    pub spec: &'a EventHubTableSpec,
    /// With `captureRef`. Its spec is valid.
    pub capture: Option<Capture>,
}

/// Why `captureRef` leads to no archive.
pub(super) enum Unresolved<'a> {
    Missing(&'a str),
    Invalid(&'a str),
}

impl<'a> Archive<'a> {
    pub(super) fn resolve(
        spec: &'a EventHubTableSpec,
        find_capture: impl Fn(&str) -> Option<Capture>,
    ) -> Result<Self, Unresolved<'a>> {
        let find = |name: &'a str| match find_capture(name) {
            Some(capture) if capture.spec.is_ok() => Ok(capture),
            Some(_) => Err(Unresolved::Invalid(name)),
            None => Err(Unresolved::Missing(name)),
        };
        let reference = spec.archive.capture_ref.as_ref();
        let capture = reference.map(|it| find(&it.name)).transpose()?;
        Ok(Self { spec, capture })
    }

    pub(super) fn capture_spec(&self) -> Option<&EventHubCaptureSpec> {
        self.capture.as_ref()?.spec.as_ref().ok()
    }

    /// Only what says where the files are, so that other edits of the capture restart no worker.
    pub(super) fn capture_for_workers(&self) -> Option<EventHubCaptureSpec> {
        let capture = self.capture_spec()?;
        let Source {
            namespace,
            event_hub,
            event_hubs,
            exclude_event_hubs,
            compacted,
            ..
        } = capture.source.clone();
        let source = Source {
            event_hub,
            event_hubs,
            exclude_event_hubs,
            compacted,
            ..Source::of_namespace(namespace)
        };
        Some(EventHubCaptureSpec {
            checkpoint: capture.checkpoint.clone(),
            ..EventHubCaptureSpec::with_defaults(source, capture.destination.clone())
        })
    }

    pub(super) fn is_compacted(&self) -> bool {
        self.spec.archive.compacted || self.capture_spec().is_some_and(|it| it.source.compacted)
    }

    pub(super) fn account(&self) -> Account<'_> {
        let own = &self.spec.archive;
        self.capture_spec().map_or(
            Account::new(&own.connection_string_secret_ref, &own.storage_account),
            Account::of_destination,
        )
    }

    pub(super) fn table_account(&self) -> Account<'_> {
        let own = &self.spec.table;
        Account::new(&own.connection_string_secret_ref, &own.storage_account).or(self.account())
    }
}
