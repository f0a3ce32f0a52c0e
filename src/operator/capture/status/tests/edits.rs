use serde_json::{Value, json};

use super::health::ready_cluster;
use crate::operator::capture::status::events;
use crate::operator::capture::tests::fixtures::FakeCluster;

/// Whether the edit replaces the worker, and its Events.
fn edit(cluster: &mut FakeCluster, spec: Value) -> (bool, Vec<String>) {
    let revision = |cluster: &FakeCluster| cluster.children(1).shards.remove(0).revision;
    let (before, was) = (cluster.status_at(1, 1), revision(cluster));
    cluster.edit(spec);
    let told = events(&before, &cluster.status_at(2, 1)).into_iter();
    let told = told.map(|it| format!("{}: {}", it.reason, it.note.unwrap()));
    (revision(cluster) != was, told.collect())
}

#[test]
fn a_change_of_spec_is_told_by_its_fields_and_never_its_values() {
    let mut cluster = ready_cluster(1);
    assert_eq!(cluster.status_at(0, 1).last_change, None);
    let spec =
        json!({"intervalInSeconds": 60, "source": {"connectionStringSecretRef": {"name": "b"}}});
    assert_eq!(
        edit(&mut cluster, spec).1,
        ["SpecChanged: Generation 2 changes intervalInSeconds, source.connectionStringSecretRef."]
    );

    cluster.restart_operator(3);
    cluster.edit(json!({}));
    let change = cluster.status_at(3, 1).last_change.unwrap();
    assert_eq!((change.generation, change.fields.len()), (3, 0));
}

#[test]
fn an_edit_of_start_restarts_nothing_while_every_partition_has_a_checkpoint() {
    let mut cluster = ready_cluster(1);
    let (restarts, told) = edit(&mut cluster, json!({"start": {"from": "Earliest"}}));
    assert!(!restarts && told[1].starts_with("StartIgnored"), "{told:?}");
    let config = cluster.children(1).config_map.unwrap().object.data.unwrap();
    assert!(config["config.json"].contains("Earliest"));

    // Nor later, when the operator is new and knows of no checkpoint.
    cluster.reports.clear();
    cluster.restart_operator(3);
    cluster.status_at(3, 1);
    assert_eq!(
        cluster.children(1).shards[0].revision,
        cluster.snapshot.pods[0].revision
    );
}

#[test]
fn an_edit_of_start_reaches_a_partition_without_one_even_if_it_undoes_an_ignored_edit() {
    let mut cluster = ready_cluster(1);
    assert!(!edit(&mut cluster, json!({"start": {"from": "Archive"}})).0);
    cluster.report(0).partitions[3].capturing = false;
    for spec in [json!({}), json!({"start": {"from": "Earliest"}})] {
        let (restarts, told) = edit(&mut cluster, spec);
        assert!(
            restarts && !told.concat().contains("StartIgnored"),
            "{told:?}"
        );
    }
}
