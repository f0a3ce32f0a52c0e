//! Which fields an edit of the spec changed.

use std::collections::BTreeSet;

use serde_json::Value;

/// Deeper than this are users' own keys, of any number and length.
const DEPTH: usize = 2;

/// Paths such as `source.consumerGroup`. Never values: a URL may hold a key.
pub(super) fn changed_fields(old: &Value, new: &Value) -> Vec<String> {
    differences(old, new, DEPTH)
}

fn differences(old: &Value, new: &Value, depth: usize) -> Vec<String> {
    let objects = [old, new].into_iter().filter_map(Value::as_object);
    let keys: BTreeSet<_> = objects.flat_map(|it| it.keys()).collect();
    let mut paths = Vec::new();
    for key in keys.into_iter().filter(|key| old[key] != new[key]) {
        let (old, new) = (&old[key], &new[key]);
        if depth > 1 && old.is_object() && new.is_object() {
            let within = differences(old, new, depth - 1);
            paths.extend(within.iter().map(|path| format!("{key}.{path}")));
        } else {
            paths.push(key.clone());
        }
    }
    paths
}
