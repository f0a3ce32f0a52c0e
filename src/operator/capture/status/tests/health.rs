use kube::runtime::events::EventType;
use serde_json::json;

use crate::api::EventHubCaptureStatus;
use crate::operator::capture::status::{events, is_urgent};
use crate::operator::capture::tests::fixtures::FakeCluster;
use crate::operator::observe::{PodFault, PollResult};
use crate::operator::problems;
use crate::operator::status::find;
use crate::operator::tests::values::at;
use crate::protocol::Problem;

/// Those of Ready, Reconciling and Stalled that are true, and Ready's reason.
pub(super) fn summary(status: &EventHubCaptureStatus) -> String {
    let holding: Vec<&str> = status.conditions[..3]
        .iter()
        .filter(|it| it.status == "True")
        .map(|it| &*it.type_)
        .collect();
    format!("{}: {}", holding.join("+"), status.conditions[0].reason)
}

pub(super) fn ready_cluster(shards: u32) -> FakeCluster {
    let mut cluster = FakeCluster::running(json!({}), shards);
    assert_eq!(summary(&cluster.status_at(0, shards)), "Ready: Capturing");
    cluster
}

fn break_partition(
    cluster: &mut FakeCluster,
    pod: usize,
    index: usize,
    reason: &str,
    stalled: bool,
) {
    let partition = &mut cluster.report(pod).partitions[index];
    partition.capturing = false;
    partition.problem = Some(Problem {
        reason: reason.into(),
        message: "Mend it.".into(),
        stalled,
    });
}

#[test]
fn ready_needs_every_partition() {
    let mut cluster = FakeCluster::new(json!({}));
    assert_eq!(summary(&cluster.status_at(0, 2)), "Reconciling: Starting");
    cluster.start_pod(0, 2);
    assert_eq!(summary(&cluster.status_at(1, 2)), "Reconciling: Starting");
    cluster.start_pod(1, 2);
    assert_eq!(summary(&cluster.status_at(2, 2)), "Ready: Capturing");
}

#[test]
fn ready_outlasts_a_lost_pod_briefly_and_its_transition_time_moves_only_with_it() {
    let mut cluster = ready_cluster(1);
    cluster.snapshot.pods[0].deadline = Some(at(60));
    let during = cluster.status_at(44, 1);
    assert_eq!(summary(&during), "Ready+Reconciling: Capturing");
    assert_eq!(during.conditions[0].last_transition_time.0, at(0));
    let after = cluster.status_at(45, 1);
    assert_eq!(summary(&after), "Reconciling: Starting");
    assert_eq!(after.conditions[0].last_transition_time.0, at(45));
}

#[test]
fn a_new_leader_keeps_ready_through_a_handover() {
    let mut cluster = ready_cluster(1);
    cluster.snapshot.pods.clear();
    cluster.restart_operator(500);
    assert_eq!(
        summary(&cluster.status_at(501, 1)),
        "Ready+Reconciling: Capturing"
    );
}

#[test]
fn workers_that_fence_each_other_in_a_rescale_are_no_problem() {
    let mut cluster = ready_cluster(1);
    cluster.start_pod(1, 2);
    break_partition(&mut cluster, 0, 1, "OwnedByAnother", false);
    assert_eq!(
        summary(&cluster.status_at(100, 2)),
        "Ready+Reconciling: Capturing"
    );
    cluster.start_pod(0, 2);
    cluster.snapshot.pods[0].deadline = Some(at(200));
    assert_eq!(summary(&cluster.status_at(101, 2)), "Ready: Capturing");
}

#[test]
fn a_problem_that_needs_a_person_shows_at_once_and_any_other_if_it_lasts() {
    let mut cluster = ready_cluster(2);
    break_partition(&mut cluster, 0, 0, "OwnedByAnother", false);
    assert_eq!(
        summary(&cluster.status_at(1, 2)),
        "Ready+Reconciling: Capturing"
    );
    assert_eq!(
        summary(&cluster.status_at(50, 2)),
        "Reconciling: OwnedByAnother"
    );

    let mut cluster = ready_cluster(2);
    break_partition(&mut cluster, 0, 0, "HubUnreachable", false);
    break_partition(&mut cluster, 1, 1, "NameConflict", true);
    assert_eq!(summary(&cluster.status_at(1, 2)), "Stalled: NameConflict");
}

#[test]
fn a_successor_that_cannot_take_over_says_why() {
    let mut cluster = ready_cluster(1);
    cluster.edit(json!({"intervalInSeconds": 60}));
    cluster.start_pod(0, 1);
    break_partition(&mut cluster, 1, 0, "StorageUnreachable", false);
    assert_eq!(
        summary(&cluster.status_at(100, 1)),
        "Ready+Reconciling: StorageUnreachable"
    );
}

#[test]
fn the_problem_of_a_spec_that_has_been_corrected_is_not_reported() {
    let mut cluster = ready_cluster(1);
    break_partition(&mut cluster, 0, 0, "ConsumerGroupNotFound", true);
    cluster.status_at(1, 1);
    cluster.edit(json!({"source": {"consumerGroup": "other"}}));
    assert_eq!(summary(&cluster.status_at(2, 1)), "Reconciling: Starting");
}

