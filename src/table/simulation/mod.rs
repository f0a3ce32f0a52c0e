//! Runs the real table code against storage that misbehaves, other writers and a rival engine, and
//! audits the table. Everything follows from one seed.

mod archive;
mod audit;
mod history;
mod rest;
mod rival;
mod scenario;
mod store;
mod world;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Mutex;

use self::world::{Mutation, Run};
use crate::simulation::Seeds;

const SEEDS_IN_CI: Range<u64> = 0..40;

const TROUBLES: [&str; 21] = [
    "a crash",
    "a lost reply",
    "a late request",
    "a failed call",
    "a writer in the middle of another's round",
    "a conflict",
    "a compaction",
    "a checkpoint",
    "a deletion",
    "the rival compacts",
    "the rival vacuums",
    "the rival deletes rows",
    "the rival adds a column",
    "the rival trims the log",
    "a recreated hub",
    "a changed name format",
    "a gap",
    "a second copy",
    "a stray empty file",
    "a damaged file",
    "a file in the middle of a listing",
];

/// With the stack of a worker's thread, several times over, since writers run inside each other.
fn simulate(seed: u64, mutation: Option<Mutation>, is_verbose: bool) -> Run {
    let thread = std::thread::Builder::new().stack_size(64 << 20);
    let playing = thread.spawn(move || scenario::play(seed, mutation, is_verbose));
    (playing.unwrap().join()).unwrap_or_else(|_| panic!("seed {seed} panicked"))
}

#[test]
fn no_seed_puts_a_record_in_the_table_other_than_once() {
    let (seeds, met) = (Seeds::chosen_or(SEEDS_IN_CI), Mutex::new(BTreeSet::new()));
    let completed = seeds.play("simulate-table", |seed| {
        let run = simulate(seed, None, seeds.is_one());
        met.lock().unwrap().extend(run.troubles);
        (!run.violations.is_empty()).then(|| run.violations.join("; "))
    });
    if completed.end - completed.start >= SEEDS_IN_CI.end {
        assert_eq!(met.into_inner().unwrap(), TROUBLES.into());
    }
}

#[test]
fn a_seed_gives_the_same_calls_each_time() {
    assert_eq!(
        simulate(1, None, false).calls,
        simulate(1, None, false).calls
    );
}

fn assert_is_noticed(mutation: Mutation, violation: &str) {
    let notices = |seed| {
        let run = simulate(seed, Some(mutation), false);
        run.violations.iter().any(|it| it.contains(violation))
    };
    assert!(SEEDS_IN_CI.into_iter().any(notices));
}

#[test]
fn without_the_check_of_the_txns_a_record_is_there_twice() {
    assert_is_noticed(Mutation::NoTxnCheck, "twice");
}

#[test]
fn without_the_conditional_create_the_table_is_wrong() {
    assert_is_noticed(Mutation::NoCondition, "the table");
}
