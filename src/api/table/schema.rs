//! Writes a table's rules into its spec's OpenAPI schema, for the API server to enforce.

use schemars::Schema;
use serde_json::{Value, json};

use super::rules::{
    BESIDE_CAPTURE, CHANGED_PATH, CHANGED_TYPE, COLUMNS_OF_WHAT, FIELDS, GIVEN_BY_CAPTURE,
    RECORDS_OF_WHAT, SCALE_ABOVE_PRECISION, SCHEMA_OF_WHAT, WHICH_ARCHIVE,
};
use crate::api::openapi::{add, add_field_rules, edit};

pub(super) fn add_rules(schema: &mut Schema) {
    let mut spec = schema.as_value().clone();
    add_field_rules(&mut spec, &FIELDS);
    edit(&mut spec, "archive", add_archive_rules);
    edit(&mut spec, "table", |field| {
        let rule = "has(self.storageAccount) == has(oldSelf.storageAccount)";
        add(
            field,
            rule,
            &format!("storageAccount {}", FIELDS.why_immutable),
        );
    });
    edit(&mut spec, "body", |field| {
        let rule = "!has(self.recordsField) || self.format in ['JSON', 'Avro']";
        add(field, rule, RECORDS_OF_WHAT);
        let rule = "!has(self.avroSchema) || self.format == 'Avro'";
        add(field, rule, SCHEMA_OF_WHAT);
    });
    add_column_rules(&mut spec);
    if let Ok(edited) = spec.try_into() {
        *schema = edited;
    }
}

fn add_archive_rules(archive: &mut Value) {
    // `namespace` is a reserved word.
    let has = |name: &str| format!("has(self.{})", name.replace("namespace", "__namespace__"));
    let any_given = GIVEN_BY_CAPTURE.map(has).join(" || ");
    let rule = format!("!has(self.captureRef) || !({any_given})");
    add(archive, &rule, BESIDE_CAPTURE);
    let rule = "has(self.captureRef) || (has(self.__namespace__) && has(self.blobContainer) \
        && has(self.eventHubs) && size(self.eventHubs) > 0 \
        && (has(self.storageAccount) || has(self.connectionStringSecretRef)))";
    add(archive, rule, WHICH_ARCHIVE);
}

fn add_column_rules(spec: &mut Value) {
    // This refuses a repeated name, and pairs each column with its earlier self. Comparing all
    // names without their case would cost more than the API server allows.
    edit(spec, "columns", |field| {
        field["x-kubernetes-list-type"] = "map".into();
        field["x-kubernetes-list-map-keys"] = json!(["name"]);
    });
    edit(spec, "columns[].type", |field| {
        let rule = "!self.matches(r'^decimal\\([0-9]{1,2}, ?[0-9]{1,2}\\)$') \
            || int(self.findAll('[0-9]+')[1]) <= int(self.findAll('[0-9]+')[0])";
        add(field, rule, SCALE_ABOVE_PRECISION);
        let rule = "self.replace(', ', ',') == oldSelf.replace(', ', ',')";
        add(field, rule, CHANGED_TYPE);
    });
    edit(spec, "columns[]", |field| {
        let path = |column| format!("(has({column}.path) ? {column}.path : '/' + {column}.name)");
        let rule = format!("{} == {}", path("self"), path("oldSelf"));
        add(field, &rule, CHANGED_PATH);
    });
    let rule =
        "!has(self.columns) || size(self.columns) == 0 || self.body.format in ['JSON', 'Avro']";
    add(spec, rule, COLUMNS_OF_WHAT);
}
