//! The rules of a table's CRD, for where there is no API server.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde_json::json;

use super::rules::{
    BESIDE_CAPTURE, COLUMNS_OF_WHAT, FIELDS, GIVEN_BY_CAPTURE, RECORDS_OF_WHAT, REPEATED_NAME,
    SCALE_ABOVE_PRECISION, SCHEMA_OF_WHAT, WHICH_ARCHIVE,
};
use super::spec::{BodyFormat, EventHubTableSpec, TableArchive};
use crate::api::field_checker::FieldChecker;
use crate::api::violation::InvalidSpec;

static FIELD_CHECKER: LazyLock<FieldChecker> = LazyLock::new(|| FieldChecker::new(&FIELDS));

/// Applies the rules that the API server applies to a new resource, and checks that no two columns'
/// names differ only in letter case.
pub(crate) fn validate_table(spec: &EventHubTableSpec) -> Result<(), InvalidSpec> {
    let mut violations = FIELD_CHECKER.check(spec);
    if let Some(message) = archive_violation(&spec.archive) {
        violations.add("archive", message);
    }

    let body = &spec.body;
    let has_fields = matches!(body.format, BodyFormat::Json | BodyFormat::Avro);
    if body.records_field.is_some() && !has_fields {
        violations.add("body.recordsField", RECORDS_OF_WHAT);
    }
    if body.avro_schema.is_some() && body.format != BodyFormat::Avro {
        violations.add("body.avroSchema", SCHEMA_OF_WHAT);
    }
    if !spec.columns.is_empty() && !has_fields {
        violations.add("columns", COLUMNS_OF_WHAT);
    }

    let mut names = HashSet::new();
    for (index, column) in spec.columns.iter().enumerate() {
        if !names.insert(column.name.to_lowercase()) {
            violations.add(&format!("columns[{index}].name"), REPEATED_NAME);
        }
        if decimal_digits(&column.type_).is_some_and(|(precision, scale)| scale > precision) {
            violations.add(&format!("columns[{index}].type"), SCALE_ABOVE_PRECISION);
        }
    }
    violations.into_result()
}

fn archive_violation(archive: &TableArchive) -> Option<&'static str> {
    if archive.capture_ref.is_some() {
        let given = json!(archive);
        let is_given = |name: &&str| given.get(name).is_some();
        return GIVEN_BY_CAPTURE
            .iter()
            .any(is_given)
            .then_some(BESIDE_CAPTURE);
    }
    let is_whole = archive.namespace.is_some()
        && archive.blob_container.is_some()
        && !archive.event_hubs.is_empty()
        && (archive.storage_account.is_some() || archive.connection_string_secret_ref.is_some());
    (!is_whole).then_some(WHICH_ARCHIVE)
}

fn decimal_digits(type_: &str) -> Option<(u8, u8)> {
    let digits = type_.strip_prefix("decimal(")?.strip_suffix(')')?;
    let (precision, scale) = digits.split_once(',')?;
    Some((precision.parse().ok()?, scale.trim_start().parse().ok()?))
}
