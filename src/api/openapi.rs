//! Writes rules into a spec's OpenAPI schema.

use serde_json::{Value, json};

use super::common_rules::{QUANTITIES, QUANTITY};
use super::field_rules::{FieldRules, Text};

pub(super) fn add_field_rules(spec: &mut Value, rules: &FieldRules) {
    for range in rules.ranges {
        edit(spec, range.path, |field| {
            field["minimum"] = range.min.into();
            field["maximum"] = range.max.into();
        });
    }
    for list in rules.lists {
        edit(spec, list.path, |field| {
            field["maxItems"] = list.max_items.into();
        });
    }
    for text in rules.texts {
        edit(spec, text.path, |field| constrain(field, text));
    }
    for path in QUANTITIES {
        // Not a rule with a message: nothing bounds these maps, so its estimated cost is too high.
        edit(spec, path, |field| {
            let value = &mut field["additionalProperties"];
            value["pattern"] = QUANTITY.pattern.into();
            value["minimum"] = 0.into();
        });
    }
    for path in rules.immutable {
        edit(spec, path, |field| {
            add(field, "self == oldSelf", rules.why_immutable);
        });
    }
}

fn constrain(field: &mut Value, text: &Text) {
    field["maxLength"] = text.max_length.into();
    for check in text.checks {
        let not = if check.must_match { "" } else { "!" };
        let rule = format!("{not}self.matches(r'{}')", check.pattern);
        add(field, &rule, check.message);
    }
}

/// Finds nothing below a `$ref`, which the schema of a CRD never has.
pub(super) fn edit(spec: &mut Value, path: &str, change: impl FnOnce(&mut Value)) {
    if let Some(field) = spec.pointer_mut(&pointer(path)) {
        change(field);
    }
}

pub(super) fn add(field: &mut Value, rule: &str, message: &str) {
    let rule = json!({"rule": rule, "message": message});
    match &mut field["x-kubernetes-validations"] {
        Value::Array(rules) => rules.push(rule),
        absent => *absent = json!([rule]),
    }
}

/// Where a rule's field is in the spec's schema.
pub(super) fn pointer(path: &str) -> String {
    let path = path.replace('.', "/properties/").replace("[]", "/items");
    format!("/properties/{path}")
}
