use serde_json::{Value, json};

use super::rules::FIELDS;
use super::{EventHubTable, validate_table};
use crate::api::tests::assert_rules_name_fields;

/// The cluster tests give the same cases to the API server.
fn cases() -> Value {
    serde_saphyr::from_str(include_str!("../../../tests/data/table-specs.yaml")).unwrap()
}

fn error(change: &Value) -> Option<String> {
    let mut spec = cases()["base"].take();
    let change = change.as_object().unwrap().clone();
    spec.as_object_mut().unwrap().extend(change);
    let outcome = validate_table(&serde_json::from_value(spec).unwrap());
    outcome.err().map(|it| it.to_string())
}

#[test]
fn every_rule_names_a_field_that_exists() {
    assert_rules_name_fields::<EventHubTable>(&FIELDS);
}

#[test]
fn each_case_is_taken_or_refused_in_its_words() {
    for case in cases()["cases"].as_array().unwrap() {
        match (error(&case["spec"]), case["refused"].as_str()) {
            (Some(error), Some(words)) => assert!(error.contains(words), "{case}: {error}"),
            (error, words) => assert_eq!(error.as_deref(), words, "{case}"),
        }
    }
}

#[test]
fn names_that_differ_only_in_case_are_one_column() {
    let columns = ["Été", "b", "étÉ"].map(|name| json!({"name": name, "type": "long"}));
    let error = error(&json!({"columns": columns})).unwrap();
    assert!(
        error.starts_with("spec.columns[2].name: is also"),
        "{error}"
    );
}

#[test]
fn a_thousand_columns_are_the_most() {
    let columns = |count| {
        let column = |index| json!({"name": format!("{index:0255}"), "type": "long"});
        json!({"columns": Vec::from_iter((0..count).map(column))})
    };
    assert_eq!(error(&columns(1000)), None);
    let error = error(&columns(1001)).unwrap();
    assert!(error.starts_with("spec.columns: is too long"), "{error}");
}
