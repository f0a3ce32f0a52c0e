//! An Event Grid topic that has no key takes the workload identity.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::HeaderMap;
use serde_json::json;

use super::mock::{Cloud, entra};
use crate::support::manifest::Manifest;
use crate::support::sandbox::Sandbox;

const AUDIENCE: &str = "https://eventgrid.azure.net";

/// The `Authorization` of each request, for a topic that is, or is not, under the cloud's suffix.
fn authorizations(is_event_grid: bool, query: &str) -> (Cloud, Vec<Option<String>>) {
    let mut cloud = Cloud::start();
    let seen = Arc::new(Mutex::new(Vec::new()));
    let noted = seen.clone();
    let routes = Router::new().fallback(async move |headers: HeaderMap| {
        let header = headers.get("authorization");
        noted
            .lock()
            .unwrap()
            .push(header.map(|it| it.to_str().unwrap().to_owned()));
    });
    let topic = cloud.runtime.block_on(cloud.certificates.serve(routes));
    let suffix = if is_event_grid {
        topic
    } else {
        cloud.servers[2]
    };
    cloud.set("AZURE_EVENTGRID_SUFFIX", suffix);
    let hub = Sandbox::start(&["--partitions", "1"]);
    hub.post(
        "/hubs/telemetry/backlog",
        json!({"count": 1, "bodyBytes": 100}),
    );
    let manifest = Manifest::new(&hub.connection_string, "", "archive").with(
        "notification.url",
        format!("https://{topic}/api/events{query}"),
    );

    let mut worker = cloud.run_to_folder(&manifest, &["--until-caught-up"]);

    assert!(!worker.succeeds().stderr().contains(entra::TOKEN_HEADER));
    let seen = seen.lock().unwrap().clone();
    (cloud, seen)
}

#[test]
fn a_topic_gets_a_token_for_event_grid() {
    let (cloud, seen) = authorizations(true, "");
    let bearer = format!("Bearer {}", entra::TOKEN_HEADER);
    assert!(seen.last().unwrap().as_ref().unwrap().starts_with(&bearer));
    assert_eq!(cloud.entra().issued_for(AUDIENCE), 1);
}

#[test]
fn no_other_host_gets_one_nor_a_topic_that_has_its_key() {
    for (is_event_grid, query) in [(false, ""), (true, "?aeg-sas-key=k")] {
        let (cloud, seen) = authorizations(is_event_grid, query);
        assert!(!seen.is_empty() && seen.iter().all(Option::is_none));
        assert_eq!(cloud.entra().issued_for(AUDIENCE), 0);
    }
}
