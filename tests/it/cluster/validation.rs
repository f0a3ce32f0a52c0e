//! What the API server and Helm accept and refuse.

use eventhub_capture::api::{InvalidSpec, validate};
use serde_json::{Value, json};

use super::fixture::{CHART, Cluster, RELEASE, Scenario};
use crate::support::manifest::Manifest;

const NAMESPACE_ID: &str =
    "/subscriptions/1/resourcegroups/My_(é).g/providers/Microsoft.EventHub/namespaces/SandBox";

fn check(manifest: &Manifest) -> Result<(), InvalidSpec> {
    let mut spec = manifest.resource["spec"].clone();
    // As kubectl does.
    spec["source"]
        .as_object_mut()
        .unwrap()
        .retain(|_, it| !it.is_null());
    validate(&serde_json::from_value(spec).unwrap())
}

#[track_caller]
fn assert_refused(it: &Scenario, manifest: &Manifest, expected: &str) {
    for error in [
        it.dry_run(&manifest.yaml()).expect_err(expected),
        check(manifest).expect_err(expected).to_string(),
    ] {
        assert!(error.contains(expected), "{expected}: {error}");
    }
}

#[test]
fn they_agree_on_lists_of_hubs_and_the_longest_is_within_the_api_servers_budget() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let it = Scenario::new(cluster, "lists");
    let base = Manifest {
        hub: None,
        storage: None,
        ..it.manifest_of(&["orders"])
    };
    let names = |count| json!(Vec::from_iter((0..count).map(|it| format!("{it:0256}"))));
    for (path, value, expected) in [
        ("source.eventHubs", json!([]), "needs exactly one of"),
        ("source.eventHubs", json!(["a*"]), "set source.resourceId"),
        ("source.eventHubs", json!(["a", "b,c"]), "eventHubs[1]"),
        ("source.eventHubs", json!([""]), "or a pattern"),
        ("source.eventHubs", json!(["a".repeat(257)]), "256"),
        ("source.eventHubs", json!(vec!["a"; 1001]), "at most 1000"),
        ("source.excludeEventHubs", json!(["a?"]), "or a pattern"),
    ] {
        assert_refused(&it, &base.clone().with(path, value), expected);
    }
    let listed = base.clone().with("source.resourceId", NAMESPACE_ID);
    let twice = listed
        .clone()
        .with("throughput.namespaceResourceId", NAMESPACE_ID);
    assert_refused(&it, &twice, "keep source.resourceId");
    for other in ["sand", "sandbox2", "other.sandbox"] {
        let other = listed.clone().with("source.namespace", other);
        assert_refused(&it, &other, "is the ID of another namespace");
    }

    let patterns = json!(["*", "A.*-z", "orders"]);
    for accepted in [
        base.clone()
            .with("source.excludeEventHubs", json!(["*-test"])),
        base.clone()
            .with("source.eventHubs", patterns.clone())
            .with("throughput.namespaceResourceId", NAMESPACE_ID),
        listed
            .clone()
            .with("source.resourceId", format!("{NAMESPACE_ID}/"))
            .with("source.namespace", "sandBOX.servicebus.windows.net"),
        listed
            .with("source.eventHubs", patterns)
            .with("throughput.autoDeflate", json!({})),
        base.clone()
            .with("source.eventHub", "orders")
            .with("source.eventHubs", json!([])),
        base.with("source.eventHubs", names(1000))
            .with("source.excludeEventHubs", names(1000)),
    ] {
        // Not `apply`, whose annotation has no room for the longest.
        let create = ["-n", &it.namespace, "create", "--dry-run=server", "-f", "-"];
        cluster.run("kubectl", &create, &accepted.yaml()).unwrap();
        check(&accepted).unwrap();
    }
}

