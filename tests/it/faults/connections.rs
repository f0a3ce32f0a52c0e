//! A hub's limits on connections, and a machine's on descriptors.

use std::process::Command;

use serde_json::json;
use tempfile::{NamedTempFile, TempDir};

use crate::support::BINARY;
use crate::support::process::Process;
use crate::support::python;
use crate::support::rig::{Rig, now_ms};
use crate::support::sandbox::HUB;
use crate::support::wait::wait_until;

fn rig(flags: &str) -> Rig {
    Rig::with_sandbox(&Vec::from_iter(flags.split(' ')))
}

/// To a folder, since Azurite would take minutes over this many partitions.
#[test]
fn many_partitions_take_one_link_each_and_eight_connections_within_1024_descriptors() {
    let rig = rig("--partitions 512");
    rig.backlog(3, 100, 1000..1000);
    let (manifest, folder) = (NamedTempFile::new().unwrap(), TempDir::new().unwrap());
    std::fs::write(&manifest, rig.manifest.yaml()).unwrap();
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"ulimit -n 1024 && exec "$0" "$@""#, BINARY]);
    limited.args(["run", "--listen", "127.0.0.1:0", "-f"]);
    limited
        .arg(manifest.path())
        .arg("--directory")
        .arg(folder.path());

    let mut worker = Process::spawn("run", limited.env_clear());
    let archived = || {
        let files = walkdir::WalkDir::new(&folder).into_iter().flatten();
        files
            .filter(|file| file.path().extension().is_some_and(|end| end == "avro"))
            .count()
    };
    wait_until("a file for each partition", || {
        worker.assert_running();
        archived() == 512
    });

    let stats = rig.hub.stats();
    assert_eq!(
        (&stats["linksOpened"], &stats["peakConnections"]),
        (&json!(512 + 1), &json!(8))
    );
    assert_eq!(stats["runtimeCallsRefused"], 0);
    let partitions = stats["hubs"][HUB]["partitions"].as_array().unwrap();
    let delivered = partitions
        .iter()
        .map(|it| it["delivered"].as_u64().unwrap());
    assert_eq!(
        delivered.sum::<u64>(),
        512 * 3 + 1,
        "one more for the check at the start"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_soft_limit_on_descriptors_is_raised() {
    let mut limited = Command::new("sh");
    limited.args([
        "-c",
        r#"ulimit -n 999 && ulimit -Sn 64 && exec "$0" "$@""#,
        BINARY,
    ]);
    let process = Process::spawn(
        "sandbox",
        limited.args(["sandbox", "--listen", "127.0.0.1:0"]),
    );
    wait_until("it to run", || {
        process.stdout().contains("connection string")
    });

    let limits = std::fs::read_to_string(format!("/proc/{}/limits", process.id())).unwrap();
    let files = limits
        .lines()
        .find(|line| line.contains("open files"))
        .unwrap();
    assert_eq!(files.matches("999").count(), 2, "{files}");
}

#[test]
fn links_share_what_connections_the_namespace_has_left() {
    let rig = rig("--partitions 20 --max-connections 2");
    rig.send(2);
    let mut worker = rig.start();
    rig.wait_archived(&mut worker);

    assert!(rig.hub.stats()["connectionsRefused"].as_u64() > Some(0));
    assert!(!worker.stderr().contains("HubQuotaExceeded"));
    rig.assert_complete();
}

#[test]
fn a_namespace_with_no_connection_left_is_named_as_that_and_waited_for() {
    let rig = rig("--partitions 1 --max-connections 2");
    rig.send(1);
    let mut other = python::spawn("consume.py", &[&rig.hub.connection_string, "$Default"]);
    wait_until("the other to read", || {
        other.stdout().contains("received 0")
    });
    let mut worker = rig.start();

    let message = worker.wait_problem("HubQuotaExceeded");
    assert!(message.contains("ConnectionsQuotaExceeded"), "{message}");

    other.signal("KILL");
    rig.wait_archived(&mut worker);
    worker.wait_ready();
}

#[test]
fn a_hub_that_closes_idle_and_unused_connections_troubles_nobody() {
    let rig = rig("--partitions 2 --idle-timeout-seconds 4 --unused-connection-seconds 1");
    rig.send(1);
    let mut worker = rig.start();
    worker.wait_complete_through(now_ms() + 6000);
    rig.send(1);
    rig.wait_archived(&mut worker);
    worker.stop();

    let stats = rig.hub.stats();
    assert!(stats["connectionsClosedUnused"].as_u64() > Some(0));
    assert_eq!(
        (&stats["connectionsTimedOut"], &stats["linksOpened"]),
        (&json!(0), &json!(2 + 1))
    );
    assert!(!worker.stderr().contains("HubUnreachable"));
    rig.assert_complete();
}

#[test]
fn a_stopping_worker_says_goodbye_on_every_connection() {
    let rig = Rig::new(2);
    let mut worker = rig.start();
    worker.wait_ready();
    worker.stop();

    wait_until("the goodbyes", || rig.hub.stats()["connections"] == 0);
    assert_eq!(
        rig.hub.stats()["connectionsClosedByClient"],
        3,
        "management, the check's link and capture's"
    );
}