#[test]
fn each_pod_fault_has_its_reason_and_spares_ready_while_an_older_worker_captures() {
    for (fault, phase, reason) in [
        (
            Some(PodFault::Unschedulable("full".into())),
            "Reconciling",
            "Unschedulable",
        ),
        (
            Some(PodFault::ImagePull("image".into())),
            "Stalled",
            "ImagePullFailed",
        ),
        (
            Some(PodFault::OutOfMemory { at: at(0) }),
            "Stalled",
            "OutOfMemory",
        ),
        (
            Some(PodFault::Crashed("exit code 1".into())),
            "Stalled",
            "WorkerCrashing",
        ),
        (None, "Reconciling", "PodNotStarting"),
    ] {
        let mut cluster = ready_cluster(1);
        cluster.edit(json!({"intervalInSeconds": 60}));
        cluster.add_pod(0, 1).fault = fault;
        assert_eq!(
            summary(&cluster.status_at(200, 1)),
            format!("Ready+Reconciling: {reason}")
        );
        cluster.snapshot.pods.remove(0);
        assert_eq!(
            summary(&cluster.status_at(201, 1)),
            format!("{phase}: {reason}")
        );
    }
}

#[test]
fn running_out_of_memory_is_remembered_for_a_while() {
    let mut cluster = ready_cluster(1);
    cluster.snapshot.pods[0].fault = Some(PodFault::OutOfMemory { at: at(10) });
    assert_eq!(
        summary(&cluster.status_at(20, 1)),
        "Ready+Reconciling: OutOfMemory"
    );
    assert_eq!(summary(&cluster.status_at(130, 1)), "Ready: Capturing");
}

#[test]
fn a_kill_without_a_cause_suggests_memory_but_is_not_called_out_of_memory() {
    let mut cluster = FakeCluster::new(json!({}));
    cluster.add_pod(0, 1).fault = Some(PodFault::Killed);
    let status = cluster.status_at(0, 1);
    assert_eq!(summary(&status), "Stalled: WorkerCrashing");
    let message = &status.conditions[0].message;
    assert!(
        message.contains("killed") && message.contains("spec.workers.resources.limits.memory"),
        "{message}"
    );
}

#[test]
fn a_ready_pod_that_has_yet_to_be_asked_does_not_count() {
    let mut cluster = FakeCluster::running(json!({}), 2);
    cluster.reports.remove("pod-1");
    assert_eq!(summary(&cluster.status_at(0, 2)), "Reconciling: Starting");
}

#[test]
fn without_reports_ready_follows_the_pods() {
    let mut cluster = ready_cluster(2);
    cluster.reports.insert(
        "pod-1".into(),
        PollResult {
            report: None,
            failures: 3,
            asked: None,
        },
    );
    assert_eq!(
        summary(&cluster.status_at(100, 2)),
        "Ready: WorkersUnreachable"
    );
    cluster.snapshot.pods[1].ready = false;
    assert_eq!(
        summary(&cluster.status_at(200, 2)),
        "Reconciling: WorkersUnreachable"
    );
}

#[test]
fn a_refused_update_stalls_only_once_no_worker_captures() {
    let mut cluster = ready_cluster(1);
    cluster.failure = Some(problems::apply_failed("timeout"));
    assert_eq!(
        summary(&cluster.status_at(1, 1)),
        "Ready+Reconciling: ApplyFailed"
    );
    cluster.failure = Some(problems::apply_refused(&"é".repeat(5000)));
    assert_eq!(
        summary(&cluster.status_at(2, 1)),
        "Ready+Reconciling: ApplyRefused"
    );
    cluster.snapshot.pods.clear();
    let status = cluster.status_at(3, 1);
    assert_eq!(summary(&status), "Stalled: ApplyRefused");
    assert!(
        status.conditions[0]
            .message
            .ends_with("that the message names.")
    );
}

#[test]
fn suspended_waits_for_the_flush_and_resuming_is_not_a_handover() {
    let mut cluster = ready_cluster(1);
    cluster.edit(json!({"suspend": true}));
    cluster.snapshot.deployments.clear();
    cluster.snapshot.pods[0].deadline = Some(at(60));
    assert_eq!(summary(&cluster.status_at(1, 0)), "Reconciling: Suspending");
    assert_eq!(summary(&cluster.status_at(60, 0)), "Ready: Suspended");
    cluster.edit(json!({}));
    cluster.restart_operator(61);
    assert_eq!(summary(&cluster.status_at(61, 1)), "Reconciling: Starting");
}

#[test]
fn only_transitions_are_urgent_and_make_events() {
    let mut cluster = ready_cluster(1);
    let before = cluster.status_at(1, 1);
    cluster.report(0).partitions[0].backlog_events = 7;
    let busier = cluster.status_at(2, 1);
    assert!(
        busier != before && !is_urgent(&before, &busier) && events(&before, &busier).is_empty()
    );

    break_partition(&mut cluster, 0, 0, "StorageAccessDenied", true);
    let stalled = cluster.status_at(3, 1);
    assert!(is_urgent(&busier, &stalled));
    let events: Vec<_> = events(&busier, &stalled)
        .into_iter()
        .map(|it| (it.type_, it.reason, it.note))
        .collect();
    assert_eq!(
        events,
        [(
            EventType::Warning,
            "StorageAccessDenied".into(),
            Some("Mend it.".into())
        )]
    );
    assert_eq!(
        find(&stalled.conditions, "Stalled").unwrap().message,
        "Mend it."
    );
}
