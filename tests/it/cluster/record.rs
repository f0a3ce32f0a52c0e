//! Status is a true record of the archive: where it begins, its last commit, and its losses.

use jiff::fmt::rfc2822::DateTimePrinter;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::fixture::{Cluster, Scenario, condition};
use crate::support::sandbox::HUB;
use crate::support::storage_proxy::Fault;
use crate::support::wait::wait_until;

/// To a worker, this is as if its own clock were five minutes fast.
fn dated_five_minutes_ago(reply: &str) -> String {
    let time = Timestamp::now() - SignedDuration::from_mins(5);
    let date = DateTimePrinter::new().timestamp_to_rfc9110_string(&time);
    let header = format!("date: {}\r\n", date.unwrap());
    let lines = reply.split_inclusive("\r\n").map(|line| {
        if line.to_lowercase().starts_with("date:") {
            &header
        } else {
            line
        }
    });
    lines.collect()
}

#[test]
fn status_has_the_skipped_events_the_last_commit_both_losses_and_the_clock() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let it = Scenario::new(cluster, "record");
    let earlier = (Timestamp::now() - SignedDuration::from_mins(1)).as_millisecond();
    it.sandbox
        .append(0, json!(vec![json!({"enqueuedTimeMs": earlier}); 3]));
    let (storage, manifest) = it.proxy_storage();
    it.apply(&manifest.with("intervalInSeconds", 3600));
    let resource = it.wait_capturing();
    let start = &resource["status"]["start"];
    assert_eq!(start["time"], resource["metadata"]["creationTimestamp"]);
    assert_eq!(start["skippedEvents"], 3);
    it.wait_event("EarlierEventsSkipped");

    let append = |partition| {
        it.sandbox
            .append(partition, json!(vec![json!({"body": "event"}); 5]))
    };
    append(1);
    it.wait("the events to be read", |it| {
        let partition = &it["status"]["partitions"][1];
        partition["window"]["events"] == 5 || partition["archivedSequence"] == 4
    });
    it.patch(json!({"suspend": true}));
    let suspended = it.wait("suspension", |it| {
        condition(it, "Ready")["reason"] == "Suspended"
    });
    assert_eq!(
        json!(it.container.names()),
        json!([suspended["status"]["lastBlob"]["name"]])
    );
    assert!(suspended["status"]["completeThroughTime"].is_string());

    for (partition, through) in [(1, 7), (2, 3)] {
        append(partition);
        let path = format!("/hubs/{HUB}/partitions/{partition}/expire");
        it.sandbox
            .post(&path, json!({"throughSequenceNumber": through}));
    }
    storage.inject(|_| Some(Fault::Rewrite(dated_five_minutes_ago)));
    it.patch(json!({"suspend": false}));
    let lost = it.wait("both losses", |it| it["status"]["losses"][1].is_object());
    let message = condition(&lost, "DataLoss")["message"].to_string();
    for range in [
        "Partition 1 lost sequence numbers 5 to 7",
        "Partition 2 lost sequence numbers 0 to 3",
    ] {
        assert!(message.contains(range), "{message}");
        wait_until(range, || {
            it.events()
                .iter()
                .any(|it| it["note"].to_string().contains(range))
        });
    }

    assert_eq!(it.wait_event("ClockSkewed")["type"], "Warning");
    let resource = it.wait_capturing();
    assert_eq!(condition(&resource, "ClockSkewed")["status"], "True");
    assert_eq!(condition(&resource, "Ready")["status"], "True");
    let table = it.kubectl("get ehc");
    let (head, row) = table.split_once('\n').unwrap();
    assert!(
        row[head.find("LOSS").unwrap()..].starts_with("True"),
        "{table}"
    );
}
