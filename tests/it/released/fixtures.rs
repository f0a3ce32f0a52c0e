//! Reads `tests/released/5d56829`, and compares what is there with what is made today.

use std::path::{Path, PathBuf};

use serde_json::Value;

pub fn path(name: impl AsRef<Path>) -> PathBuf {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/5d56829");
    Path::new(root).join(name)
}

pub fn text(name: impl AsRef<Path>) -> String {
    std::fs::read_to_string(path(name)).unwrap()
}

pub fn json(name: impl AsRef<Path>) -> Value {
    text(name).parse().unwrap()
}

/// At any depth. There is at least one.
pub fn files_in(folder: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(path(folder)).sort_by_file_name();
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    let files: Vec<_> = paths.filter(|path| path.is_file()).collect();
    assert!(!files.is_empty(), "{folder} is empty");
    files
}

/// Everything in `released` is the same in `today`, whose objects may have more fields.
#[track_caller]
pub fn assert_keeps(today: &Value, released: &Value) {
    let changed = differences(today, released, &Value::eq);
    assert!(changed.is_empty(), "{changed:#?}\nin {today:#}");
}

/// The places in `released` whose values fail `agree`, with those values.
pub fn differences(
    today: &Value,
    released: &Value,
    agree: &impl Fn(&Value, &Value) -> bool,
) -> Vec<String> {
    let under = |key: &dyn std::fmt::Display, today, released| {
        let found = differences(today, released, agree).into_iter();
        found
            .map(|rest| format!("/{key}{rest}"))
            .collect::<Vec<_>>()
    };
    match (today, released) {
        (Value::Object(_), Value::Object(fields)) => fields
            .iter()
            .flat_map(|(key, value)| under(key, &today[key], value))
            .collect(),
        (Value::Array(todays), Value::Array(items)) if todays.len() == items.len() => (0..)
            .zip(items)
            .flat_map(|(index, item)| under(&index, &todays[index], item))
            .collect(),
        _ if agree(today, released) => Vec::new(),
        _ => vec![format!(" was {released}, and is {today}")],
    }
}
