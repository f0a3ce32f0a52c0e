use kube::runtime::events::EventType;
use serde_json::json;

use super::fixtures::{FakeCluster, message, problem, state};
use crate::api::EventHubTableStatus;
use crate::operator::table::status::{events, is_urgent};
use crate::protocol::{CommitReport, GapReport, RescuedField};

fn told(old: &EventHubTableStatus, new: &EventHubTableStatus) -> Vec<(EventType, String)> {
    events(old, new)
        .into_iter()
        .map(|it| (it.type_, it.reason))
        .collect()
}

#[test]
fn the_figures_are_the_newest_versions_and_the_lag_the_worst_shards() {
    let mut cluster = FakeCluster::running(3);
    for (shard, version, lag) in [(0, 7, 20), (1, 9, 0), (2, 8, 5)] {
        (
            cluster.contents(shard).version,
            cluster.contents(shard).rows,
        ) = (version, Some(version * 10));
        cluster.report(shard).lag_seconds = Some(lag);
        cluster.report(shard).last_commit = Some(CommitReport {
            version,
            ..Default::default()
        });
    }
    let whole = cluster.status_at(0);
    assert_eq!(
        [whole.version, whole.rows, whole.lag_seconds],
        [9, 90, 20].map(Some)
    );

    cluster.snapshot.pods[1].started = false;
    let partial = cluster.status_at(1);
    assert_eq!((partial.rows, partial.lag_seconds), (Some(90), None));
    assert_eq!(partial.last_commit.unwrap().version, 9);
}

#[test]
fn a_table_that_was_deleted_and_begun_again_keeps_no_figure_of_the_old_one() {
    let mut cluster = FakeCluster::running(1);
    cluster.contents(0).version = 9;
    cluster.report(0).last_commit = Some(CommitReport::default());
    cluster.status_at(0);
    cluster.replace_pods();
    let status = cluster.status_at(1);
    assert_eq!((status.version, status.last_commit), (Some(0), None));
}

#[test]
fn each_new_gap_is_told_with_its_range_and_remedies_until_the_hub_is_called_compacted() {
    let mut cluster = FakeCluster::running(1);
    let whole = cluster.status_at(0);
    assert_eq!(state(&whole, "ArchiveGap"), "False NoGap");

    let gap = GapReport {
        hub: "h".repeat(256),
        partition: "3".into(),
        first_sequence: 10,
        last_sequence: 14,
    };
    (cluster.contents(0).missing_events, cluster.contents(0).gaps) = (5, vec![gap; 32]);
    let first = cluster.status_at(1);
    assert_eq!(state(&first, "Ready"), "True Loading");
    let text = message(&first, "ArchiveGap");
    for words in [
        "5 events",
        "10 to 14 of h",
        "h/3, and more",
        "archive.compacted",
        "table.path.",
    ] {
        assert!(text.contains(words), "{text}");
    }
    cluster.contents(0).missing_events = 6;
    let second = cluster.status_at(2);
    for (old, new) in [(&whole, &first), (&first, &second)] {
        assert!(is_urgent(old, new));
        assert_eq!(told(old, new), [(EventType::Warning, "ArchiveGap".into())]);
    }
    assert_eq!(told(&second, &cluster.status_at(3)), []);

    cluster.edit_capture(json!({"source": {"compacted": true}}));
    assert_eq!(state(&cluster.status_at(4), "ArchiveGap"), "False NoGap");
}

#[test]
fn rescued_fields_are_summed_over_shards_and_outlast_a_restart() {
    let field = |name: &str, rows| RescuedField {
        name: name.into(),
        rows,
        remedy: format!("mend {name}"),
    };
    let mut cluster = FakeCluster::running(2);
    let clean = cluster.status_at(0);
    assert_eq!(state(&clean, "RowsRescued"), "False NothingRescued");
    cluster.report(0).rescued_fields = vec![field("a", 3), field("b", 2)];
    cluster.report(1).rescued_fields = vec![field("b", 2)];
    cluster.contents(1).rescued_rows = Some(7);
    let rescued = cluster.status_at(1);
    assert_eq!(
        message(&rescued, "RowsRescued"),
        "In 7 rows, eh_rescued holds values that no column took. Field b: mend b. Field a: mend a."
    );
    assert_eq!(
        told(&clean, &rescued),
        [(EventType::Normal, "RowsRescued".into())]
    );

    cluster.replace_pods();
    (
        cluster.contents(1).rescued_rows,
        cluster.contents(1).unparsed_rows,
    ) = (Some(7), Some(1));
    cluster.report(0).unparsed_cause = Some("not JSON".into());
    let unparsed = cluster.status_at(2);
    assert_eq!(unparsed.rescued_fields, rescued.rescued_fields);
    assert!(
        message(&unparsed, "RowsRescued").contains("1 row could not be parsed (mostly: not JSON)")
    );
    assert_eq!(
        told(&rescued, &unparsed),
        [(EventType::Warning, "RowsRescued".into())]
    );
}

#[test]
fn nothing_is_said_of_rows_that_cannot_be_counted() {
    let mut cluster = FakeCluster::running(1);
    cluster.status_at(0);
    let contents = cluster.contents(0);
    (contents.rows, contents.rescued_rows, contents.unparsed_rows) = (None, None, None);
    let status = cluster.status_at(1);
    assert_eq!(
        (status.rows, &*state(&status, "RowsRescued")),
        (None, "absent")
    );
}

#[test]
fn failing_upkeep_is_a_condition_only_while_it_lasts() {
    let mut cluster = FakeCluster::running(2);
    let before = cluster.status_at(0);
    cluster.report(0).upkeep_problem = Some(problem("StorageAccessDenied", true));
    let failing = cluster.status_at(1);
    assert_eq!(state(&failing, "UpkeepFailing"), "True StorageAccessDenied");
    assert_eq!(
        told(&before, &failing),
        [(EventType::Warning, "UpkeepFailing".into())]
    );
    cluster.report(0).upkeep_problem = None;
    assert_eq!(state(&cluster.status_at(2), "UpkeepFailing"), "absent");
}
