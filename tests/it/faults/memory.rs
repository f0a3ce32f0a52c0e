//! A memory limit that the events would break is refused before anything is read.

use crate::support::rig::{Rig, now_ms};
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
    catch_up(&rig, 64).succeeds();
    let files = rig.container.names();

    rig.backlog(1, 1_000_000, now_ms()..now_ms() + 1);
    let error = catch_up(&rig, 64).fails();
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
