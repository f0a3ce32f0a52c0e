//! delta-rs changes the table, between our commits and in the middle of them.

use super::files::File;
use super::rows::{assert_readings, columns};
use super::site::{Site, TABLE_PATH, snapshot, wait_problem, wait_rows};
use crate::support::storage_proxy::{Moment, Step, StorageProxy};

/// The rival takes the version for which a worker's commit is on its way.
#[track_caller]
fn overtake(site: &Site, proxy: &StorageProxy, step: Step, rival: &str) {
    let gate = proxy.hold(Moment::Before, step);
    let mut worker = site.start_catching_up();
    gate.wait_reached();
    site.table().rival(&[rival]);
    assert_eq!(gate.open(), 409);
    worker.succeeds();
}

#[test]
fn a_compaction_that_was_overtaken_repeats_no_row_and_brings_none_back() {
    let (mut site, proxy) = Site::in_azurite();
    site.grow();
    site.catch_up();

    site.grow();
    overtake(&site, &proxy, Step::CommitCompaction, "optimize");
    site.grow();
    let deletion = "delete eh_partition = '1' AND eh_sequence >= 8";
    overtake(&site, &proxy, Step::CommitCompaction, deletion);
    site.grow();

    let table = site.load();
    let runs = [
        ("telemetry/0", &[(0, 19)][..]),
        ("telemetry/1", &[(0, 7), (15, 19)]),
    ];
    assert_readings(&table, &runs);
    assert_eq!(table.files.len(), 1);
}

#[test]
fn a_column_that_is_added_during_a_commit_stays_beside_ours() {
    let (site, proxy) = Site::in_azurite();
    site.add(&File::of([r#"{"first": 1}"#]));
    site.catch_up();
    site.add(&File::of([r#"{"second": 2}"#]).at(0, 1, 1));

    overtake(&site, &proxy, Step::CommitRows, "add-column theirs");

    let table = site.table().audit();
    let expected = ["first long", "second long", "theirs string"];
    assert_eq!(columns(&table), expected);
    assert_eq!(table.runs()["telemetry/0"], [(0, 1)]);
    assert_eq!(table.rows[1]["second"], 2);
}

#[test]
fn the_place_survives_a_rivals_checkpoint_vacuum_and_trimmed_log() {
    let (mut site, _proxy) = Site::in_azurite();
    for _ in 0..2 {
        site.grow();
        site.catch_up();
    }

    (site.table()).rival(&["vacuum", "add-column theirs", "checkpoint"]);
    let mut commits = site.tables().names();
    commits.retain(|name| name.starts_with(&format!("{TABLE_PATH}/_delta_log/0")));
    commits.retain(|name| name.ends_with(".json"));
    commits.pop();
    assert!(commits.len() >= 3, "{commits:?}");
    commits.iter().for_each(|name| site.tables().delete(name));

    site.grow();
    site.catch_up();
    site.assert_complete();
}

#[test]
fn a_feature_that_cannot_be_honoured_stalls_with_its_name() {
    let retention = "delta.setTransactionRetentionDuration";
    let cases = [
        ("add-constraint temperature < 5", "checkConstraints"),
        ("add-feature DeletionVectors", "deletionVectors"),
        (&format!("set {retention}=interval 1 days"), retention),
    ];
    for (step, name) in cases {
        let mut site = Site::in_folder();
        site.grow();
        let mut standing = site.run(&[]);
        wait_rows(&mut standing, site.events());

        site.table().rival(&[step]);
        let log = snapshot(&site.table_folder().join("_delta_log"));
        site.grow();

        let problem = wait_problem(&mut standing, "TableFeatureUnsupported");
        assert_eq!(problem["stalled"], true);
        let error = site.fails_with("TableFeatureUnsupported");
        assert!(error.contains(name), "{error}");
        assert!(snapshot(&site.table_folder().join("_delta_log")) == log);
    }
}