#[test]
fn the_api_server_and_the_run_command_refuse_the_same_specs() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let it = Scenario::new(cluster, "rules");
    let format =
        "{Namespace}/{EventHub}/{PartitionId}/{Year}/{Month}/{Day}/{Hour}/{Minute}/{Second}";
    let refused = [
        (
            "source.namespace",
            json!("sb://ns/"),
            "is not a name or a host name",
        ),
        (
            "source.consumerGroup",
            json!("a/b"),
            "is not a consumer group's name",
        ),
        (
            "source.connectionStringSecretRef.key",
            json!(".."),
            "is not a Secret's key",
        ),
        (
            "destination.blobContainer",
            json!("Archive"),
            "is not a container's name",
        ),
        (
            "destination.blobContainer",
            json!("eventhub-capture-state"),
            "must differ from destination.blobContainer",
        ),
        (
            "destination.storageAccount",
            json!("https://account.example/?sig=x"),
            "its URL without a SAS",
        ),
        (
            "destination.archiveNameFormat",
            json!(format.replace("/{Day}", "")),
            "lacks {Day}",
        ),
        (
            "destination.archiveNameFormat",
            json!(format!("{format}{{Week}}")),
            "has an unknown token",
        ),
        (
            "destination.archiveNameFormat",
            json!(format!("..\\{format}")),
            "ends in a dot or a space",
        ),
        (
            "destination.archiveNameFormat",
            json!(format!("{format}\n")),
            "has a control character",
        ),
        ("intervalInSeconds", json!(3601), "3600"),
        ("start", json!({"from": "Time"}), "needs a time"),
        (
            "throughput",
            json!({"units": 1, "processingUnits": 1}),
            "keep one of them",
        ),
        ("throughput.autoDeflate", json!({}), "set source.resourceId"),
        ("source.eventHub", Value::Null, "needs exactly one of"),
        ("source.eventHubs", json!(["a"]), "needs exactly one of"),
        (
            "source.excludeEventHubs",
            json!(["a"]),
            "applies only to eventHubs",
        ),
        (
            "source.resourceId",
            json!("ns"),
            "is not a namespace's resource ID",
        ),
        (
            "checkpoint.storageAccount",
            json!("State"),
            "is not a storage account",
        ),
        (
            "checkpoint.connectionStringSecretRef.name",
            json!("A"),
            "is not a Kubernetes name",
        ),
        (
            "throughput.namespaceResourceId",
            json!(format!("{NAMESPACE_ID}/eventhubs/hub")),
            "is not a namespace's resource ID",
        ),
        (
            "workers.resources.limits.memory",
            json!("512MB"),
            "spec.workers.resources.limits.memory",
        ),
        (
            "workers.resources.requests.cpu",
            json!(-1),
            "spec.workers.resources.requests.cpu",
        ),
        (
            "workers.minReplicas",
            json!(33),
            "minReplicas is above maxReplicas",
        ),
    ];
    let base = Manifest {
        hub: None,
        storage: None,
        ..it.manifest()
    };
    for (path, value, expected) in refused {
        assert_refused(&it, &base.clone().with(path, value), expected);
    }
    let unusual = base
        .clone()
        .with(
            "throughput",
            json!({"namespaceResourceId": NAMESPACE_ID, "autoDeflate": {}}),
        )
        .with("source.consumerGroup", "$Default")
        .with("source.namespace", "ns.servicebus.example")
        .with(
            "destination.archiveNameFormat",
            format!("é {{Year}}\\{format}"),
        )
        .with("sizeLimitInBytes", 5_i64 << 30)
        .with("workers.resources.requests.cpu", 1);
    it.dry_run(&unusual.yaml()).unwrap();
    check(&unusual).unwrap();
    assert!(
        it.dry_run(&base.with("workers.image", "other").yaml())
            .unwrap_err()
            .contains("unknown field")
    );
}

