//! The supervisor, serving a kind other than `EventHubCapture`.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use super::api_server::{ApiServer, Records, wait_for};
use super::echo::{Echo, EchoReconciler};
use crate::operator::context::Context;
use crate::operator::kind::Kind;
use crate::operator::labels::{CAPTURE, MANAGED_BY, MANAGER};
use crate::operator::metrics::Metrics;
use crate::operator::supervisor;

/// Runs `test` while the supervisor serves the namespace `team`.
async fn supervise(records: Records, test: impl AsyncFnOnce(&ApiServer, &Context)) {
    let server = ApiServer::start(records).await;
    let context = Context::new(
        server.client.clone(),
        Default::default(),
        Metrics::new(),
        "test",
    );
    let context = Arc::new(context.unwrap());
    tokio::select! {
        () = supervisor::run(&context, Some("team"), Default::default(), |_| EchoReconciler::default()) => panic!("the supervisor ended"),
        () = test(&server, &context) => {}
    }
}

fn holding(objects: impl Into<Vec<(&'static str, Value)>>) -> Records {
    Records {
        objects: objects.into(),
        ..Default::default()
    }
}

fn echo(name: &str, uid: &str, text: impl Into<Value>) -> Value {
    let metadata = json!({"namespace": "team", "name": name, "uid": uid, "resourceVersion": "1"});
    json!({"metadata": metadata, "spec": {"text": text.into()}})
}

fn child(name: &str, owner_label: &str, owner: &str) -> Value {
    let labels = json!({MANAGED_BY: MANAGER, owner_label: owner});
    json!({"metadata": {"namespace": "team", "name": name, "labels": labels, "resourceVersion": "1"}})
}

async fn next_status(server: &ApiServer, name: &str) -> Value {
    let path = format!("/apis/example.com/v1/namespaces/team/echoes/{name}/status");
    server.next_write(&path).await
}

#[tokio::test]
async fn a_resource_gets_its_child_its_status_and_its_event_and_follows_an_edit() {
    let records = holding([("echoes", echo("a", "1", "hello"))]);
    supervise(records, async |server, _| {
        let config_map = "/api/v1/namespaces/team/configmaps/a-echo";
        assert_eq!(server.next_write(config_map).await["data"]["text"], "hello");
        let expected = json!({
            "apiVersion": "example.com/v1",
            "kind": "Echo",
            "metadata": {"name": "a", "uid": "1"},
            "status": {"text": "hello", "pods": 0},
        });
        assert_eq!(next_status(server, "a").await, expected);
        let event = server
            .next_write("/apis/events.k8s.io/v1/namespaces/team/events")
            .await;
        assert_eq!(
            [&event["reason"], &event["regarding"]["kind"]],
            ["Echoed", "Echo"]
        );

        server
            .send("echoes", "MODIFIED", echo("a", "1", "again"))
            .await;
        assert_eq!(next_status(server, "a").await["status"]["text"], "again");
    })
    .await;
}

#[tokio::test]
async fn a_malformed_invalid_or_duplicate_resource_is_told_so_and_holds_up_no_other() {
    let cases = [
        ("a", json!(7), "spec.text: invalid type"),
        ("b", json!(""), "nothing to echo"),
        ("c", json!("hello"), "hello"),
        ("d", json!("hello"), "duplicate of c"),
    ];
    let echoes = cases
        .clone()
        .map(|(name, text, _)| ("echoes", echo(name, name, text)));
    supervise(holding(echoes), async |server, _| {
        for (name, _, expected) in cases {
            let written = next_status(server, name).await;
            let text = written["status"]["text"].as_str().unwrap();
            assert!(text.starts_with(expected), "{name}: {text}");
        }
    })
    .await;
}

#[tokio::test]
async fn the_children_of_a_capture_with_the_same_name_are_neither_counted_nor_overwritten() {
    let records = holding([
        ("echoes", echo("a", "1", "hello")),
        ("pods", child("ours", Echo::OWNER_LABEL, "a")),
        ("pods", child("a-worker-0", CAPTURE, "a")),
        ("pods", child("a-worker-1", CAPTURE, "a")),
        ("configmaps", child("a-echo", CAPTURE, "a")),
    ]);
    supervise(records, async |server, _| {
        let written = next_status(server, "a").await;
        assert_eq!(written["status"], json!({"text": "NameTaken", "pods": 1}));
    })
    .await;
}

#[tokio::test]
async fn no_resource_is_served_until_its_children_have_been_listed() {
    let mut records = holding([
        ("echoes", echo("a", "1", "hello")),
        ("pods", child("ours", Echo::OWNER_LABEL, "a")),
    ]);
    records.withheld = Some("pods");
    supervise(records, async |server, context| {
        // A watch begins once the listing before it has been taken in.
        server.watch_of("echoes").await;
        assert_eq!(context.resource_count.load(Ordering::Relaxed), 0);
        server.records.lock().unwrap().withheld = None;
        assert_eq!(next_status(server, "a").await["status"]["pods"], 1);
    })
    .await;
}

#[tokio::test]
async fn a_recreated_resource_gets_a_new_task_and_a_deleted_one_leaves_none() {
    let records = holding([("echoes", echo("a", "1", "hello"))]);
    supervise(records, async |server, context| {
        next_status(server, "a").await;
        let recreated = echo("a", "2", "hello");
        server.send("echoes", "MODIFIED", recreated.clone()).await;
        assert_eq!(next_status(server, "a").await["metadata"]["uid"], "2");

        let count = || context.resource_count.load(Ordering::Relaxed);
        assert_eq!(count(), 1);
        server.send("echoes", "DELETED", recreated).await;
        wait_for("the task to end", || (count() == 0).then_some(())).await;
    })
    .await;
}
