//! What the release's operator gave a worker, and what its workers served.

use std::collections::BTreeSet;
use std::mem::discriminant;

use axum::http::StatusCode;
use jiff::Timestamp;
use regex_lite::Regex;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::fixtures::{self, differences};
use super::stored::rig_with_the_same_hub;
use crate::support::endpoint::Endpoint;
use crate::support::rig::Rig;
use crate::support::worker::{Worker, partition};

#[test]
fn a_worker_runs_on_its_configuration() {
    let rig = Rig::new(1);
    let mut config = fixtures::json("worker/configs/sandbox.json");
    config["spec"]["destination"]["blobContainer"] = json!(rig.container.name);
    let created: Timestamp = "2026-01-02T03:00:00Z".parse().unwrap();
    *config.get_mut("creationTime").unwrap() = json!(created);
    let event = |offset_ms: i64| json!({"enqueuedTimeMs": created.as_millisecond() + offset_ms});
    rig.hub.append(0, json!([event(-1000), event(1000)]));
    let secrets = TempDir::new().unwrap();
    for (folder, value) in [
        ("source", &rig.hub.connection_string),
        ("destination", &rig.container.connection_string()),
    ] {
        let folder = secrets.path().join(folder);
        std::fs::create_dir(&folder).unwrap();
        std::fs::write(folder.join("connectionString"), value).unwrap();
    }

    let flags = ["--secrets", secrets.path().to_str().unwrap()];
    let mut worker = Worker::pod(&config.to_string(), &flags, &[]);

    rig.wait_archived(&mut worker);
    assert_eq!(rig.container.audit().runs(0), [(1, 1)]);
}

/// Each sample's name and labels, without its figure.
fn series(metrics: &str) -> BTreeSet<String> {
    let sample = Regex::new(r"(?m)^(\w+)(?:\{(.*)\})? ").unwrap();
    let mut series = BTreeSet::new();
    for found in sample.captures_iter(metrics) {
        let labels = found.get(2).map_or("", |it| it.as_str()).split(',');
        let labels = labels.filter(|it| !it.is_empty());
        series.extend(labels.map(|label| format!("{} {label}", &found[1])));
        series.insert(found[1].to_owned());
    }
    series
}

/// Dashboards read the metrics, and in an upgrade the release's operator reads the report.
#[test]
fn in_the_same_trouble_a_worker_serves_the_same_fields_and_series() {
    let mut rig = rig_with_the_same_hub();
    let until = ["--until", "2026-01-02T03:01:00Z"];
    Worker::run(rig.manifest.yaml(), &until, &[]).succeeds();
    rig.expire(0, 4);
    rig.traffic(20);
    let endpoint = Endpoint::start(Some(StatusCode::SERVICE_UNAVAILABLE));
    rig.set("notification.url", &*endpoint.url);

    let mut worker = rig.start();
    let report = worker.wait_status("a report of everything", |status| {
        ["ingress", "lastBlob", "notificationProblem", "window"]
            .iter()
            .all(|field| partition(status, 0)[field].is_object())
    });

    let released = fixtures::json("worker/reports/capturing.json");
    let same_type = |today: &Value, released: &Value| {
        released.is_null() || discriminant(today) == discriminant(released)
    };
    assert_eq!(differences(&report, &released, &same_type), [""; 0]);
    let today = series(&worker.get("/metrics").ok().text());
    let released = series(&fixtures::text("worker/metrics.txt"));
    assert!(released.contains(r#"eventhub_capture_worker_losses_total cause="Expired""#));
    let gone: Vec<_> = released.difference(&today).collect();
    assert!(gone.is_empty(), "{gone:#?}");
}

/// Unit tests hold the manual to what operator and workers really serve.
#[test]
fn the_manual_still_has_every_metric_with_its_labels() {
    let manual = concat!(
        include_str!("../../../docs/operations.md"),
        include_str!("../../../docs/throughput.md")
    );
    let documented = |text: &str| {
        let metric = Regex::new(r"eventhub_capture_\w+(\{[\w,]*\})?").unwrap();
        let as_samples = metric
            .find_iter(text)
            .map(|it| it.as_str().to_owned() + " \n");
        series(&as_samples.collect::<String>())
    };
    let released = documented(&fixtures::text("documented-metrics.txt"));
    assert!(released.contains("eventhub_capture_resource_condition reason"));
    let today = documented(manual);
    let gone: Vec<_> = released.difference(&today).collect();
    assert!(gone.is_empty(), "{gone:#?}");
}
