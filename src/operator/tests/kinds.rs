//! Captures and tables, served side by side.

use std::sync::Arc;

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::api_server::{ApiServer, Records, wait_for};
use crate::operator::context::Context;
use crate::operator::kinds::{self, Gauges};
use crate::operator::metrics::Metrics;

const CAPTURE_WORKER: &str = "/apis/apps/v1/namespaces/team/deployments/a-worker-0";
const TABLE_WORKER: &str = "/apis/apps/v1/namespaces/team/deployments/a-table-0";
const TABLE_STATUS: &str =
    "/apis/eventhubcapture.dev/v1alpha1/namespaces/team/eventhubtables/a/status";

fn resource(spec: Value) -> Value {
    let metadata = json!({"namespace": "team", "name": "a", "uid": "1", "generation": 1, "resourceVersion": "1"});
    json!({"metadata": metadata, "spec": spec})
}

fn capture(service_account: &str) -> Value {
    resource(json!({
        "source": {"namespace": "ns", "eventHub": "hub", "consumerGroup": "capture"},
        "destination": {"storageAccount": "account", "blobContainer": "archive"},
        "serviceAccountName": service_account,
    }))
}

fn both() -> Records {
    let table = resource(json!({
        "archive": {"captureRef": {"name": "a"}},
        "table": {"blobContainer": "tables", "path": "a"},
    }));
    Records {
        objects: vec![
            ("eventhubcaptures", capture("first")),
            ("eventhubtables", table),
        ],
        ..Default::default()
    }
}

async fn serve(records: Records, test: impl AsyncFnOnce(&ApiServer, &Context)) {
    let server = ApiServer::start(records).await;
    let context = Context::new(
        server.client.clone(),
        Default::default(),
        Metrics::new(),
        "test",
    );
    let (context, gauges) = (Arc::new(context.unwrap()), Gauges::default());
    tokio::select! {
        () = kinds::serve(&context, Some("team"), &gauges) => panic!("the operator ended"),
        () = test(&server, &context) => {}
    }
}

#[tokio::test]
async fn without_the_crd_or_the_role_for_tables_capture_goes_on_and_tables_follow_when_they_come() {
    let without = async |code| {
        let refused = Some(("eventhubtables", code));
        serve(Records { refused, ..both() }, async |server, context| {
            server.next_write(CAPTURE_WORKER).await;
            let refusals = || server.records.lock().unwrap().refusals;
            wait_for("a second refusal", || (refusals() > 1).then_some(())).await;
            assert_eq!(context.metrics.watch_errors.get(), 0);
            server.records.lock().unwrap().refused = None;
            server.next_write(TABLE_WORKER).await;
        })
        .await;
    };
    tokio::join!(
        without(StatusCode::NOT_FOUND),
        without(StatusCode::FORBIDDEN)
    );
}

#[tokio::test]
async fn a_table_waits_for_the_listing_of_captures_and_follows_an_edit_of_its_own() {
    let withheld = Some("eventhubcaptures");
    serve(Records { withheld, ..both() }, async |server, context| {
        let has_passed = || {
            let metrics = context.metrics.encode().unwrap();
            (!metrics.contains("reconcile_duration_seconds_count 0")).then_some(())
        };
        wait_for("a pass over the table", has_passed).await;
        server.records.lock().unwrap().withheld = None;
        let status = server.next_write(TABLE_STATUS).await;
        assert_eq!(status["status"]["conditions"][0]["reason"], "Starting");

        server
            .send("eventhubcaptures", "MODIFIED", capture("second"))
            .await;
        let account = |it: Value| it["spec"]["template"]["spec"]["serviceAccountName"].clone();
        assert_eq!(account(server.next_write(TABLE_WORKER).await), "first");
        let is_updated =
            async { while account(server.next_write(TABLE_WORKER).await) != "second" {} };
        let patience = std::time::Duration::from_secs(60);
        tokio::time::timeout(patience, is_updated).await.unwrap();
    })
    .await;
}
