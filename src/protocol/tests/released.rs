use serde_json::{Value, json};

use crate::protocol::Report;

#[test]
fn the_first_releases_reports_are_read_whole() {
    let folder = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/released/5d56829/worker/reports"
    );
    for name in ["capturing", "partition-stalled", "worker-stalled"] {
        let text = std::fs::read_to_string(format!("{folder}/{name}.json")).unwrap();
        let report: Report = serde_json::from_str(&text).unwrap();
        assert_keeps(&json!(report), &text.parse().unwrap());
    }
}

/// Every field has a default, so one that was renamed would still parse.
fn assert_keeps(today: &Value, released: &Value) {
    match released {
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, it)| assert_keeps(&today[key], it)),
        Value::Array(items) => (0..)
            .zip(items)
            .for_each(|(at, it)| assert_keeps(&today[at], it)),
        _ => assert_eq!(today, released),
    }
}
