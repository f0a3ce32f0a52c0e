//! Runs the real capture code on a virtual clock, against a hub and a store that misbehave, and
//! audits the archive. Everything follows from one seed.

mod audit;
mod avro;
mod hub;
mod landing;
mod process;
mod rest;
mod scenario;
mod store;
mod world;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::time::Duration;

use tokio::time::sleep;

use self::hub::Sent;
use self::process::Process;
use self::world::{Mutation, Run, Shared, World};
use super::{Settings, Start};
use crate::simulation::Seeds;

const SEEDS_IN_CI: Range<u64> = 0..2000;

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .start_paused(true)
        .build()
        .unwrap()
}

fn simulate(seed: u64, mutation: Option<Mutation>, verbose: bool) -> Run {
    runtime().block_on(async {
        let world = Shared::new(World::new(seed, mutation, verbose));
        scenario::play(&world).await;
        let mut world = world.lock();
        audit::archive(&mut world);
        std::mem::take(&mut world.run)
    })
}

#[test]
fn no_seed_breaks_a_guarantee() {
    let seeds = Seeds::chosen_or(SEEDS_IN_CI);
    let totals = Mutex::new(BTreeMap::<&str, u64>::new());
    let completed = seeds.play("simulate", |seed| {
        let run = simulate(seed, None, seeds.is_one());
        let mut totals = totals.lock().unwrap();
        for (what, count) in run.counts {
            *totals.entry(what).or_default() += count;
        }
        run.violation
    });
    let totals = totals.into_inner().unwrap();
    println!("{totals:#?}");
    if completed == SEEDS_IN_CI {
        for situation in world::SITUATIONS {
            assert!(
                totals.get(situation) >= Some(&10),
                "the seeds hardly ever meet this: {situation}"
            );
        }
    }
}

#[test]
fn a_seed_replays_exactly() {
    let traces = |seeds: Range<u64>| {
        seeds
            .map(|seed| simulate(seed, None, false).trace)
            .collect::<Vec<_>>()
    };
    let first = traces(0..30);
    assert_eq!(first, traces(0..30));
    assert_ne!(first[0], first[1]);
}

fn assert_is_caught(mutation: Mutation) {
    let caught = SEEDS_IN_CI
        .into_iter()
        .find_map(|seed| Some((seed, simulate(seed, Some(mutation), false).violation?)));
    println!("without the {mutation:?}: {caught:?}");
    assert!(caught.is_some(), "no seed needs the {mutation:?}");
}

#[test]
fn it_fails_without_the_intent() {
    assert_is_caught(Mutation::Intent);
}

#[test]
fn it_fails_without_the_nonce() {
    assert_is_caught(Mutation::Nonce);
}

#[test]
fn it_fails_without_the_condition() {
    assert_is_caught(Mutation::Condition);
}

#[test]
fn it_fails_without_the_swap() {
    assert_is_caught(Mutation::Swap);
}

#[test]
fn it_fails_without_storages_date() {
    assert_is_caught(Mutation::Date);
}

#[test]
fn it_fails_without_the_listing() {
    assert_is_caught(Mutation::Listing);
}

#[test]
fn it_fails_without_the_name_formats() {
    assert_is_caught(Mutation::NameFormats);
}

#[test]
fn it_fails_without_the_run_of_empty_files() {
    assert_is_caught(Mutation::EmptyRun);
}

#[test]
fn it_fails_without_knowing_its_own_empty_files() {
    assert_is_caught(Mutation::OwnEmptyFile);
}

#[test]
fn it_fails_without_version_2() {
    assert_is_caught(Mutation::Version);
}

#[test]
fn rivals_settle_who_owns_a_quiet_partition_with_or_without_the_right_to_delete() {
    for may_delete in [true, false] {
        assert_eq!(runtime().block_on(rest::rivalry(None, may_delete)), Ok(()));
    }
}

#[test]
fn they_fail_without_the_knock_the_presence_or_its_list_of_claims() {
    for (mutation, failure) in [
        (Mutation::Knock, "never noticed"),
        (Mutation::Presence, "a live owner was dispossessed"),
        (Mutation::ShownClaims, "dropped never lapsed"),
    ] {
        let ended = runtime().block_on(rest::rivalry(Some(mutation), true));
        assert!(
            ended.as_ref().is_err_and(|it| it.contains(failure)),
            "{ended:?}"
        );
    }
}

#[test]
fn a_late_event_after_a_crash_is_named_after_the_unrecorded_empty_files_whatever_the_interval() {
    for interval in [300, 60, 7, 900, 3600] {
        let ended = runtime().block_on(rest::crash_after_empty_files(interval));
        assert_eq!(ended, Ok(()), "{interval}");
    }
}

