//! The log and the exit code tell what happened.

use crate::support::rig::Rig;
use crate::support::storage_proxy::{Fault, Step};
use crate::support::wait::wait_until;
use crate::support::worker::Worker;

#[test]
fn the_log_says_what_runs_where_it_begins_and_when_a_fault_clears() {
    let mut rig = Rig::new(1);
    rig.send(7);
    assert!(
        rig.catch_up()
            .contains("partition 0 is read from sequence number 0, which is its start")
    );
    let proxy = rig.proxy_storage();
    let mut worker = rig.start();
    worker.wait_ready();
    let log = worker.stderr();
    for words in [
        env!("CARGO_PKG_VERSION"),
        "event hub sandbox/telemetry",
        &rig.container.name,
        "sequence number 7, as its checkpoint says",
    ] {
        assert!(log.contains(words), "{words} is not in {log}");
    }

    proxy.inject(|request| {
        (request.step == Step::Commit).then_some(Fault::Refuse(503, "ServerBusy"))
    });
    rig.send(1);
    worker.wait_problem("StorageUnreachable");
    let before = proxy.faults();
    wait_until("the fault to last", || proxy.faults() >= before + 3);
    assert!(!worker.stderr().contains("has cleared"));
    proxy.heal();
    wait_until("the log to say so", || {
        worker.stderr().contains("StorageUnreachable has cleared")
    });
}

#[test]
fn a_run_that_is_stopped_before_it_has_caught_up_says_so() {
    let mut rig = Rig::new(1);
    let proxy = rig.proxy_storage();
    proxy.inject(|request| {
        (request.step == Step::Intend).then_some(Fault::Refuse(500, "InternalError"))
    });
    rig.send(10);
    let mut worker = Worker::until_caught_up(rig.manifest.yaml());
    wait_until("the file to be held up", || proxy.faults() >= 2);

    worker.signal("TERM");

    let error = worker.fails();
    assert!(
        error.contains("did not catch up") && error.contains("StorageUnreachable"),
        "{error}"
    );
    assert_eq!(rig.container.names(), [""; 0]);
}
