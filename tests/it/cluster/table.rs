//! A capture and its table, from the hub to rows that delta-rs reads.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::fixture::{Cluster, RELEASE, Scenario, condition, example};
use crate::support::container::Container;
use crate::support::sandbox::HUB;
use crate::support::table::TablePlace;
use crate::support::wait::wait_until;

const TABLE_PODS: &str = "--selector=eventhubcapture.dev/table=telemetry";
const PARTITIONS: u32 = 4;

#[track_caller]
fn wait(it: &Scenario, what: &str, wanted: impl FnMut(&Value) -> bool) -> Value {
    it.wait_status("eventhubtables/telemetry", what, wanted)
}

/// Sends readings to every partition at each look, until the table's status is as wanted.
#[track_caller]
fn send_until(it: &Scenario, what: &str, wanted: impl Fn(&Value) -> bool) -> Value {
    let readings = json!(vec![json!({"body": r#"{"temperature": 21.5}"#}); 5]);
    let mut resource = wait(it, what, |resource| {
        (0..PARTITIONS).for_each(|id| it.sandbox.append(id, readings.clone()));
        wanted(&resource["status"])
    });
    resource["status"].take()
}

#[test]
fn every_event_is_a_row_once_although_the_tables_worker_is_deleted_midway() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let it = Scenario::new(cluster, "table");
    let tables = Container::create(cluster.azurite());
    let mut table = example("table.yaml");
    table["spec"]["table"]["blobContainer"] = json!(tables.name);
    table["spec"]["commitIntervalInSeconds"] = json!(2);
    it.apply_text(&table.to_string());
    wait(&it, "the capture to be missed", |it| {
        condition(it, "Ready")["reason"] == "CaptureNotFound"
    });
    it.apply(&it.manifest().with("intervalInSeconds", 2));
    it.kubectl("wait ehc/telemetry eht/telemetry --for=condition=Ready --timeout=180s");

    send_until(&it, "the first rows", |it| it["rows"].as_i64() > Some(0));
    it.kubectl(&format!("delete pod {TABLE_PODS} --wait=false"));
    let deleted = Timestamp::now();
    let time = |value: &Value| value.as_str().map(|it| it.parse::<Timestamp>().unwrap());
    send_until(&it, "a commit by its successor", |it| {
        time(&it["lastCommit"]["time"]) > Some(deleted)
    });

    // The first status to claim the last event must be true.
    let ended = Timestamp::now();
    let resource = wait(&it, "the table to be complete", |it| {
        time(&it["status"]["completeThroughTime"]) > Some(ended)
    });
    let read = TablePlace::in_container(&tables, "telemetry").read();
    let last = (0..).zip(it.sandbox_figures(HUB, "lastSequenceNumber"));
    let sent = last.map(|(id, last)| (format!("{HUB}/{id}"), vec![(0, last)]));
    assert_eq!(read.runs(), BTreeMap::from_iter(sent));
    assert!(read.rows.iter().all(|row| row["temperature"] == 21.5));
    assert_eq!(resource["status"]["rows"], read.rows.len());
    assert_eq!(condition(&resource, "ArchiveGap")["status"], "False");

    let printed = it.kubectl("get eht -o wide");
    println!("{printed}");
    let words = Vec::from_iter(printed.split_whitespace());
    let rows = read.rows.len().to_string();
    assert_eq!(
        words[..9].join(" "),
        "NAME READY REASON ROWS VERSION LAG AGE FILES URL"
    );
    assert_eq!(words[9..13], ["telemetry", "True", "Loading", &rows]);
    assert!(words.len() == 18 && words[17].ends_with("/telemetry"));

    it.kubectl("delete eht telemetry");
    wait_until("its worker to go", || it.pods().len() == 1);
    let kept = TablePlace::in_container(&tables, "telemetry").read();
    assert_eq!(kept.rows, read.rows);
}

#[test]
fn an_operator_without_the_crd_of_tables_captures_and_serves_tables_once_it_is_there() {
    let Some((cluster, _turn)) = Cluster::exclusive() else {
        return;
    };
    let it = Scenario::new(cluster, "no-tables");
    let operator = format!("-n {RELEASE} --selector=app.kubernetes.io/component=operator");
    cluster.kubectl("delete crd eventhubtables.eventhubcapture.dev");
    cluster.kubectl(&format!("delete pod {operator}"));
    it.apply(&it.manifest());
    it.wait_capturing();
    cluster.kubectl(&format!("wait pod {operator} --for=condition=Ready"));

    cluster.install(json!({}));
    cluster.kubectl("wait crd/eventhubtables.eventhubcapture.dev --for=condition=Established");
    let mut table = example("table.yaml");
    table["spec"]["suspend"] = json!(true);
    it.apply_text(&table.to_string());
    wait(&it, "the table to be served", |it| {
        condition(it, "Ready")["reason"] == "Suspended"
    });
    let log = cluster.kubectl(&format!("logs {operator} --tail=-1"));
    let warnings = Vec::from_iter(log.lines().filter(|line| line.contains("WARN")));
    assert!(
        matches!(warnings[..], [only] if only.contains("its CRD is not installed")),
        "{log}"
    );
}
