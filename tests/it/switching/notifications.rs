//! `spec.notification`.

use std::collections::BTreeSet;

use axum::http::StatusCode;
use serde_json::{Value, json};

use crate::support::endpoint::{Endpoint, URL_SECRET};
use crate::support::rig::{Rig, now_ms};
use crate::support::wait::wait_until;
use crate::support::worker::{Worker, partition};

const KEY: &str = "endpoint-key-1f2e";

fn manifest_with_key(rig: &mut Rig, endpoint: &Endpoint) -> String {
    rig.set("notification.url", endpoint.url.clone());
    rig.set("notification.secretRef.name", "endpoint");
    let secret = json!({"kind": "Secret", "metadata": {"name": "endpoint"}, "stringData": {"key": format!("{KEY}\r\n")}});
    format!("{}---\n{secret}\n", rig.manifest.yaml())
}

fn each_file_is_announced(schema: &str, content_type: &str) {
    let (mut rig, endpoint) = (Rig::new(1), Endpoint::start(None));
    rig.set("intervalInSeconds", 60);
    rig.set("skipEmptyArchives", false);
    rig.set("notification.schema", schema);
    let start = now_ms() / 60_000 * 60_000 - 180_000;
    rig.backlog(10, 100, start + 250..start + 10_250);

    Worker::until_caught_up(manifest_with_key(&mut rig, &endpoint)).succeeds();

    let files = rig.assert_complete().files;
    let mut events: Vec<Value> = endpoint.events(schema, true).into_values().collect();
    events.sort_by_key(|event| event["data"]["fileUrl"].to_string());
    assert_eq!(events.len(), files.len());
    let url = |index: usize| {
        format!(
            "http://{}/devstoreaccount1/{}/{}",
            rig.container.azurite.address, rig.container.name, files[index].name
        )
    };
    let time = |offset| jiff::Timestamp::from_millisecond(start + offset).unwrap();
    assert_eq!(
        (&events[0]["type"], &events[0]["subject"]),
        (
            &json!("Microsoft.EventHub.CaptureFileCreated"),
            &json!("telemetry")
        )
    );
    let data = json!({"fileUrl": url(0), "fileType": "AzureBlockBlob", "partitionId": "0", "sizeInBytes": files[0].size,
        "eventCount": 10, "firstSequenceNumber": 0, "lastSequenceNumber": 9, "firstEnqueueTime": time(250), "lastEnqueueTime": time(9250)});
    assert_eq!(events[0]["data"], data);
    let empty = &events[1]["data"];
    assert_eq!(
        [
            &empty["fileUrl"],
            &empty["sizeInBytes"],
            &empty["eventCount"]
        ],
        [&json!(url(1)), &json!(508), &json!(0)]
    );
    let headers = &endpoint.inbox.lock().unwrap().posts[0].0;
    assert_eq!(headers["aeg-sas-key"], KEY);
    assert!(
        headers["content-type"]
            .to_str()
            .unwrap()
            .starts_with(content_type)
    );
}

#[test]
fn in_event_grids_schema() {
    each_file_is_announced("EventGrid", "application/json");
}

#[test]
fn as_cloud_events() {
    each_file_is_announced("CloudEvents", "application/cloudevents+json");
}

#[test]
fn a_dead_endpoint_holds_nothing_up_and_misses_nothing_across_a_crash() {
    let (mut rig, endpoint) = (Rig::new(1), Endpoint::start(Some(StatusCode::UNAUTHORIZED)));
    let start = now_ms() / 2000 * 2000 - 600_000;
    rig.backlog(50, 100, start..start + 100_000);
    let manifest = manifest_with_key(&mut rig, &endpoint);

    let mut worker = Worker::run(&manifest, &[], &[("RUST_LOG", "trace")]);
    let status = worker.wait_status("every notification to be waiting", |status| {
        partition(status, 0)["notificationsWaiting"] == 50
            && partition(status, 0)["notificationProblem"].is_object()
    });
    assert_eq!(partition(&status, 0)["capturing"], true);
    assert!(
        partition(&status, 0)["notificationProblem"]["message"]
            .as_str()
            .unwrap()
            .contains("401")
    );
    let shown = format!("{status}{}", worker.stderr());
    assert!(!shown.contains(KEY) && !shown.contains(URL_SECRET));
    let (state, checkpoint) = rig.checkpoint(0);
    let checkpoint: Value = serde_json::from_slice(&state.get(&checkpoint).unwrap()).unwrap();
    assert!(
        checkpoint["outbox"]["notices"].as_array().unwrap().len() <= 32,
        "the checkpoint grows"
    );
    drop(worker);

    endpoint.inbox.lock().unwrap().refusal = None;
    let mut worker = Worker::run(&manifest, &[], &[]);
    wait_until("50 notifications", || {
        endpoint
            .inbox
            .lock()
            .unwrap()
            .posts
            .iter()
            .filter(|post| post.2)
            .count()
            >= 50
    });
    worker.wait_status("none to be waiting", |status| {
        partition(status, 0)["notificationsWaiting"] == 0
    });

    let delivered = endpoint.events("EventGrid", true);
    assert_eq!(
        delivered,
        endpoint.events("EventGrid", false),
        "the refused ones had the same IDs"
    );
    let announced: BTreeSet<_> = delivered
        .values()
        .map(|event| event["data"]["firstSequenceNumber"].as_i64().unwrap())
        .collect();
    assert!(announced.into_iter().eq(0..50));
    assert_eq!(rig.assert_complete().files.len(), delivered.len());
}
