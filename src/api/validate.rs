//! The CRD's rules, for where there is no API server.

use std::fmt;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

use super::rules::{
    Check, DEFLATE_WHAT, MEMORY_LIMIT, MIN_ABOVE_MAX, QUANTITIES, QUANTITY, RANGES, SAME_CONTAINER,
    START_TIME, TEXTS, TWO_KINDS_OF_UNIT,
};
use super::spec::EventHubCaptureSpec;
use super::start::StartFrom;

/// Blob Storage's limit on a name, less room for an extension.
const MAX_NAME_LENGTH: usize = 1024 - 16;

/// One broken rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation {
    /// The field's path, such as `spec.source.eventHub`.
    pub field: String,
    /// The cause and the remedy.
    pub message: String,
}

/// Everything that is wrong with a spec: at most one violation for each field.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InvalidSpec {
    /// Never empty.
    pub violations: Vec<Violation>,
}

impl fmt::Display for InvalidSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Violation { field, message }) in self.violations.iter().enumerate() {
            let separator = if index == 0 { "" } else { "; " };
            write!(f, "{separator}{field}: {message}")?;
        }
        Ok(())
    }
}

impl std::error::Error for InvalidSpec {}

/// Applies the rules that the API server applies to a new resource, and checks that file names
/// stay within storage's limit.
pub fn validate(spec: &EventHubCaptureSpec) -> Result<(), InvalidSpec> {
    let mut violations: Vec<Violation> = Vec::new();
    let mut reject = |path: &str, message: &str| {
        let field = format!("spec.{path}");
        if violations.iter().all(|known| known.field != field) {
            violations.push(Violation {
                field,
                message: message.into(),
            });
        }
    };

    let json = serde_json::to_value(spec).unwrap_or_default();
    let at = |path: &str| json.pointer(&format!("/{}", path.replace('.', "/")));
    for range in RANGES {
        let (min, max) = (range.min, range.max);
        if let Some(value) = at(range.path).and_then(Value::as_i64)
            && !(min..=max).contains(&value)
        {
            reject(
                range.path,
                &format!("{value} is out of range: use {min} to {max}"),
            );
        }
    }
    for (text, checks) in TEXTS.iter().zip(&*COMPILED) {
        let Some(value) = at(text.path).and_then(Value::as_str) else {
            continue;
        };
        if value.chars().count() > text.max_length {
            reject(
                text.path,
                &format!("is too long: use at most {} characters", text.max_length),
            );
        } else if let Some((check, _)) = checks
            .iter()
            .find(|(check, regex)| regex.is_match(value) != check.must_match)
        {
            reject(text.path, check.message);
        }
    }
    for path in QUANTITIES {
        for (name, value) in at(path).and_then(Value::as_object).into_iter().flatten() {
            if !value.as_str().is_some_and(|it| IS_QUANTITY.is_match(it)) {
                reject(&format!("{path}.{}", name.escape_debug()), QUANTITY.message);
            }
        }
    }

    // Without a limit, the request is the limit.
    let memory = ["limits", "requests"].into_iter().find_map(|map| {
        let path = format!("workers.resources.{map}.memory");
        Some((at(&path)?.as_str()?, path))
    });
    if let Some((_, path)) = memory.filter(|(value, _)| IS_TINY_MEMORY.is_match(value)) {
        reject(&path, MEMORY_LIMIT.message);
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
    if spec.throughput.auto_deflate.is_some() && spec.throughput.namespace_resource_id.is_none() {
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

    if violations.is_empty() {
        Ok(())
    } else {
        Err(InvalidSpec { violations })
    }
}

static IS_QUANTITY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(QUANTITY.pattern).expect("a constant pattern"));

static IS_TINY_MEMORY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(MEMORY_LIMIT.pattern).expect("a constant pattern"));

static COMPILED: LazyLock<Vec<Vec<(&Check, Regex)>>> = LazyLock::new(|| {
    let compile = |check: &'static Check| {
        (
            check,
            Regex::new(check.pattern).expect("a constant pattern"),
        )
    };
    TEXTS
        .iter()
        .map(|text| text.checks.iter().map(compile).collect())
        .collect()
});

/// The other seven tokens are longer than what they stand for.
fn name_length_bound(spec: &EventHubCaptureSpec) -> usize {
    let format = &spec.destination.archive_name_format;
    let expanded = |token: &str, value: &str| {
        format.matches(token).count() * value.len().saturating_sub(token.len())
    };
    format.chars().count()
        + expanded("{Namespace}", spec.source.namespace_label())
        + expanded("{EventHub}", &spec.source.event_hub)
}