#[test]
fn the_examples_are_accepted_and_what_locates_the_checkpoint_cannot_change() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let it = Scenario::new(cluster, "immutable");
    // Tests run in the package's folder.
    it.kubectl("create --dry-run=server -f examples");
    let policies = [
        "template",
        CHART,
        "-n",
        &it.namespace,
        "-s",
        "templates/networkpolicy.yaml",
        "--values",
        "-",
    ];
    let values = json!({"networkPolicy": {"enabled": true, "workerNamespaces": [it.namespace]}});
    it.dry_run(&cluster.run("helm", &policies, &values.to_string()).unwrap())
        .unwrap();
    let documents = include_str!("../../../examples/gitops/captures/telemetry.yaml");
    it.dry_run(&documents.replace(
        "namespace: telemetry",
        &format!("namespace: {}", it.namespace),
    ))
    .unwrap();

    let base = it
        .manifest()
        .with("suspend", true)
        .with("destination.storageAccount", "account");
    it.apply(&base);
    let moved = [
        "source.namespace",
        "source.eventHub",
        "destination.storageAccount",
        "destination.blobContainer",
        "checkpoint.container",
        "checkpoint.name",
        "checkpoint.storageAccount",
    ];
    let changes = moved
        .map(|path| (path, json!("other")))
        .into_iter()
        .chain([("destination.storageAccount", Value::Null)]);
    for (path, value) in changes {
        let error = it
            .dry_run(&base.clone().with(path, value).resource.to_string())
            .unwrap_err();
        assert!(
            error.contains("is immutable, because it locates the checkpoint"),
            "{path}: {error}"
        );
    }

    // Checkpoints are each hub's own, so the hubs may change.
    for hubs in [&["telemetry", "orders"][..], &["orders"]] {
        let list = base.clone().with("source.eventHub", Value::Null);
        it.apply(&list.with("source.eventHubs", hubs));
    }
    it.apply(&base);
}

#[test]
fn the_operator_has_no_verb_on_secrets_and_editors_none_on_the_resource() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let allowed = cluster.kubectl(&format!(
        "auth can-i --list --as=system:serviceaccount:{RELEASE}:{RELEASE}"
    ));
    assert!(
        allowed.contains("eventhubcaptures")
            && !allowed.contains("secrets")
            && !allowed.contains("*.*"),
        "{allowed}"
    );
    assert!(
        !cluster
            .kubectl("get clusterroles edit admin -o json")
            .contains("eventhubcapture")
    );
}

#[test]
fn the_chart_refuses_mistaken_values_and_passes_on_the_rest() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let render = |values: Value| {
        cluster.run(
            "helm",
            &["template", CHART, "--values", "-"],
            &values.to_string(),
        )
    };
    cluster
        .run("helm", &["lint", "--strict", CHART], "")
        .unwrap();
    for (values, expected) in [
        (json!({"watchNamespace": ["a"]}), "watchNamespace"),
        (json!({"image": {"digest": "abc"}}), "digest"),
        (json!({"azure": {"cloud": "Mars"}}), "cloud"),
        (
            json!({"workers": {"extraCaBundle": "ca.pem"}}),
            "extraCaBundle",
        ),
        (
            json!({"workers": {"extraCaBundle": "-----BEGIN CERTIFICATE-----\n-----BEGIN PRIVATE KEY-----"}}),
            "holds a private key",
        ),
    ] {
        let error = render(values).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }

    let digest = format!("sha256:{}", "0".repeat(64));
    let rendered = render(json!({
        "image": {"repository": "registry.example/capture", "tag": "1", "digest": digest},
        "imagePullSecrets": [{"name": "registry"}],
        "azure": {"cloud": "AzureChina", "endpoints": {"storageSuffix": "storage.example"}},
        "workers": {"defaults": {"resources": {"requests": {"cpu": 0.5}}}},
    }));
    let objects: Vec<Value> = serde_saphyr::from_multiple(&rendered.unwrap()).unwrap();
    let object = |kind: &str| {
        objects
            .iter()
            .find(|object| object["kind"] == kind)
            .unwrap()
    };
    let workers: Value = serde_json::from_str(
        object("ConfigMap")["data"]["workers.json"]
            .as_str()
            .unwrap(),
    )
    .unwrap();
    let operator = &object("Deployment")["spec"]["template"]["spec"];
    let image = format!("registry.example/capture:1@{digest}");
    assert_eq!(
        [&workers["image"], &operator["containers"][0]["image"]],
        [&image; 2]
    );
    assert_eq!(
        [
            &workers["imagePullSecrets"][0],
            &operator["imagePullSecrets"][0]["name"]
        ],
        ["registry"; 2]
    );
    assert_eq!(
        [
            &workers["env"]["AZURE_CLOUD"],
            &workers["env"]["AZURE_STORAGE_SUFFIX"]
        ],
        ["AzureChina", "storage.example"]
    );
    assert_eq!(workers["defaults"]["resources"]["requests"]["cpu"], "0.5");
}
