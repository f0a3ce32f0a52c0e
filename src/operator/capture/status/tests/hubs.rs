//! Resources with many hubs.

use std::sync::Arc;

use serde_json::json;

use super::health::summary;
use crate::api::{EventHubCaptureStatus, HubStatus, WorkersStatus};
use crate::operator::capture::status::{events, is_urgent};
use crate::operator::capture::tests::fixtures::{FakeCluster, capture, many};
use crate::operator::status::find;
use crate::operator::tests::values::at;
use crate::protocol::{BlobReport, DeletedHub, LossReport, Problem};

const HOUR: i64 = 3600;

/// One worker, which has archived the namespace's hubs through second 0.
fn running(selection: &[&str], namespace: &[&str]) -> FakeCluster {
    let mut cluster = FakeCluster::new(many(selection));
    cluster.hubs = namespace.iter().map(|it| it.to_string()).collect();
    cluster.start_pod(0, 1);
    archive_through(&mut cluster, 0, 0);
    cluster
}

fn archive_through(cluster: &mut FakeCluster, pod: usize, second: i64) {
    let report = cluster.report(pod);
    for partition in &mut report.partitions {
        partition.complete_through_time = Some(at(second));
    }
    report.listing.as_mut().unwrap().time = at(second);
}

fn hub<'a>(status: &'a EventHubCaptureStatus, name: &str) -> &'a HubStatus {
    status.hubs.iter().find(|it| it.name == name).unwrap()
}

fn message<'a>(status: &'a EventHubCaptureStatus, kind: &str) -> Option<&'a str> {
    let condition = find(&status.conditions, kind)?;
    (condition.status == "True").then_some(&*condition.message)
}

fn told(old: &EventHubCaptureStatus, new: &EventHubCaptureStatus) -> Vec<String> {
    let text = |it: kube::runtime::events::Event| format!("{}: {}", it.reason, it.note.unwrap());
    events(old, new).into_iter().map(text).collect()
}

#[test]
fn partitions_of_one_id_are_told_apart_by_their_hub_and_summed() {
    let mut cluster = running(&["a", "b"], &[]);
    archive_through(&mut cluster, 0, 600);
    for (index, second) in [(0, 300), (4, 500)] {
        let partition = &mut cluster.report(0).partitions[index];
        partition.backlog_events = 7;
        partition.complete_through_time = Some(at(second));
        partition.losses = vec![LossReport {
            cause: "Expired".into(),
            ..Default::default()
        }];
        partition.last_blob = Some(BlobReport {
            write_time: at(second),
            ..Default::default()
        });
    }
    let status = cluster.status_at(700, 1);
    assert_eq!(summary(&status), "Ready: Capturing");
    assert_eq!(
        (status.hub_count, status.partition_count),
        (Some(2), Some(8))
    );
    assert_eq!(status.complete_through_time, Some(at(300)));
    assert_eq!(hub(&status, "b").complete_through_time, Some(at(500)));
    assert_eq!(status.backlog.as_ref().unwrap().events, 14);
    assert_eq!(hub(&status, "a").backlog.as_ref().unwrap().events, 7);
    assert_eq!(status.last_blob.as_ref().unwrap().hub, "b");
    assert_eq!(hub(&status, "a").last_blob.as_ref().unwrap().hub, "a");
    assert_eq!(
        Vec::from_iter(status.losses.iter().map(|it| &it.hub)),
        ["a", "b"]
    );
    assert!(message(&status, "DataLoss").unwrap().contains("in hub b."));
    let fifth = &status.partitions[4];
    assert_eq!((&*fifth.hub, &*fifth.id), ("b", "0"));
}

