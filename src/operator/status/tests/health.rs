use kube::runtime::events::EventType;
use serde_json::json;

use crate::api::EventHubCaptureStatus;
use crate::operator::apply::ApplyFailure;
use crate::operator::observe::PodFault;
use crate::operator::poll::Answer;
use crate::operator::status::conditions::find;
use crate::operator::status::{events, is_urgent};
use crate::operator::tests::fixtures::{World, at};
use crate::protocol::Problem;

/// Those of Ready, Reconciling and Stalled that are true, and Ready's reason.
fn summary(status: &EventHubCaptureStatus) -> String {
    let holding: Vec<&str> = status.conditions[..3]
        .iter()
        .filter(|it| it.status == "True")
        .map(|it| &*it.type_)
        .collect();
    format!("{}: {}", holding.join("+"), status.conditions[0].reason)
}

fn ready_world(shards: u32) -> World {
    let mut world = World::running(json!({}), shards);
    assert_eq!(summary(&world.status_at(0, shards)), "Ready: Capturing");
    world
}

fn break_partition(world: &mut World, pod: usize, index: usize, reason: &str, stalled: bool) {
    let partition = &mut world.report(pod).partitions[index];
    partition.capturing = false;
    partition.problem = Some(Problem {
        reason: reason.into(),
        message: "Mend it.".into(),
        stalled,
    });
}

#[test]
fn ready_needs_every_partition() {
    let mut world = World::new(json!({}));
    assert_eq!(summary(&world.status_at(0, 2)), "Reconciling: Starting");
    world.start_pod(0, 2);
    assert_eq!(summary(&world.status_at(1, 2)), "Reconciling: Starting");
    world.start_pod(1, 2);
    assert_eq!(summary(&world.status_at(2, 2)), "Ready: Capturing");
}

#[test]
fn ready_outlasts_a_lost_pod_briefly_and_its_transition_time_moves_only_with_it() {
    let mut world = ready_world(1);
    world.snapshot.pods[0].deadline = Some(at(60));
    let during = world.status_at(44, 1);
    assert_eq!(summary(&during), "Ready+Reconciling: Capturing");
    assert_eq!(during.conditions[0].last_transition_time.0, at(0));
    let after = world.status_at(45, 1);
    assert_eq!(summary(&after), "Reconciling: Starting");
    assert_eq!(after.conditions[0].last_transition_time.0, at(45));
}

#[test]
fn a_new_leader_keeps_ready_through_a_handover() {
    let mut world = ready_world(1);
    world.snapshot.pods.clear();
    world.restart_operator(500);
    assert_eq!(
        summary(&world.status_at(501, 1)),
        "Ready+Reconciling: Capturing"
    );
}

#[test]
fn workers_that_fence_each_other_in_a_rescale_are_no_trouble() {
    let mut world = ready_world(1);
    world.start_pod(1, 2);
    break_partition(&mut world, 0, 1, "OwnedByAnother", false);
    assert_eq!(
        summary(&world.status_at(100, 2)),
        "Ready+Reconciling: Capturing"
    );
    world.start_pod(0, 2);
    world.snapshot.pods[0].deadline = Some(at(200));
    assert_eq!(summary(&world.status_at(101, 2)), "Ready: Capturing");
}

#[test]
fn a_problem_that_needs_a_person_shows_at_once_and_any_other_if_it_lasts() {
    let mut world = ready_world(2);
    break_partition(&mut world, 0, 0, "OwnedByAnother", false);
    assert_eq!(
        summary(&world.status_at(1, 2)),
        "Ready+Reconciling: Capturing"
    );
    assert_eq!(
        summary(&world.status_at(50, 2)),
        "Reconciling: OwnedByAnother"
    );

    let mut world = ready_world(2);
    break_partition(&mut world, 0, 0, "HubUnreachable", false);
    break_partition(&mut world, 1, 1, "NameConflict", true);
    assert_eq!(summary(&world.status_at(1, 2)), "Stalled: NameConflict");
}

#[test]
fn a_successor_that_cannot_take_over_says_why() {
    let mut world = ready_world(1);
    world.edit(json!({"intervalInSeconds": 60}));
    world.start_pod(0, 1);
    break_partition(&mut world, 1, 0, "StorageUnreachable", false);
    assert_eq!(
        summary(&world.status_at(100, 1)),
        "Ready+Reconciling: StorageUnreachable"
    );
}

