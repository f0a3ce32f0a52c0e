use serde_json::json;

use super::health::{ready_cluster, summary};
use crate::operator::capture::status::{events, is_urgent};
use crate::operator::observe::{PodFault, PollResult};
use crate::operator::status::find;
use crate::protocol::Problem;

fn problem(reason: &str, message: &str) -> Problem {
    Problem {
        reason: reason.into(),
        message: message.into(),
        stalled: true,
    }
}

#[test]
fn every_distinct_problem_is_listed_named_and_told_once() {
    let mut cluster = ready_cluster(3);
    let before = cluster.status_at(0, 3);
    for pod in [0, 1] {
        let report = cluster.report(pod);
        report.problem = Some(problem("SecretMissing", &"é".repeat(2000)));
        report.more_problems = vec![problem("SecretMissing", "the other")];
        for partition in &mut report.partitions {
            partition.problem = Some(problem("NameConflict", &partition.id));
        }
    }
    let fewer = cluster.status_at(1, 3);
    cluster.snapshot.pods[2].fault = Some(PodFault::Killed);
    let status = cluster.status_at(2, 3);

    let all = [
        "SecretMissing",
        "SecretMissing",
        "NameConflict",
        "WorkerCrashing",
    ];
    assert_eq!(
        Vec::from_iter(status.problems.iter().map(|it| &it.reason)),
        all
    );
    let message = &status.conditions[0].message;
    let end = "é. Also SecretMissing, NameConflict, WorkerCrashing: see status.problems.";
    assert!(message.len() <= 1024 && message.ends_with(end), "{message}");
    let told = |old| Vec::from_iter(events(old, &status).into_iter().map(|it| it.reason));
    assert_eq!(told(&before), all);
    assert_eq!(told(&fewer), ["WorkerCrashing"]);
    assert!(is_urgent(&fewer, &status));
}

#[test]
fn a_successors_fault_stalls_only_once_the_earlier_worker_fails_too() {
    let mut cluster = ready_cluster(1);
    cluster.edit(json!({"source": {"connectionStringSecretRef": {"name": "typo"}}}));
    cluster.start_pod(0, 1);
    cluster.report(1).partitions.clear();
    cluster.report(1).problem = Some(problem("SecretMissing", "Create typo."));
    cluster.report(0).partitions[0].backlog_events = 7;
    let status = cluster.status_at(100, 1);
    assert_eq!(summary(&status), "Ready+Reconciling: SecretMissing");
    assert_eq!(status.conditions[1].message, "Create typo.");
    assert_eq!(status.backlog.unwrap().events, 7);

    cluster.report(0).problem = Some(problem("ContainerNotFound", "Create it."));
    assert_eq!(
        summary(&cluster.status_at(101, 1)),
        "Stalled: SecretMissing"
    );
    cluster.snapshot.pods.remove(0);
    assert_eq!(
        summary(&cluster.status_at(102, 1)),
        "Stalled: SecretMissing"
    );
}

#[test]
fn without_reports_an_earlier_pod_that_is_ready_keeps_ready() {
    let mut cluster = ready_cluster(1);
    cluster.edit(json!({"intervalInSeconds": 60}));
    let successor = cluster.add_pod(0, 1);
    (successor.started, successor.has_run) = (true, true);
    for pod in ["pod-0", "pod-1"] {
        let silent = PollResult {
            report: None,
            failures: 3,
            asked: None,
        };
        cluster.reports.insert(pod.into(), silent);
    }
    let status = cluster.status_at(100, 1);
    assert_eq!(summary(&status), "Ready+Reconciling: WorkersUnreachable");
}

#[test]
fn a_skewed_clock_is_a_condition_and_an_event_and_spares_ready() {
    let mut cluster = ready_cluster(2);
    let before = cluster.status_at(1, 2);
    cluster.report(1).clock_problem = Some(problem("ClockSkewed", "it is fast"));
    let skewed = cluster.status_at(2, 2);
    assert_eq!(summary(&skewed), "Ready: Capturing");
    let [event] = events(&before, &skewed).try_into().ok().unwrap();
    assert_eq!(event.reason, "ClockSkewed");
    assert_eq!(event.note.unwrap(), "Pod pod-1 reports that it is fast");

    let reports = std::mem::take(&mut cluster.reports);
    let silent = cluster.status_at(3, 2);
    assert_eq!(find(&silent.conditions, "ClockSkewed"), None);
    cluster.reports = reports;
    cluster.report(1).clock_problem = None;
    assert_eq!(
        events(&skewed, &cluster.status_at(4, 2))[0].reason,
        "NoSkew"
    );
}