#[test]
fn a_hub_with_a_fault_is_named_and_blocks_only_the_totals_that_need_it() {
    let mut cluster = running(&["a", "b", "c"], &[]);
    cluster.refuse_hub(0, "b");
    let one = cluster.status_at(1, 1);
    assert_eq!(summary(&one), "Stalled: ConsumerGroupNotFound");
    assert_eq!(message(&one, "Stalled"), Some("In hub b: Create it."));
    assert_eq!(
        hub(&one, "b").reason.as_deref(),
        Some("ConsumerGroupNotFound")
    );
    assert_eq!((one.complete_through_time, &one.backlog), (None, &None));
    let sound = hub(&one, "a");
    assert!(sound.reason.is_none() && sound.backlog.is_some());
    assert_eq!(sound.complete_through_time, Some(at(0)));
    assert_eq!(
        (one.partition_count, one.workers.as_ref().unwrap().ready),
        (Some(8), 1)
    );
    assert_eq!(
        one.throughput.as_ref().unwrap().ingress_events_per_second,
        Some(800)
    );

    cluster.refuse_hub(0, "c");
    let two = cluster.status_at(2, 1);
    assert!(is_urgent(&one, &two));
    assert_eq!(
        told(&one, &two),
        ["ConsumerGroupNotFound: Now also hub c. In hubs b and c: Create it."]
    );
    cluster.refuse_hub(0, "a");
    assert_eq!(cluster.status_at(3, 1).workers.unwrap().ready, 0);
}

#[test]
fn a_hub_in_passing_trouble_is_not_ready_though_its_worker_is() {
    let mut cluster = running(&["a", "b"], &[]);
    cluster.refuse_hub(0, "b").stalled = false;
    let status = cluster.status_at(1, 1);
    assert_eq!(summary(&status), "Reconciling: ConsumerGroupNotFound");
}

#[test]
fn workers_are_scaled_down_while_a_hub_has_a_fault() {
    let mut cluster = FakeCluster::running(many(&["a", "b"]), 3);
    for pod in 0..3 {
        cluster.refuse_hub(pod, "b");
    }
    let three = WorkersStatus {
        desired: 3,
        ..Default::default()
    };
    let seconds = (0..HOUR).step_by(5);
    let after = seconds.fold(three, |workers, second| cluster.scale_at(second, &workers));
    assert_eq!(after.desired, 1);
}

#[test]
fn a_hub_that_has_yet_to_answer_withdraws_the_total_and_lowers_no_ceiling() {
    let mut cluster = running(&["a", "b"], &[]);
    assert_eq!(
        cluster.status_at(13 * HOUR, 1).complete_through_time,
        Some(at(0))
    );
    archive_through(&mut cluster, 0, 13 * HOUR);
    cluster.edit(many(&["a", "c", "d"]));
    let status = cluster.status_at(13 * HOUR, 1);
    assert_eq!(summary(&status), "Ready+Reconciling: Capturing");
    assert_eq!(
        (status.complete_through_time, status.partition_count),
        (None, Some(8))
    );
    assert_eq!(
        Vec::from_iter(status.hubs.iter().map(|it| &it.name)),
        ["a", "c", "d"]
    );
    // Its wait began with the edit, which a new leader knows too.
    assert_eq!(message(&status, "RetentionAtRisk"), None);
    cluster.restart_operator(20 * HOUR);
    archive_through(&mut cluster, 0, 25 * HOUR);
    let later = cluster.status_at(25 * HOUR + 1, 1);
    let risk = message(&later, "RetentionAtRisk").unwrap();
    assert!(
        risk.contains("hub c keeps") && risk.ends_with("Also at risk: hub d."),
        "{risk}"
    );
}

#[test]
fn with_patterns_the_total_never_passes_the_last_listing_of_the_present_selection() {
    let mut cluster = running(&["a*"], &["a1", "b1"]);
    archive_through(&mut cluster, 0, 600);
    let before = cluster.status_at(600, 1);
    let report = cluster.report(0);
    report.listing.as_mut().unwrap().time = at(100);
    report.listing_problem = Some(Problem {
        reason: "ResourceManagerUnreachable".into(),
        message: "Wait.".into(),
        stalled: false,
    });
    let failing = cluster.status_at(601, 1);
    assert_eq!(summary(&failing), "Ready: Capturing");
    assert_eq!(failing.complete_through_time, Some(at(100)));
    assert_eq!(
        told(&before, &failing),
        ["ResourceManagerUnreachable: Wait."]
    );

    cluster.edit(many(&["a*", "b*"]));
    assert_eq!(cluster.status_at(602, 1).complete_through_time, None);
    cluster.restart_operator(603);
    assert_eq!(cluster.status_at(603, 1).complete_through_time, None);
    cluster.start_pod(0, 1);
    archive_through(&mut cluster, 1, 600);
    assert_eq!(
        cluster.status_at(604, 1).complete_through_time,
        Some(at(600))
    );
}

