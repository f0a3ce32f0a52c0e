//! What tests ask of a table's rows.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::table::Table;

/// Those that don't begin with `eh_`, each as `name type`, by name.
pub fn columns(table: &Table) -> Vec<String> {
    let own = (table.columns.iter()).filter(|(name, _)| !name.starts_with("eh_"));
    let mut columns = Vec::from_iter(own.map(|(name, kind)| format!("{name} {kind}")));
    columns.sort();
    columns
}

/// What each row has of its body. `eh_rescued` is parsed, and `eh_error` is only `true`.
pub fn contents(table: &Table) -> Vec<Value> {
    let cell = |(name, value): (&String, &Value)| {
        let value = match name.as_str() {
            "eh_rescued" => value.as_str()?.parse().unwrap(),
            "eh_error" => json!(true),
            _ if name.starts_with("eh_") && name != "eh_body" => return None,
            _ => value.clone(),
        };
        Some((name.clone(), value))
    };
    let row = |row: &Value| row.as_object().unwrap().iter().filter_map(cell).collect();
    table.rows.iter().map(row).collect()
}

/// As `contents` gives it.
pub fn unparsed(body: impl AsRef<[u8]>) -> Value {
    json!({"eh_body": base64(body), "eh_error": true})
}

pub fn base64(bytes: impl AsRef<[u8]>) -> String {
    base64::Engine::encode(&base64::prelude::BASE64_STANDARD, bytes)
}

/// The table has just those runs of sequence numbers, and each row has its own event's reading.
#[track_caller]
pub fn assert_readings(table: &Table, runs: &[(&str, &[(i64, i64)])]) {
    let runs = runs
        .iter()
        .map(|(name, runs)| (name.to_string(), runs.to_vec()));
    assert_eq!(table.runs(), BTreeMap::from_iter(runs));
    for row in &table.rows {
        let sequence = row["eh_sequence"].as_i64().unwrap();
        let origin = format!("{}:{sequence}", row["eh_partition"].as_str().unwrap());
        assert_eq!(row["eh_record"], 0, "{row}");
        assert_eq!(row["origin"], origin, "{row}");
        assert_eq!(row["temperature"], sequence as f64 + 0.5, "{row}");
    }
}
