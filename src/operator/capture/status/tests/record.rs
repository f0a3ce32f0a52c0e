//! What status keeps of the archive: its beginning, its losses and its last commits.

use serde_json::json;

use super::health::ready_cluster;
use crate::operator::capture::status::{StatusHistory, events, gather, without_spec};
use crate::operator::capture::tests::fixtures::FakeCluster;
use crate::operator::status::Health;
use crate::operator::status::find;
use crate::operator::tests::values::at;
use crate::protocol::{BlobReport, LossReport, StartReport};

fn lose(cluster: &mut FakeCluster, partition: usize, last_sequence: i64, second: i64) {
    cluster.report(0).partitions[partition].losses = vec![LossReport {
        first_sequence: 5,
        last_sequence: Some(last_sequence),
        cause: "Expired".into(),
        detected_time: at(second),
    }];
}

#[test]
fn losses_at_one_moment_are_each_listed_and_told_until_acknowledged() {
    let mut cluster = ready_cluster(1);
    let before = cluster.status_at(0, 1);
    lose(&mut cluster, 1, 7, 100);
    lose(&mut cluster, 2, 8, 100);
    let both = cluster.status_at(101, 1);
    let message = &find(&both.conditions, "DataLoss").unwrap().message;
    let told = events(&before, &both);
    assert_eq!((both.losses.len(), told.len()), (2, 2));
    let ranges = [
        "1 lost sequence numbers 5 to 7",
        "2 lost sequence numbers 5 to 8",
    ];
    for (event, range) in told.into_iter().zip(ranges) {
        assert!(message.contains(range) && event.note.unwrap().contains(range));
    }

    lose(&mut cluster, 1, 9, 200);
    let extended = cluster.status_at(201, 1);
    assert_eq!(
        (extended.losses.len(), events(&both, &extended).len()),
        (2, 1)
    );
    cluster.reports.clear();
    assert_eq!(cluster.status_at(202, 1).losses, extended.losses);
    cluster.edit(json!({"acknowledgeDataLossTime": at(100)}));
    assert_eq!(cluster.status_at(203, 1).losses, extended.losses[1..]);
}

#[test]
fn a_loss_on_every_partition_of_a_large_hub_is_counted_and_leaves_room_for_the_remedy() {
    let mut cluster = FakeCluster::new(json!({}));
    cluster.partitions = 1024;
    cluster.start_pod(0, 1);
    (0..1024).for_each(|partition| lose(&mut cluster, partition, i64::MAX, 100));
    let status = cluster.status_at(101, 1);
    let message = &find(&status.conditions, "DataLoss").unwrap().message;
    assert_eq!(status.losses.len(), 32);
    assert!(message.contains("1018 more") && message.ends_with(&format!("{}.", at(100))));
    assert!(events(&status, &cluster.status_at(102, 1)).is_empty());
}

#[test]
fn an_invalid_spec_hides_no_new_loss_and_revives_no_acknowledged_one() {
    let mut cluster = FakeCluster::running(json!({"acknowledgeDataLossTime": at(100)}), 1);
    lose(&mut cluster, 1, 7, 100);
    let mut status = cluster.status_at(101, 1);
    lose(&mut cluster, 2, 8, 200);
    cluster.report(0).partitions[0].backlog_events = 7;

    let (capture, health) = (&cluster.snapshot.resource, Health::invalid_spec("Wrong"));
    let progress = gather(
        &cluster.snapshot,
        &cluster.reports,
        &cluster.status,
        &mut Default::default(),
        at(0),
    );
    let history = &mut StatusHistory::new(&status, at(200));
    for second in [201, 202] {
        status = without_spec(capture, &progress, &status, &health, history, at(second));
        let partitions = Vec::from_iter(status.losses.iter().map(|it| &it.partition));
        assert_eq!(partitions, ["2"]);
        assert_eq!(find(&status.conditions, "DataLoss").unwrap().status, "True");
    }
    assert_eq!(status.backlog.unwrap().events, 7);
}

#[test]
fn skipped_events_are_summed_told_once_and_remembered() {
    let mut cluster = ready_cluster(2);
    let before = cluster.status_at(0, 2);
    for (pod, skipped_events) in [(0, 3), (1, 4)] {
        cluster.report(pod).partitions[0].start = Some(StartReport {
            time: at(60),
            skipped_events,
        });
    }
    let status = cluster.status_at(61, 2);
    let start = status.start.clone().unwrap();
    assert_eq!((start.time, start.skipped_events), (Some(at(60)), Some(7)));
    assert!(status.conditions[0].message.contains("skipped, at least 7"));
    assert_eq!(events(&before, &status)[0].reason, "EarlierEventsSkipped");

    cluster.reports.remove("pod-1");
    let later = cluster.status_at(62, 2);
    assert!(later.start == Some(start) && events(&status, &later).is_empty());
}

#[test]
fn the_last_reports_of_workers_that_leave_one_by_one_all_count() {
    let mut cluster = ready_cluster(2);
    cluster.edit(json!({"suspend": true}));
    cluster.snapshot.pods.clear();
    for (pod, second) in [(0, 50), (1, 60)] {
        for partition in &mut cluster.report(pod).partitions {
            partition.complete_through_time = Some(at(second));
            partition.last_blob = Some(BlobReport {
                write_time: at(second),
                ..Default::default()
            });
        }
        cluster.status_at(second, 0);
        cluster.reports.remove(&format!("pod-{pod}"));
    }
    let status = cluster.status_at(70, 0);
    assert_eq!(status.complete_through_time, Some(at(50)));
    assert_eq!(status.last_blob.unwrap().write_time, at(60));
}
