use serde_json::json;

use crate::api::{EventHubCaptureStatus, WorkersStatus};
use crate::operator::capture::status::{events, gather};
use crate::operator::capture::tests::fixtures::FakeCluster;
use crate::operator::status::find;
use crate::operator::tests::values::at;
use crate::protocol::{LossReport, Problem, WindowReport};

const HOUR: i64 = 3600;

fn holds(status: &EventHubCaptureStatus, kind: &str) -> bool {
    find(&status.conditions, kind).unwrap().status == "True"
}

fn complete_through(cluster: &mut FakeCluster, seconds: [i64; 4]) {
    for (partition, second) in cluster.report(0).partitions.iter_mut().zip(seconds) {
        partition.complete_through_time = Some(at(second));
    }
}

fn lose(cluster: &mut FakeCluster, first_sequence: i64, second: i64) {
    let loss = LossReport {
        first_sequence,
        last_sequence: Some(first_sequence + 9),
        cause: "Expired".into(),
        detected_time: at(second),
    };
    cluster.report(0).partitions[2].losses.push(loss);
}

#[test]
fn complete_through_waits_for_the_slowest_partition_and_for_a_silent_one() {
    let mut cluster = FakeCluster::running(json!({}), 1);
    complete_through(&mut cluster, [600, 300, 600, 600]);
    assert_eq!(
        cluster.status_at(700, 1).complete_through_time,
        Some(at(300))
    );
    cluster.report(0).partitions[1].complete_through_time = None;
    assert_eq!(
        cluster.status_at(701, 1).complete_through_time,
        Some(at(300))
    );
    cluster.report(0).partitions.remove(1);
    let status = cluster.status_at(702, 1);
    assert_eq!(
        (status.complete_through_time, status.backlog),
        (Some(at(300)), None)
    );
}

#[test]
fn the_window_is_the_oldest_open_one() {
    let mut cluster = FakeCluster::running(json!({}), 1);
    for (index, start, events, percent) in [(0, 300, 50, 99), (1, 0, 2, 40), (2, 0, 3, 70)] {
        let window = WindowReport {
            start_time: at(start),
            end_time: at(start + 300),
            events,
            bytes: events * 10,
            percent,
        };
        cluster.report(0).partitions[index].window = Some(window);
    }
    let window = cluster.status_at(0, 1).window.unwrap();
    assert_eq!(
        (
            window.start_time,
            window.events,
            window.bytes,
            window.percent
        ),
        (at(0), 5, 50, 70)
    );
}

#[test]
fn overlapping_workers_do_not_double_the_ingress() {
    let mut cluster = FakeCluster::running(json!({}), 1);
    cluster.start_pod(1, 2);
    let status = cluster.status_at(0, 2);
    assert_eq!(
        status.throughput.unwrap().ingress_events_per_second,
        Some(400)
    );
    let workers: Vec<_> = status.partitions.iter().map(|it| &*it.worker).collect();
    assert_eq!(workers, ["pod-0", "pod-1", "pod-0", "pod-1"]);
}

#[test]
fn a_stale_or_partial_report_is_not_a_measurement() {
    let measured = |change: fn(&mut FakeCluster)| {
        let mut cluster = FakeCluster::running(json!({}), 2);
        change(&mut cluster);
        let (previous, roster) = (&cluster.status, &mut Default::default());
        gather(&cluster.snapshot, &cluster.reports, previous, roster, at(0)).is_measured()
    };
    assert!(measured(|_| {}));
    assert!(!measured(|cluster| cluster
        .reports
        .get_mut("pod-1")
        .unwrap()
        .failures = 1));
    assert!(!measured(|cluster| drop(cluster.reports.remove("pod-1"))));
    assert!(!measured(
        |cluster| cluster.report(1).partitions[0].ingress = None
    ));
    assert!(!measured(
        |cluster| cluster.report(1).partitions[0].capturing = false
    ));
}

#[test]
fn a_large_hub_lists_the_partitions_furthest_behind() {
    let mut cluster = FakeCluster::new(json!({}));
    cluster.partitions = 100;
    cluster.start_pod(0, 1);
    for (index, partition) in cluster.report(0).partitions.iter_mut().enumerate() {
        partition.lag_seconds = index as u64;
    }
    cluster.report(0).partitions[9].capturing = false;
    let ids: Vec<u32> = cluster
        .status_at(0, 1)
        .partitions
        .iter()
        .map(|it| it.id.parse().unwrap())
        .collect();
    assert_eq!(ids, [9].into_iter().chain(69..100).collect::<Vec<_>>());
}

