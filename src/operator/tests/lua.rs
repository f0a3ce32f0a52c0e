//! Runs the example's Argo CD health checks.

use std::process::Command;

use serde_json::{Value, json};

use crate::operator::kind::Kind;

fn lua(value: &Value) -> String {
    let table = |fields: Vec<String>| format!("{{{}}}", fields.join(","));
    match value {
        Value::Null => "nil".into(),
        Value::Array(items) => table(items.iter().map(lua).collect()),
        Value::Object(fields) => {
            let field = |(key, value)| format!("[{key:?}]={}", lua(value));
            table(fields.iter().map(field).collect())
        }
        scalar => scalar.to_string(),
    }
}

#[track_caller]
pub(crate) fn assert_health_of<K: Kind>(
    generation: i64,
    status: impl serde::Serialize,
    expected: &str,
) -> String {
    let root = env!("CARGO_MANIFEST_DIR");
    let patch = std::fs::read_to_string(format!("{root}/examples/gitops/argocd/health.yaml"));
    let patch: Value = serde_saphyr::from_str(&patch.unwrap()).unwrap();
    let key = format!(
        "resource.customizations.health.{}_{}",
        K::group(&()),
        K::kind(&())
    );
    let object = json!({"metadata": {"generation": generation}, "status": status});
    // Argo CD gives a script no string library.
    let program = format!(
        "obj = {}; getmetatable('').__index = nil; string = nil; math = nil
         local health = (function() {}\nend)()
         io.write(health.status, ' / ', health.message)",
        lua(&object),
        patch["data"][key].as_str().unwrap(),
    );
    let output = Command::new("lua").args(["-e", &program]).output().unwrap();
    let answer = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(answer.starts_with(expected), "{answer}");
    answer
}