#[test]
fn patterns_that_were_never_listed_are_not_ready_though_the_named_hubs_are_read() {
    let mut cluster = running(&["named", "a*"], &[]);
    let report = cluster.report(0);
    report.listing = None;
    report.listing_problem = Some(Problem {
        reason: "ResourceManagerAccessDenied".into(),
        message: "Grant it.".into(),
        stalled: true,
    });
    let status = cluster.status_at(1, 1);
    assert_eq!(summary(&status), "Stalled: ResourceManagerAccessDenied");
    assert_eq!(
        (status.hub_count, status.complete_through_time),
        (None, None)
    );
}

#[test]
fn a_selection_that_matches_nothing_says_so() {
    let mut cluster = running(&["typo*"], &["orders"]);
    let status = cluster.status_at(13 * HOUR, 1);
    assert_eq!(summary(&status), "Reconciling: NoHubSelected");
    assert_eq!(
        (status.hub_count, message(&status, "RetentionAtRisk")),
        (Some(0), None)
    );
}

#[test]
fn a_hub_that_one_worker_has_found_and_another_has_not_leaves_the_resource_ready() {
    let mut cluster = FakeCluster::new(many(&["*"]));
    cluster.start_pod(0, 2);
    cluster.hubs.push("new".into());
    cluster.start_pod(1, 2);
    for second in [0, 60] {
        let status = cluster.status_at(second, 2);
        assert_eq!(summary(&status), "Ready+Reconciling: Capturing");
        assert_eq!((status.hub_count, status.backlog), (Some(2), None));
    }
}

#[test]
fn a_deleted_hub_is_told_once_and_stalls_nothing_while_a_worker_still_looks_for_it() {
    let mut cluster = FakeCluster::new(many(&["*"]));
    cluster.hubs.push("old".into());
    (0..2).for_each(|shard| cluster.start_pod(shard, 2));
    let before = cluster.status_at(0, 2);
    let notice = |cluster: &mut FakeCluster, pod, second| {
        let report = cluster.report(pod);
        report.hubs.retain(|it| it.name != "old");
        report.partitions.retain(|it| it.hub != "old");
        report.listing.as_mut().unwrap().time = at(second);
        report.deleted_hubs.push(DeletedHub {
            name: "old".into(),
            time: at(second),
        });
    };
    cluster.refuse_hub(1, "old");
    notice(&mut cluster, 0, 10);
    let first = cluster.status_at(11, 2);
    assert_eq!(
        (&*summary(&first), first.hub_count),
        ("Ready: Capturing", Some(1))
    );
    let [event] = told(&before, &first).try_into().unwrap();
    assert!(event.starts_with("HubDeleted: Hub old was deleted."));
    notice(&mut cluster, 1, 60);
    assert_eq!(told(&first, &cluster.status_at(61, 2)), [""; 0]);
}

#[test]
fn a_hub_that_was_deleted_while_no_worker_ran_is_told_too_unless_the_listing_is_empty() {
    for (left, expected) in [(&["kept"][..], &["old"][..]), (&[], &[])] {
        let mut cluster = running(&["*"], &["kept", "old"]);
        cluster.status_at(1, 1);
        cluster.snapshot.pods.clear();
        cluster.reports.clear();
        cluster.hubs = left.iter().map(|it| it.to_string()).collect();
        cluster.start_pod(0, 1);
        let deleted = cluster.status_at(2, 1).deleted_hubs;
        assert_eq!(Vec::from_iter(deleted.iter().map(|it| &it.name)), expected);
    }
}

#[test]
fn a_fault_that_all_hubs_share_is_each_ones_reason() {
    let mut cluster = running(&["a", "b"], &[]);
    let report = cluster.report(0);
    report.partitions.clear();
    report.problem = Some(Problem {
        reason: "ContainerNotFound".into(),
        message: "create it".into(),
        ..Default::default()
    });
    let hubs = cluster.status_at(1, 1).hubs;
    let reasons = Vec::from_iter(hubs.iter().map(|it| it.reason.as_deref()));
    assert_eq!(reasons, [Some("ContainerNotFound"); 2]);
}

