//! Which tables the API server accepts and refuses.

use serde_json::{Value, json};

use super::fixture::{Cluster, Scenario};

/// A unit test gives the same cases to the validation of the operator and the commands.
fn cases() -> Value {
    serde_saphyr::from_str(include_str!("../../data/table-specs.yaml")).unwrap()
}

fn table(name: &str, change: &Value) -> String {
    let mut spec = cases()["base"].take();
    let change = change.as_object().unwrap().clone();
    spec.as_object_mut().unwrap().extend(change);
    let (version, metadata) = ("eventhubcapture.dev/v1alpha1", json!({"name": name}));
    json!({"apiVersion": version, "kind": "EventHubTable", "metadata": metadata, "spec": spec})
        .to_string()
}

#[test]
fn the_api_server_and_the_operator_refuse_the_same_tables() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let it = Scenario::new(cluster, "table-rules");
    for case in cases()["cases"].as_array().unwrap() {
        match (
            it.dry_run(&table("a", &case["spec"])),
            case["refused"].as_str(),
        ) {
            (Err(error), Some(words)) => assert!(error.contains(words), "{case}: {error}"),
            (answer, words) => assert_eq!(answer.err().as_deref(), words, "{case}"),
        }
    }
    let error = it.dry_run(&table(&"a".repeat(64), &json!({}))).unwrap_err();
    assert!(error.contains("63 characters"), "{error}");

    // Only the operator can compare names without their case.
    let columns = ["a", "A"].map(|name| json!({"name": name, "type": "long"}));
    it.apply_text(&table("a", &json!({"columns": columns})));
    it.wait_status("eventhubtables/a", "the refusal", |it| {
        it["status"]["problems"][0]["reason"] == "InvalidSpec"
    });
}

#[test]
fn the_widest_table_can_be_created_and_edited_within_the_api_servers_budget() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let it = Scenario::new(cluster, "table-wide");
    let column = |index| {
        let (name, path) = (format!("{index:0255}"), format!("/{index:0255}"));
        json!({"name": name, "type": "decimal(38, 38)", "path": path})
    };
    // Not a plain `apply`, whose annotation has no room for it.
    let apply = ["-n", &it.namespace, "apply", "--server-side", "-f", "-"];
    for count in [999, 1000, 1001] {
        let spec = json!({"suspend": true, "columns": Vec::from_iter((0..count).map(column))});
        let answer = cluster.run("kubectl", &apply, &table("a", &spec));
        assert_eq!(answer.is_ok(), count <= 1000, "{answer:?}");
    }
}

#[test]
fn what_the_tables_files_depend_on_cannot_change() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let it = Scenario::new(cluster, "table-edits");
    let columns = json!([
        {"name": "a", "type": "decimal(9,2)"},
        {"name": "b", "type": "long", "path": "/x/y"},
    ]);
    it.apply_text(&table("a", &json!({"suspend": true, "columns": columns})));
    let edit = |change: &Value| it.dry_run(&table("a", change));
    for refused in [
        json!({"table": {"blobContainer": "other", "path": "telemetry"}}),
        json!({"table": {"blobContainer": "tables", "path": "other"}}),
        json!({"table": {"blobContainer": "tables", "path": "telemetry", "storageAccount": "other"}}),
        json!({"body": {"format": "Avro"}}),
        json!({"columns": [{"name": "a", "type": "decimal(9,3)"}]}),
        json!({"columns": [{"name": "a", "type": "decimal(9,2)", "path": "/b"}]}),
        json!({"columns": [{"name": "b", "type": "long"}]}),
    ] {
        let error = edit(&refused).unwrap_err();
        assert!(error.contains("another table.path"), "{refused}: {error}");
    }
    for accepted in [
        json!({"table": {"blobContainer": "tables", "path": "telemetry", "connectionStringSecretRef": {"name": "lake"}}}),
        json!({"columns": [{"name": "new", "type": "json"}, {"name": "a", "type": "decimal(9, 2)", "path": "/a"}]}),
        json!({"body": {"recordsField": "records"}}),
    ] {
        edit(&accepted).unwrap();
    }
}
