//! The rules of a capture's CRD, for where there is no API server.

use std::sync::LazyLock;

use super::field_checker::FieldChecker;
use super::rules::{
    ANOTHER_NAMESPACE, DEFLATE_WHAT, EXCLUDE_FROM_WHAT, FIELDS, MIN_ABOVE_MAX,
    PATTERNS_NEED_LISTING, SAME_CONTAINER, START_TIME, TWO_KINDS_OF_UNIT, TWO_RESOURCE_IDS,
    WHICH_HUBS,
};
use super::spec::EventHubCaptureSpec;
use super::start::StartFrom;
use super::violation::InvalidSpec;

static FIELD_CHECKER: LazyLock<FieldChecker> = LazyLock::new(|| FieldChecker::new(&FIELDS));

/// Blob Storage's limit on a name, less room for an extension.
const MAX_NAME_LENGTH: usize = 1024 - 16;
const LONGEST_HUB_NAME: usize = 256;

/// Applies the rules that the API server applies to a new resource, and checks that file names
/// stay within storage's limit.
pub fn validate(spec: &EventHubCaptureSpec) -> Result<(), InvalidSpec> {
    let mut violations = FIELD_CHECKER.check(spec);
    let mut reject = |path: &str, message: &str| violations.add(path, message);

    let source = &spec.source;
    if source.event_hub.is_empty() == source.event_hubs.is_empty() {
        reject("source", WHICH_HUBS);
    } else if source.event_hubs.is_empty() && !source.exclude_event_hubs.is_empty() {
        reject("source", EXCLUDE_FROM_WHAT);
    }
    if source.event_hubs.iter().any(|it| it.contains('*')) && spec.namespace_resource_id().is_none()
    {
        reject("source.eventHubs", PATTERNS_NEED_LISTING);
    }
    if source.resource_id.is_some() && spec.throughput.namespace_resource_id.is_some() {
        reject("source.resourceId", TWO_RESOURCE_IDS);
    }
    let listed = source
        .resource_id
        .as_deref()
        .and_then(|id| id.trim_end_matches('/').rsplit('/').next());
    if listed.is_some_and(|it| !it.eq_ignore_ascii_case(source.namespace_label())) {
        reject("source.resourceId", ANOTHER_NAMESPACE);
    }
    if spec.checkpoint.container == spec.destination.blob_container {
        reject("checkpoint.container", SAME_CONTAINER);
    }
    if let Some(start) = &spec.start
        && (start.from == StartFrom::Time) != start.time.is_some()
    {
        reject("start", START_TIME);
    }
    if spec.throughput.units.is_some() && spec.throughput.processing_units.is_some() {
        reject("throughput", TWO_KINDS_OF_UNIT);
    }
    if spec.throughput.auto_deflate.is_some() && spec.namespace_resource_id().is_none() {
        reject("throughput", DEFLATE_WHAT);
    }
    if spec.workers.min_replicas > spec.workers.max_replicas {
        reject("workers", MIN_ABOVE_MAX);
    }
    if name_length_bound(spec) > MAX_NAME_LENGTH {
        reject(
            "destination.archiveNameFormat",
            "gives names beyond storage's limit of 1024 characters: shorten it, or repeat fewer tokens",
        );
    }

    violations.into_result()
}

/// The other seven tokens are longer than what they stand for.
fn name_length_bound(spec: &EventHubCaptureSpec) -> usize {
    let format = &spec.destination.archive_name_format;
    let expanded = |token: &str, length: usize| {
        format.matches(token).count() * length.saturating_sub(token.len())
    };
    let hubs = spec.source.selection();
    let longest_hub = if hubs.has_patterns() {
        LONGEST_HUB_NAME
    } else {
        hubs.include.iter().map(String::len).max().unwrap_or(0)
    };
    format.chars().count()
        + expanded("{Namespace}", spec.source.namespace_label().len())
        + expanded("{EventHub}", longest_hub)
}