#[test]
fn each_hub_is_at_risk_by_its_own_retention_even_with_no_worker_and_a_new_leader() {
    let mut cluster = running(&["*"], &["day", "forever", "hour", "week"]);
    let hours = [None, Some(1_000_000), Some(1), Some(168)];
    for (hub, hours) in cluster.report(0).hubs.iter_mut().zip(hours) {
        hub.retention_hours = hours;
    }
    assert_eq!(
        message(&cluster.status_at(HOUR / 2, 1), "RetentionAtRisk"),
        None
    );
    cluster.snapshot.pods.clear();
    cluster.reports.clear();
    cluster.restart_operator(HOUR);
    let status = cluster.status_at(13 * HOUR, 1);
    let risk = message(&status, "RetentionAtRisk").unwrap();
    assert!(
        risk.contains("Azure says that hub hour keeps them for 1 h"),
        "{risk}"
    );
    assert!(risk.ends_with("Also at risk: hub day."), "{risk}");
}

#[test]
fn beyond_fifty_the_troubled_and_furthest_behind_are_listed_and_a_new_leader_keeps_the_totals() {
    let names = Vec::from_iter((0..60).map(|it| format!("h{it:02}")));
    let names = Vec::from_iter(names.iter().map(String::as_str));
    for selection in [&["*"], &names[..]] {
        let mut cluster = running(selection, &names);
        let report = cluster.report(0);
        for (index, partition) in report.partitions.iter_mut().enumerate() {
            partition.lag_seconds = index as u64;
        }
        report.partitions[0].problem = Some(Problem {
            reason: "NameConflict".into(),
            ..Default::default()
        });
        let status = cluster.status_at(1, 1);
        let listed = Vec::from_iter(status.hubs.iter().map(|it| &*it.name));
        assert_eq!(listed, [&names[..1], &names[11..]].concat());

        cluster.snapshot.pods.clear();
        cluster.reports.clear();
        cluster.restart_operator(2);
        let status = cluster.status_at(2, 1);
        assert_eq!(
            (status.hub_count, status.partition_count),
            (Some(60), Some(240))
        );
        assert_eq!(status.complete_through_time, Some(at(0)));
    }
}

#[test]
fn a_hub_that_azure_still_captures_is_named_once() {
    let mut cluster = running(&["a", "b"], &[]);
    let before = cluster.status_at(0, 1);
    cluster.report(0).hubs[1].is_captured_by_azure = true;
    let status = cluster.status_at(1, 1);
    assert!(hub(&status, "b").captured_by_azure);
    assert_eq!(summary(&status), "Ready: Capturing");
    let [event] = told(&before, &status).try_into().unwrap();
    assert!(event.starts_with("AzureCaptureActive: Azure's own Capture still writes hub b "));
    cluster.report(0).hubs[1].is_captured_by_azure = false;
    assert_eq!(message(&cluster.status_at(2, 1), "CapturedByAzure"), None);
}

#[test]
fn a_younger_resource_leaves_one_hub_to_its_elder_and_goes_on_with_the_rest() {
    let mut cluster = FakeCluster::new(many(&["hub", "other"]));
    let mut elder = capture(json!({}));
    elder.key.name = "elder".into();
    cluster.snapshot.older_duplicates = vec![Arc::new(elder)];
    cluster.start_pod(0, 1);
    archive_through(&mut cluster, 0, 0);
    let status = cluster.status_at(0, 1);
    assert_eq!(summary(&status), "Ready: Capturing");
    assert_eq!(hub(&status, "hub").held_by.as_deref(), Some("elder"));
    assert_eq!(
        (status.partition_count, status.complete_through_time),
        (Some(4), Some(at(0)))
    );
    let held = message(&status, "HubsHeldByOlder").unwrap();
    assert!(held.starts_with("The older EventHubCapture elder selects hub hub "));

    cluster.snapshot.older_duplicates.clear();
    let freed = cluster.status_at(1, 1);
    assert_eq!(summary(&freed), "Ready+Reconciling: Capturing");
    assert_eq!(
        (
            message(&freed, "HubsHeldByOlder"),
            freed.complete_through_time
        ),
        (None, None)
    );
    assert_ne!(
        cluster.children(1).shards[0].revision,
        cluster.snapshot.pods[0].revision
    );
}

#[test]
fn a_single_hub_that_an_elders_pattern_selects_stalls() {
    let mut cluster = FakeCluster::new(json!({}));
    cluster.snapshot.older_duplicates = vec![Arc::new(capture(many(&["h*"])))];
    assert!(cluster.children(1).shards.is_empty());
    let status = cluster.status_at(13 * HOUR, 0);
    assert_eq!(summary(&status), "Stalled: DuplicateCapture");
    assert_eq!(message(&status, "RetentionAtRisk"), None);
}
