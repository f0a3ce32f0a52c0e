//! The reason that the worker gives for each of the hub's refusals, and its recovery from them.

use serde_json::{Value, json};

use super::rhea::{Rhea, events};
use crate::support::worker::partition;

const NOT_FOUND: &str = "amqp:not-found";
const LIMIT: &str = "amqp:resource-limit-exceeded";
const MISSING: &str = "The messaging entity 'telemetry' could not be found.";
const MOVING: &str = "The node is being moved.";
const READERS: &str = "Exceeded the maximum number of allowed receivers per partition.";
const QUOTA: &str = "The namespace has reached its quota of connections.";

#[test]
fn a_refused_link_is_explained_by_its_condition_and_text_and_attached_later() {
    let cases = [
        (NOT_FOUND, MISSING, "ConsumerGroupNotFound"),
        (NOT_FOUND, "status-code: 404", "ConsumerGroupNotFound"),
        (NOT_FOUND, MOVING, "HubUnreachable"),
        (LIMIT, READERS, "ConsumerGroupInUse"),
        (LIMIT, QUOTA, "HubQuotaExceeded"),
        ("amqp:link:stolen", "A higher epoch.", "ConsumerGroupInUse"),
        ("amqp:unauthorized-access", "No claim.", "HubAccessDenied"),
    ];
    let admitted = cases.len();
    let mut hub = Rhea::start(json!({"partitions": admitted + 1}));
    hub.append_to_all(&events(3, 100));
    let refusals = cases.iter().enumerate().map(|(id, (condition, text, _))| {
        json!({"of": id.to_string(), "condition": condition, "description": text})
    });
    hub.post("/refusals", refusals.collect());
    let mut worker = hub.start_worker();

    for (id, (condition, text, reason)) in cases.into_iter().enumerate() {
        let status = worker.wait_status("a problem", |status| {
            !partition(status, id)["problem"].is_null()
        });
        let problem = &partition(&status, id)["problem"];
        assert_eq!(problem["reason"], reason, "for {condition}: {text}");
    }
    hub.wait_read(&mut worker, admitted..admitted + 1);
    hub.post("/refusals", json!([]));

    assert_eq!(hub.finish(worker).attaches(admitted + 1), [1; 8]);
}

/// Each case is a condition, a status, a description and the reason expected for them.
fn assert_explained(subject: &str, cases: &[(&str, u16, &str, &str)]) {
    let mut hub = Rhea::start(json!({"partitions": 1}));
    hub.append(0, &events(3, 100));
    let has_problem = |status: &Value| !status["problem"].is_null();
    let mut last_worker = None;
    for (condition, status, text, reason) in cases {
        drop(last_worker.take());
        let refusal =
            json!({"of": subject, "condition": condition, "status": status, "description": text});
        hub.post("/refusals", json!([refusal]));

        let worker = last_worker.insert(hub.start_worker());

        let status = worker.wait_status("a problem", has_problem);
        assert_eq!(status["problem"]["reason"], *reason, "for {refusal}");
    }
    hub.post("/refusals", json!([]));
    hub.finish(last_worker.unwrap());
}

#[test]
fn a_refused_token_is_explained() {
    let cases = [
        (NOT_FOUND, 404, MISSING, "HubNotFound"),
        (LIMIT, 403, QUOTA, "HubQuotaExceeded"),
        ("amqp:unauthorized-access", 401, "Bad.", "HubAccessDenied"),
    ];
    assert_explained("$cbs", &cases);
}

#[test]
fn a_refused_question_is_explained() {
    let cases = [
        (NOT_FOUND, 404, MISSING, "HubNotFound"),
        (NOT_FOUND, 404, MOVING, "HubUnreachable"),
        (LIMIT, 403, QUOTA, "HubQuotaExceeded"),
        ("com.microsoft:server-busy", 503, "Busy.", "HubUnreachable"),
    ];
    assert_explained("$management", &cases);
}

#[test]
fn a_refused_connection_is_explained() {
    let cases = [
        (NOT_FOUND, 0, MISSING, "HubNotFound"),
        (NOT_FOUND, 0, MOVING, "HubUnreachable"),
        (LIMIT, 0, QUOTA, "HubQuotaExceeded"),
    ];
    assert_explained("open", &cases);
}
