//! Renders a CRD's schema as a page of the manual.

use serde_json::Value;

const HEADER: &str = "<!-- Generated from src/api by `make generate`. Do not edit. -->";

pub const CAPTURE: &str = "\
# The EventHubCapture resource

`apiVersion: eventhubcapture.dev/v1alpha1`, `kind: EventHubCapture`, short name `ehc`. It is
namespaced, and its name has at most 63 characters. `kubectl explain ehc.spec` shows the same text
as this page, and [examples/](../examples) has whole manifests.

A field marked required is needed only if its parent is given. Deleting the resource removes its
pods and no data; creating it again resumes from the checkpoint.
";

pub const TABLE: &str = "\
# The EventHubTable resource

`apiVersion: eventhubcapture.dev/v1alpha1`, `kind: EventHubTable`, short name `eht`. It is
namespaced, and its name has at most 63 characters. `kubectl explain eht.spec` shows the same text
as this page, and [examples/](../examples) has whole manifests.

A field marked required is needed only if its parent is given. `archive` takes either `captureRef`,
or `namespace`, `blobContainer`, `eventHubs` and an account or Secret. Deleting the resource removes
its pods and no data; creating it again resumes from the table's log.
";

/// Kubernetes' own types, whose fields are documented there.
const OPAQUE: [&str; 3] = ["affinity", "tolerations", "conditions"];

pub fn page(introduction: &str, schema: &Value) -> String {
    let mut page = format!(
        "{HEADER}\n{introduction}\n## spec\n\n| Field | Type | Default | Meaning |\n|---|---|---|---|\n"
    );
    for (path, field, required) in fields("", &schema["properties"]["spec"]) {
        let default = match &field["default"] {
            _ if required => "required".into(),
            Value::Null | Value::Object(_) => String::new(),
            Value::String(text) => format!("`{text}`"),
            value => format!("`{value}`"),
        };
        page += &format!(
            "| `{path}` | {} | {default} | {} |\n",
            kind(field),
            meaning(field)
        );
    }
    page += &format!(
        "\n## status\n\n{}\n\n",
        meaning(&schema["properties"]["status"])
    );
    page += "| Field | Type | Meaning |\n|---|---|---|\n";
    for (path, field, _) in fields("", &schema["properties"]["status"]) {
        page += &format!("| `{path}` | {} | {} |\n", kind(field), meaning(field));
    }
    page
}

/// Every field below `object`: its path, its schema, and whether it is required.
pub fn fields<'a>(prefix: &str, object: &'a Value) -> Vec<(String, &'a Value, bool)> {
    let mut found = Vec::new();
    let required = |name: &str| {
        object["required"]
            .as_array()
            .is_some_and(|names| names.iter().any(|it| it == name))
    };
    let mut properties: Vec<_> = object["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .collect();
    properties.sort_by_key(|(name, _)| (!required(name), *name));
    for (name, field) in properties {
        found.push((format!("{prefix}{name}"), field, required(name)));
        if !OPAQUE.contains(&name.as_str()) {
            found.extend(fields(&format!("{prefix}{name}."), field));
            found.extend(fields(&format!("{prefix}{name}[]."), &field["items"]));
        }
    }
    found
}

fn kind(field: &Value) -> String {
    if let Some(values) = field["enum"].as_array() {
        let names: Vec<_> = values
            .iter()
            .filter_map(Value::as_str)
            .map(|name| format!("`{name}`"))
            .collect();
        return names.join(", ");
    }
    match (
        field["type"].as_str().unwrap(),
        field["minimum"].as_f64().zip(field["maximum"].as_f64()),
    ) {
        (_, Some((min, max))) => format!("{min} to {max}"),
        ("string", _) if field["format"] == "date-time" => "time".into(),
        ("object", _) if field["additionalProperties"].is_object() => "map".into(),
        ("array", _) => "list".into(),
        (other, _) => other.into(),
    }
}

fn meaning(field: &Value) -> String {
    field["description"]
        .as_str()
        .unwrap_or_default()
        .replace('\n', " ")
        .replace('|', "\\|")
}