#[test]
fn a_partition_that_storage_refuses_leaves_its_memory_to_others_and_reads_nothing_in_vain() {
    for side in [store::Side::Archive, store::Side::Checkpoints] {
        assert_eq!(runtime().block_on(rest::outage(side)), Ok(()), "{side:?}");
    }
}

#[test]
fn a_row_of_empty_files_with_a_hole_is_passed_at_once() {
    let ended = runtime().block_on(rest::crash_after_removal_of_empty_files());
    assert_eq!(ended, Ok(()));
}

#[test]
fn an_own_empty_file_that_is_immutable_is_no_name_conflict() {
    assert_eq!(runtime().block_on(rest::immutable_stray()), Ok(()));
}

#[test]
fn a_hub_that_is_recreated_at_any_moment_of_a_recovery_stalls_nothing() {
    for delay in (0..60).map(Duration::from_millis) {
        let ended = runtime().block_on(rest::recreation_during_recovery(delay));
        assert_eq!(ended, Ok(()), "{delay:?}");
    }
}

#[test]
fn a_shorter_interval_puts_no_empty_file_before_the_first_event() {
    let ended = runtime().block_on(rest::shorter_interval_before_the_first_file());
    assert_eq!(ended, Ok(()));
}

#[test]
fn three_hours_stay_within_the_budget_of_calls() {
    // skipEmptyArchives, a notification, events; files, and checkpoint writes.
    for (case, files, most_swaps) in [
        ((true, false, false), 0, 3),
        ((false, false, false), 36, 3),
        ((false, true, false), 36, 2 * 36),
        ((false, false, true), 36, 2 * 36),
        ((true, true, true), 36, 2 * 36),
    ] {
        let cost = runtime().block_on(rest::cost(case.0, case.1, case.2));
        let most_probes = if case.2 { 180 * 6 } else { 180 * 2 } + 36;
        assert!(
            (cost.files, cost.reads) == (files, 0)
                && (2..=most_swaps).contains(&cost.checkpoint_writes)
                && (500..=180 * 3).contains(&cost.presence_writes)
                && cost.probes <= most_probes,
            "{case:?}: {cost:?}"
        );
    }
}

#[test]
fn an_upload_that_panics_is_reported_and_loses_nothing() {
    runtime().block_on(async {
        let world = Shared::new(World::new(0, None, false));
        let settings = {
            let mut world = world.lock();
            (world.calm, world.panics_in_upload) = (true, true);
            (world.profile.start, world.profile.block_bytes) = (Start::FirstEvent, 60);
            let time = world.now();
            for _ in 0..10 {
                world.hub.append(Sent {
                    time,
                    is_late: false,
                    size: 50,
                });
            }
            scenario::roll_settings(&mut world, 0)
        };
        Process::new(&world, jiff::SignedDuration::ZERO).start(settings);
        sleep(Duration::from_secs(120)).await;
        let mut world = world.lock();
        assert!(matches!(&world.bugs[..], [fault] if fault.message.contains("panicked")));
        world.bugs.clear();
        audit::archive(&mut world);
        assert_eq!(world.run.violation, None);
    });
}

#[test]
fn the_simulated_store_conforms() {
    runtime().block_on(async {
        let world = Shared::new(World::new(0, None, false));
        world.lock().calm = true;
        crate::storage::conformance::check(&Process::new(&world, jiff::SignedDuration::ZERO)).await;
    });
}

#[test]
fn a_silent_link_is_replaced_within_a_minute_however_long_the_window() {
    runtime().block_on(async {
        let world = Shared::new(World::new(0, None, false));
        let settings = {
            let mut world = world.lock();
            (world.calm, world.profile.start) = (true, Start::FirstEvent);
            Settings {
                interval_seconds: 3600,
                ..scenario::roll_settings(&mut world, 0)
            }
        };
        let process = Process::new(&world, jiff::SignedDuration::ZERO);
        process.start(settings);
        sleep(Duration::from_secs(1)).await;
        for round in 1..=3 {
            {
                let mut world = world.lock();
                let time = world.now();
                world.hub.silences_a_link = true;
                world.hub.append(Sent {
                    time,
                    is_late: false,
                    size: 1,
                });
            }
            sleep(Duration::from_secs(5)).await;
            assert_eq!(process.progress.read().read_sequence, Some(round - 1));
            sleep(Duration::from_secs(55)).await;
            assert_eq!(process.progress.read().read_sequence, Some(round));
        }
    });
}
