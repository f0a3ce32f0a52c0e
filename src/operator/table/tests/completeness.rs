use serde_json::json;

use super::fixtures::FakeCluster;
use crate::operator::status::Conditions;
use crate::operator::table::status::is_urgent;
use crate::operator::tests::values::at;

/// At `second`, the capture is seen to be complete through `time`. Returns the table's claim.
fn see(cluster: &mut FakeCluster, second: i64, time: i64) -> Option<i64> {
    cluster.capture().status.complete_through_time = Some(at(time));
    let claim = cluster.status_at(second).complete_through_time;
    claim.map(|it| it.as_second() - at(0).as_second())
}

/// Complete through second 90.
fn complete() -> FakeCluster {
    let mut cluster = FakeCluster::running(1);
    see(&mut cluster, 100, 90);
    cluster.catch_up(0, 102, 1);
    assert_eq!(see(&mut cluster, 102, 90), Some(90));
    cluster
}

#[test]
fn it_is_what_the_capture_was_seen_to_have_before_the_slowest_shard_caught_up() {
    let mut cluster = FakeCluster::running(2);
    for second in [100, 200, 300] {
        assert_eq!(see(&mut cluster, second, second - 10), None);
    }
    cluster.catch_up(0, 310, 0);
    assert_eq!(see(&mut cluster, 310, 290), None);
    cluster.catch_up(1, 310, 211);
    assert_eq!(see(&mut cluster, 310, 290), None);
    // Counted from when the report came, this would reach past second 300.
    cluster.catch_up(1, 310, 11);
    assert_eq!(see(&mut cluster, 315, 290), Some(190));
    cluster.catch_up(1, 320, 11);
    assert_eq!(see(&mut cluster, 320, 315), Some(290));
}

#[test]
fn an_outdated_worker_proves_nothing() {
    let mut cluster = complete();
    cluster.edit(json!({"workers": {"replicas": 2}}));
    see(&mut cluster, 200, 190);
    cluster.catch_up(0, 210, 0);
    assert_eq!(see(&mut cluster, 210, 190), Some(90));
}

#[test]
fn a_hub_added_to_the_capture_takes_it_back_until_both_have_caught_up() {
    let mut cluster = complete();
    see(&mut cluster, 200, 190);
    let before = cluster.status.clone();
    cluster.edit_capture(json!({"source": {"eventHub": "", "eventHubs": ["hub", "new"]}}));
    assert_eq!(see(&mut cluster, 201, 190), None);
    assert!(is_urgent(&before, &cluster.status));

    cluster.replace_pods();
    cluster.catch_up(0, 210, 0);
    assert_eq!(see(&mut cluster, 210, 190), None);
    cluster.capture().status.observed_generation = 2;
    see(&mut cluster, 211, 50);
    cluster.catch_up(0, 220, 0);
    assert_eq!(see(&mut cluster, 220, 50), Some(50));
}

#[test]
fn it_outlasts_the_operator_unless_the_archive_changed_meanwhile() {
    let mut cluster = complete();
    cluster.restart_operator(200);
    cluster.catch_up(0, 199, 0);
    assert_eq!(see(&mut cluster, 200, 190), Some(90));
    cluster.edit_capture(json!({"source": {"eventHub": "other"}}));
    cluster.restart_operator(300);
    assert_eq!(see(&mut cluster, 300, 190), None);
}

#[test]
fn it_outlasts_a_suspension_and_the_capture_but_not_a_reference_to_another() {
    let mut cluster = complete();
    cluster.edit(json!({"suspend": true}));
    assert_eq!(see(&mut cluster, 200, 190), Some(90));
    cluster.captures.clear();
    assert_eq!(cluster.status_at(201).complete_through_time, Some(at(90)));
    cluster.edit(json!({"archive": {"captureRef": {"name": "other"}}}));
    assert_eq!(cluster.status_at(202).complete_through_time, None);
}

#[test]
fn it_never_passes_the_captures_and_ends_with_the_table() {
    let mut cluster = complete();
    see(&mut cluster, 200, 190);
    assert_eq!(see(&mut cluster, 201, 80), Some(80));
    cluster.catch_up(0, 210, 0);
    cluster.contents(0).version = 5;
    assert_eq!(see(&mut cluster, 210, 80), Some(80));
    cluster.replace_pods();
    assert_eq!(see(&mut cluster, 211, 80), None);
}

#[test]
fn a_capture_does_not_speak_for_a_hub_that_it_lacks_or_leaves_to_another() {
    let claim = |hubs: &[&str], is_held: bool| {
        let mut cluster = FakeCluster::new(json!({"archive": {"eventHubs": hubs}}));
        cluster.replace_pods();
        if is_held {
            let mut conditions = Conditions::new(&[], 1, at(0));
            conditions.set("HubsHeldByOlder", true, "DuplicateCapture", "");
            cluster.capture().status.conditions = conditions.into_vec();
        }
        see(&mut cluster, 100, 90);
        cluster.catch_up(0, 110, 0);
        see(&mut cluster, 110, 90)
    };
    assert_eq!(claim(&["HUB", "h*"], false), Some(90));
    assert_eq!(claim(&["hub", "other"], false), None);
    assert_eq!(claim(&[], true), None);
}

#[test]
fn a_long_stall_costs_precision_and_not_truth() {
    let mut cluster = FakeCluster::running(1);
    for second in 1..=1000 {
        see(&mut cluster, second, second);
    }
    cluster.catch_up(0, 1000, 499);
    let claim = see(&mut cluster, 1000, 1000).unwrap();
    assert!((400..=501).contains(&claim), "{claim}");
}