#[test]
fn the_problem_of_a_spec_that_has_been_corrected_is_not_reported() {
    let mut world = ready_world(1);
    break_partition(&mut world, 0, 0, "ConsumerGroupNotFound", true);
    world.status_at(1, 1);
    world.edit(json!({"source": {"consumerGroup": "other"}}));
    assert_eq!(summary(&world.status_at(2, 1)), "Reconciling: Starting");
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
        let mut world = ready_world(1);
        world.edit(json!({"intervalInSeconds": 60}));
        world.add_pod(0, 1).fault = fault;
        assert_eq!(
            summary(&world.status_at(200, 1)),
            format!("Ready+Reconciling: {reason}")
        );
        world.snapshot.pods.remove(0);
        assert_eq!(
            summary(&world.status_at(201, 1)),
            format!("{phase}: {reason}")
        );
    }
}

#[test]
fn running_out_of_memory_is_remembered_for_a_while() {
    let mut world = ready_world(1);
    world.snapshot.pods[0].fault = Some(PodFault::OutOfMemory { at: at(10) });
    assert_eq!(
        summary(&world.status_at(20, 1)),
        "Ready+Reconciling: OutOfMemory"
    );
    assert_eq!(summary(&world.status_at(130, 1)), "Ready: Capturing");
}

#[test]
fn a_kill_without_a_cause_suggests_memory_but_is_not_called_out_of_memory() {
    let mut world = World::new(json!({}));
    world.add_pod(0, 1).fault = Some(PodFault::Killed);
    let status = world.status_at(0, 1);
    assert_eq!(summary(&status), "Stalled: WorkerCrashing");
    let message = &status.conditions[0].message;
    assert!(
        message.contains("killed") && message.contains("spec.workers.resources.limits.memory"),
        "{message}"
    );
}

#[test]
fn a_ready_pod_that_has_yet_to_be_asked_does_not_count() {
    let mut world = World::running(json!({}), 2);
    world.reports.remove("pod-1");
    assert_eq!(summary(&world.status_at(0, 2)), "Reconciling: Starting");
}

#[test]
fn without_reports_ready_follows_the_pods() {
    let mut world = ready_world(2);
    world.reports.insert(
        "pod-1".into(),
        Answer {
            report: None,
            failures: 3,
        },
    );
    assert_eq!(
        summary(&world.status_at(100, 2)),
        "Ready: WorkersUnreachable"
    );
    world.snapshot.pods[1].ready = false;
    assert_eq!(
        summary(&world.status_at(200, 2)),
        "Reconciling: WorkersUnreachable"
    );
}

#[test]
fn a_refused_update_stalls_and_a_failed_one_does_not() {
    let mut world = ready_world(1);
    world.failure = Some(ApplyFailure::Transient(
        "Deployment a".into(),
        "timeout".into(),
    ));
    assert_eq!(
        summary(&world.status_at(1, 1)),
        "Ready+Reconciling: ApplyFailed"
    );
    world.failure = Some(ApplyFailure::Refused(
        "Deployment a".into(),
        "é".repeat(5000),
    ));
    let status = world.status_at(2, 1);
    assert_eq!(summary(&status), "Stalled: ApplyRefused");
    assert!(
        status.conditions[0]
            .message
            .ends_with("that the message names.")
    );
}

#[test]
fn suspended_waits_for_the_flush_and_resuming_is_not_a_handover() {
    let mut world = ready_world(1);
    world.edit(json!({"suspend": true}));
    world.snapshot.deployments.clear();
    world.snapshot.pods[0].deadline = Some(at(60));
    assert_eq!(summary(&world.status_at(1, 0)), "Reconciling: Suspending");
    assert_eq!(summary(&world.status_at(60, 0)), "Ready: Suspended");
    world.edit(json!({}));
    world.restart_operator(61);
    assert_eq!(summary(&world.status_at(61, 1)), "Reconciling: Starting");
}

#[test]
fn only_transitions_are_urgent_and_make_events() {
    let mut world = ready_world(1);
    let before = world.status_at(1, 1);
    world.report(0).partitions[0].backlog_events = 7;
    let busier = world.status_at(2, 1);
    assert!(
        busier != before && !is_urgent(&before, &busier) && events(&before, &busier).is_empty()
    );

    break_partition(&mut world, 0, 0, "StorageAccessDenied", true);
    let stalled = world.status_at(3, 1);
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
