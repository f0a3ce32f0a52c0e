//! A table with workload identity.

use serde_json::json;

use super::mock::Cloud;
use crate::support::azurite::{ACCOUNT, Azurite};
use crate::support::container::account_sas;
use crate::support::http::send;
use crate::support::manifest::Manifest;
use crate::support::rig::Rig;
use crate::support::sandbox::HUB;

#[test]
fn the_identity_reaches_the_tables_account_while_a_secret_reaches_the_archive() {
    let (mut cloud, rig) = (Cloud::start(), Rig::new(1));
    let [cert, key] = ["cert", "key"].map(|name| cloud.certificates.path(name));
    let lake = Azurite::start_with(
        "127.0.0.1",
        &["--oauth", "basic", "--cert", &cert, "--key", &key],
    );
    cloud.set("AZURE_STORAGE_SUFFIX", lake.address);
    let (account, sas) = (format!("https://{}/{ACCOUNT}", lake.address), account_sas());
    let client = cloud.certificates.client();
    rig.send(2);
    cloud.run(&rig.manifest, &["--until-caught-up"]).succeeds();
    let table = Manifest {
        resource: json!({
            "apiVersion": "eventhubcapture.dev/v1alpha1",
            "kind": "EventHubTable",
            "spec": {
                "archive": {
                    "namespace": "sandbox",
                    "eventHubs": [HUB],
                    "blobContainer": rig.container.name,
                    "connectionStringSecretRef": {"name": "storage"},
                },
                "table": {"storageAccount": account, "blobContainer": "tables", "path": "t"},
                "body": {"format": "Binary"},
            },
        }),
        ..rig.manifest.clone()
    };

    let error = cloud.run(&table, &["--until-caught-up"]).fails();
    assert!(
        error.contains("ContainerNotFound") && error.contains("spec.table.blobContainer"),
        "{error}"
    );
    send(client.put(format!("{account}/tables?restype=container&{sas}"))).ok();
    let log = cloud
        .run(&table, &["--until-caught-up"])
        .succeeds()
        .stderr();

    assert!(log.contains("version=1 rows=2"), "{log}");
    send(client.get(format!(
        "{account}/tables/t/_delta_log/{:020}.json?{sas}",
        1
    )))
    .ok();
    assert!(cloud.entra().issued_for("https://storage.azure.com") > 0);
}
