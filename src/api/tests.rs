use kube::CustomResourceExt;
use serde_json::json;

use super::field_rules::FieldRules;
use super::openapi::pointer;
use super::rules::FIELDS;
use super::{EventHubCapture, EventHubCaptureSpec, validate};

fn spec() -> EventHubCaptureSpec {
    let source = json!({"namespace": "ns", "eventHub": "hub", "consumerGroup": "capture"});
    let secret = json!({"name": "storage"});
    let destination = json!({"blobContainer": "archive", "connectionStringSecretRef": secret});
    serde_json::from_value(json!({"source": source, "destination": destination})).unwrap()
}

pub(super) fn assert_rules_name_fields<K: CustomResourceExt>(rules: &FieldRules) {
    let crd = json!(K::crd());
    let root = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    let ranges = rules.ranges.iter().map(|range| (range.path, "integer"));
    let lists = rules.lists.iter().map(|list| (list.path, "array"));
    let texts = rules.texts.iter().map(|text| &text.path);
    let texts = texts.chain(rules.immutable).map(|path| (*path, "string"));
    for (path, kind) in ranges.chain(lists).chain(texts) {
        let field = root.pointer(&pointer(path)).expect(path);
        assert_eq!(field["type"], kind, "{path}");
    }
}

#[test]
fn every_rule_names_a_field_that_exists() {
    assert_rules_name_fields::<EventHubCapture>(&FIELDS);
}

#[test]
fn each_wrong_field_is_named_once() {
    let mut spec = spec();
    assert_eq!(validate(&spec), Ok(()));
    spec.interval_in_seconds = 0;
    spec.destination.archive_name_format = "plain".into();
    let fields: Vec<_> = validate(&spec)
        .unwrap_err()
        .violations
        .into_iter()
        .map(|it| it.field)
        .collect();
    assert_eq!(
        fields,
        [
            "spec.intervalInSeconds",
            "spec.destination.archiveNameFormat"
        ]
    );
}

#[test]
fn a_format_whose_names_would_be_too_long_for_storage_is_refused() {
    let mut spec = spec();
    spec.destination.archive_name_format += &"{EventHub}".repeat(3);
    assert_eq!(validate(&spec), Ok(()));
    spec.source.event_hub = "h".repeat(256);
    assert!(
        validate(&spec)
            .unwrap_err()
            .to_string()
            .contains("limit of 1024 characters")
    );
}

#[test]
fn a_namespace_id_can_name_nothing_but_a_namespace() {
    let is_valid = |group: &str, rest: &str| {
        let mut spec = spec();
        let id = format!(
            "/subscriptions/0a-1/resourcegroups/{group}/providers/microsoft.eventhub/namespaces/Ns{rest}"
        );
        spec.throughput.namespace_resource_id = Some(id);
        validate(&spec).is_ok()
    };
    assert!(is_valid("My_(é).group", "") && is_valid("g", "/"));
    for (group, rest) in [
        ("..", ""),
        ("%2e", ""),
        ("a\\b", ""),
        ("g?", ""),
        ("g", "/eventhubs/hub"),
        ("g", "\n"),
    ] {
        assert!(!is_valid(group, rest), "{group} {rest}");
    }
}

#[test]
fn a_quantity_that_kubernetes_would_refuse_is_refused_by_its_field() {
    let refused_field = |map: &str, value: &str| {
        let mut spec = spec();
        spec.workers.resources = serde_json::from_value(json!({map: {"cpu": value}})).unwrap();
        validate(&spec)
            .err()
            .map(|it| it.violations[0].field.clone())
    };
    for map in ["requests", "limits"] {
        for good in ["512Mi", "500M", "0.5", ".5Gi", "250m", "1e9", "+1k", "2"] {
            assert_eq!(refused_field(map, good), None, "{good}");
        }
        for bad in ["512MB", "512mi", "1K", "1 Gi", "-1", "Mi", "", "1Gi\n"] {
            let field = format!("spec.workers.resources.{map}.cpu");
            assert_eq!(refused_field(map, bad), Some(field), "{bad}");
        }
    }
}

#[test]
fn a_memory_limit_in_the_wrong_unit_is_refused_by_its_field() {
    let error = |resources| {
        let mut spec = spec();
        spec.workers.resources = serde_json::from_value(resources).unwrap();
        validate(&spec).err().map(|it| it.to_string())
    };
    for map in ["limits", "requests"] {
        for memory in [json!("512MB"), json!("512m"), json!("0.5"), json!(512)] {
            let error = error(json!({map: {"memory": memory}})).unwrap();
            let field = format!("spec.workers.resources.{map}.memory: ");
            assert!(
                error.starts_with(&field) && error.contains("512Mi"),
                "{error}"
            );
        }
    }
    // As Kubernetes prints 1.2Gi; and a request that is too small harms nothing.
    let odd = json!({"limits": {"memory": "1288490188800m"}, "requests": {"memory": "256m"}});
    assert_eq!(error(odd), None);
}

#[test]
fn a_source_names_its_hubs_in_exactly_one_way() {
    let id = "/subscriptions/0/resourceGroups/g/providers/Microsoft.EventHub/namespaces/ns";
    let refused_field = |mut source: serde_json::Value| {
        source["namespace"] = "ns".into();
        source["consumerGroup"] = "capture".into();
        let mut spec = spec();
        spec.source = serde_json::from_value(source).unwrap();
        let error = validate(&spec).err()?;
        Some(error.violations[0].field.replace("spec.source", ""))
    };
    for good in [
        json!({"eventHubs": ["a", "b.c"], "excludeEventHubs": ["*-test"]}),
        json!({"eventHubs": ["*"], "resourceId": id}),
    ] {
        assert_eq!(refused_field(good), None);
    }
    for (bad, field) in [
        (json!({}), ""),
        (json!({"eventHubs": []}), ""),
        (json!({"eventHub": "a", "eventHubs": ["b"]}), ""),
        (json!({"eventHub": "a", "excludeEventHubs": ["b"]}), ""),
        (json!({"eventHub": "a*"}), ".eventHub"),
        (json!({"eventHubs": ["a*"]}), ".eventHubs"),
        (json!({"eventHubs": ["a", "b, c"]}), ".eventHubs[1]"),
        (json!({"eventHubs": ["a?"]}), ".eventHubs[0]"),
        (json!({"eventHubs": vec!["a"; 1001]}), ".eventHubs"),
    ] {
        assert_eq!(refused_field(bad.clone()).as_deref(), Some(field), "{bad}");
    }
}
