//! A memory limit that the events would break is refused before anything is read.

use crate::support::rig::{Rig, now_ms};
use crate::support::wait::wait_until;
use crate::support::worker::Worker;

fn catch_up(rig: &Rig, mebibytes: u64) -> Worker {
    let limit = (mebibytes << 20).to_string();
    Worker::run(
        rig.manifest.yaml(),
        &["--until-caught-up", "--memory-limit", &limit],
        &[],
    )
}

#[test]
fn a_limit_is_refused_for_large_events_only_and_the_least_that_would_do_is_named() {
    let rig = Rig::new(32);
    rig.send(2);
    catch_up(&rig, 96).succeeds();
    let files = rig.container.names();

    rig.backlog(1, 1_000_000, now_ms()..now_ms() + 1);
    let error = catch_up(&rig, 96).fails();
    assert!(error.starts_with("error: MemoryLimitTooLow: "), "{error}");
    assert_eq!(rig.container.names(), files);

    let least = error
        .split_once("at least ")
        .unwrap()
        .1
        .split_once(' ')
        .unwrap()
        .0;
    let least: u64 = least.parse().unwrap();
    assert!(
        catch_up(&rig, least - 1)
            .fails()
            .contains("MemoryLimitTooLow")
    );
    catch_up(&rig, least).succeeds();
}

#[test]
fn a_standing_capture_is_refused_at_its_first_start_and_only_warned_later() {
    let rig = Rig::new(1);
    let start = || Worker::run(rig.manifest.yaml(), &["--memory-limit", "33554432"], &[]);
    rig.send(2);
    let mut first = start();
    first.wait_problem("MemoryLimitTooLow");
    first.stop();
    assert_eq!(rig.container.names(), [""; 0]);
    rig.catch_up();

    let mut resumed = start();
    resumed.wait_ready();
    wait_until("the warning", || {
        resumed.stderr().contains("MemoryLimitTooLow")
    });
}