#[test]
fn a_draining_backlog_gets_an_estimate() {
    let mut cluster = FakeCluster::running(json!({}), 1);
    cluster.report(0).partitions[0].lag_seconds = 500;
    cluster.report(0).partitions[0].backlog_events = 9000;
    cluster.status_at(0, 1);
    cluster.report(0).partitions[0].backlog_events = 6000;
    assert_eq!(
        cluster.status_at(30, 1).backlog.unwrap().catch_up_seconds,
        Some(60)
    );
}

#[test]
fn data_loss_outlives_the_workers_until_it_is_acknowledged_and_returns_with_the_next() {
    let mut cluster = FakeCluster::running(json!({}), 1);
    lose(&mut cluster, 10, 100);
    let first = cluster.status_at(101, 1);
    assert!(holds(&first, "DataLoss") && holds(&first, "Ready"));
    assert!(
        find(&first.conditions, "DataLoss")
            .unwrap()
            .message
            .starts_with("Partition 2 lost sequence numbers 10 to 19")
    );

    lose(&mut cluster, 50, 200);
    let second = cluster.status_at(201, 1);
    assert_eq!(
        events(&first, &second)
            .iter()
            .map(|it| &*it.reason)
            .collect::<Vec<_>>(),
        ["DataLoss"]
    );

    let reports = std::mem::take(&mut cluster.reports);
    cluster.edit(json!({"acknowledgeDataLossTime": at(199)}));
    assert!(holds(&cluster.status_at(300, 1), "DataLoss"));
    cluster.edit(json!({"acknowledgeDataLossTime": at(200)}));
    assert!(!holds(&cluster.status_at(301, 1), "DataLoss"));

    cluster.reports = reports;
    assert!(!holds(&cluster.status_at(302, 1), "DataLoss"));
    lose(&mut cluster, 90, 400);
    assert!(holds(&cluster.status_at(401, 1), "DataLoss"));
}

#[test]
fn retention_is_at_risk_after_half_of_it_even_with_every_worker_down() {
    let mut cluster = FakeCluster::running(json!({"source": {"retentionTimeInHours": 4}}), 1);
    complete_through(&mut cluster, [HOUR; 4]);
    cluster.status_at(HOUR, 1);
    cluster.snapshot.pods.clear();
    assert!(!holds(&cluster.status_at(3 * HOUR, 1), "RetentionAtRisk"));
    assert!(holds(
        &cluster.status_at(3 * HOUR + 1, 1),
        "RetentionAtRisk"
    ));
}

#[test]
fn a_resource_that_never_started_is_at_risk_but_a_hub_that_never_had_an_event_is_not() {
    assert!(holds(
        &FakeCluster::new(json!({})).status_at(13 * HOUR, 1),
        "RetentionAtRisk"
    ));
    assert!(!holds(
        &FakeCluster::running(json!({}), 1).status_at(13 * HOUR, 1),
        "RetentionAtRisk"
    ));
}

#[test]
fn failing_notifications_have_a_condition_of_their_own_while_they_are_asked_for() {
    let mut cluster =
        FakeCluster::running(json!({"notification": {"url": "https://example.com"}}), 1);
    let before = cluster.status_at(0, 1);
    assert!(!holds(&before, "NotificationFailing"));

    let partitions = &mut cluster.report(0).partitions;
    (
        partitions[0].notifications_waiting,
        partitions[2].notifications_waiting,
    ) = (3, 4);
    partitions[2].notification_problem = Some(Problem {
        reason: "NotificationFailed".into(),
        message: "the endpoint answered 401".into(),
        ..Problem::default()
    });
    let failing = cluster.status_at(100, 1);
    assert!(holds(&failing, "NotificationFailing") && holds(&failing, "Ready"));
    assert_eq!(failing.notification.as_ref().unwrap().waiting, 7);
    assert_eq!(events(&before, &failing)[0].reason, "NotificationFailing");

    cluster.edit(json!({"notification": {"url": null}}));
    assert!(find(&cluster.status_at(101, 1).conditions, "NotificationFailing").is_none());
}

#[test]
fn workers_are_not_scaled_down_while_one_of_them_is_silent() {
    let after_an_hour = |is_silent| {
        let mut cluster = FakeCluster::running(json!({}), 3);
        if is_silent {
            cluster.reports.remove("pod-1");
        }
        let three = WorkersStatus {
            desired: 3,
            ..Default::default()
        };
        let seconds = (0..HOUR).step_by(5);
        seconds.fold(three, |workers, second| cluster.scale_at(second, &workers))
    };
    assert_eq!(after_an_hour(false).desired, 1);
    assert_eq!(after_an_hour(true).desired, 3);
}
