//! Today's CRD against the resources of release 5d56829.

use serde_json::{Value, json};

use super::fixture::{Cluster, Scenario};
use crate::released::fixtures::{self, assert_keeps};

#[test]
fn the_api_server_takes_its_manifests_and_prunes_nothing() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let it = Scenario::new(cluster, "released");
    let mut resources = vec![fixtures::json("operator/resource.json")];
    for file in fixtures::files_in("resources") {
        let documents: Vec<Value> = serde_saphyr::from_multiple(&fixtures::text(file)).unwrap();
        resources.extend(
            documents
                .into_iter()
                .filter(|it| it["kind"] == "EventHubCapture"),
        );
    }

    for mut resource in resources {
        resource["metadata"] = json!({"name": "released", "namespace": it.namespace});
        let create = ["create", "--dry-run=server", "-ojson", "-f", "-"];
        let accepted = cluster.run("kubectl", &create, &resource.to_string());
        let accepted: Value = accepted.unwrap().parse().unwrap();
        assert_keeps(&accepted["spec"], &resource["spec"]);
    }
}
