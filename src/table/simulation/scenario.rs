//! What happens for one seed.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use rand::RngExt;
use tokio_util::sync::CancellationToken;

use super::archive::{FORMATS, NAMESPACE};
use super::store::Store;
use super::world::{Mutation, Run, Shared, TABLE};
use super::{audit, rival};
use crate::fault::Reason;
use crate::table::{
    Blocking, BodyFormat, Context, Extent, Growth, Settings, SharedProgress, Source, TableFolder,
    Writer,
};

const STEPS: usize = 30;

pub struct Process {
    pub cx: Arc<Context>,
    store: Store,
    writer: Writer,
}

thread_local! {
    /// Those that are not in the middle of a round.
    static IDLE: RefCell<Vec<Process>> = const { RefCell::new(Vec::new()) };
}

pub fn context(store: Store, shard: u32, shards: u32) -> Arc<Context> {
    let shared = store.world.clone();
    let mut world = store.world.lock();
    let (is_ours, has_patterns) = (world.archive.is_ours, world.dice.random());
    Arc::new(Context {
        settings: Settings {
            format: BodyFormat::Json,
            records_field: None,
            columns: Vec::new(),
            growth: Growth {
                adds_columns: true,
                most_columns: 200,
            },
            start: None,
            shard,
            shards,
            memory_limit: 512 << 20,
            events_per_commit: [4, u64::MAX][world.dice.random_range(0..2)],
            commits_unchecked: world.mutation == Some(Mutation::NoTxnCheck),
        },
        source: Source {
            reader: Arc::new(store.clone()),
            namespace: NAMESPACE.into(),
            named_hubs: ["a", "b"][..if has_patterns { 1 } else { 2 }]
                .iter()
                .map(|it| it.to_string())
                .collect(),
            matcher: has_patterns.then(|| Arc::new(|_: &str| true) as _),
            name_formats: FORMATS[..if is_ours { 1 } else { 2 }]
                .iter()
                .map(|it| it.to_string())
                .collect(),
            compacted: false,
            checkpoints: is_ours.then(|| Arc::new(store.clone()) as _),
        },
        folder: TableFolder {
            store: Arc::new(store.clone()),
            path: TABLE.into(),
        },
        blocking: Blocking(None),
        clock: Box::new(move || shared.lock().now),
        progress: SharedProgress::default(),
        stop: CancellationToken::new(),
    })
}

impl Process {
    pub fn start(store: Store, shard: u32, shards: u32) -> Self {
        let cx = context(store.clone(), shard, shards);
        let writer = Writer::new(cx.clone()).unwrap();
        Self { cx, store, writer }
    }

    fn restless(shared: &Shared, shard: u32, shards: u32) -> Self {
        let meanwhile = Some(meanwhile as _);
        Self::start(
            Store {
                meanwhile,
                ..Store::reliable(shared)
            },
            shard,
            shards,
        )
    }

    pub fn round(&mut self, is_last: bool) {
        let (shared, settings) = (&self.store.world, &self.cx.settings);
        shared.lock().say(format_args!(
            "shard {} of {} begins a round",
            settings.shard, settings.shards
        ));
        let (there, claimed) = (
            shared.lock().archive.expected.clone(),
            self.cx.progress.lock().caught_up,
        );
        let trims = shared.lock().trims;
        let unseen_commits = shared.lock().history.unseen_commits;
        let far = Instant::now() + Duration::from_secs(86_400);
        let outcome = self.writer.round(if is_last {
            Extent::Last
        } else {
            Extent::Until(far)
        });
        let (progress, mut world) = (self.cx.progress.lock().clone(), shared.lock());
        world.say(format_args!(
            "shard {} of {} ends with {outcome:?}",
            settings.shard, settings.shards
        ));
        let mut passing = vec![Reason::StorageUnreachable, Reason::ArchiveEmpty];
        // The rival may trim the log under both of a writer's tries.
        passing.extend((world.trims != trims).then_some(Reason::TableDamaged));
        let of_upkeep = progress.upkeep_fault.iter().filter(|_| outcome.is_ok());
        let mut faults = progress.fault.iter().chain(of_upkeep);
        if let Some(fault) = faults.find(|it| !passing.contains(&it.reason)) {
            world.violate(format!("a writer met {fault}"));
        }
        for (count, trouble) in [
            (progress.conflicts, "a conflict"),
            (progress.compactions, "a compaction"),
        ] {
            world.run.troubles.extend((count > 0).then_some(trouble));
        }
        // A commit into a version that was trimmed meanwhile seems to land, until the next round.
        let is_misled = world.history.unseen_commits != unseen_commits;
        if progress.caught_up != claimed && world.archive.is_ours && !is_misled {
            audit::claim(&mut world, &self.cx, &there);
        }
    }
}

fn run_one(shared: &Shared) {
    let mut world = shared.lock();
    let taken = IDLE.with_borrow_mut(|idle| {
        (!idle.is_empty()).then(|| idle.remove(world.dice.random_range(0..idle.len())))
    });
    let is_last = world.chance(0.2);
    drop(world);
    if let Some(mut process) = taken {
        process.round(is_last);
        if process.store.is_dead.load(Ordering::Relaxed) {
            process = Process::restless(
                shared,
                process.cx.settings.shard,
                process.cx.settings.shards,
            );
        }
        IDLE.with_borrow_mut(|idle| idle.push(process));
    }
}

/// Most of all just before a commit lands, where it matters most.
fn meanwhile(shared: &Shared, call: &'static str) {
    let mut world = shared.lock();
    let chance = world.unrest * if call == "create" { 8.0 } else { 0.5 };
    if call == "list the archive" && world.chance(chance * 4.0) {
        world
            .run
            .troubles
            .insert("a file in the middle of a listing");
        world.grow_archive(false);
    } else if world.chance(chance) {
        match world.dice.random_range(0..5) {
            0 => world.land_late_requests(),
            1 | 2 => {
                drop(world);
                rival::act(shared);
            }
            _ => {
                world.meet("a writer in the middle of another's round");
                drop(world);
                run_one(shared);
            }
        }
    }
}

pub fn play(seed: u64, mutation: Option<Mutation>, is_verbose: bool) -> Run {
    let shared = Shared::new(seed, mutation, is_verbose);
    let mut world = shared.lock();
    world.unrest = [0.01, 0.03, 0.06][world.dice.random_range(0..3)];
    // A zombie beside its successor; and shards beside a worker from before they were scaled.
    let crews: [&[(u32, u32)]; 2] = [&[(0, 1), (0, 1)], &[(0, 2), (1, 2), (0, 1)]];
    let crew = crews[world.dice.random_range(0..2)];
    drop(world);
    IDLE.set(
        crew.iter()
            .map(|(shard, shards)| Process::restless(&shared, *shard, *shards))
            .collect(),
    );
    for _ in 0..STEPS {
        step(&shared);
    }
    calm_down(&shared);
    audit::table(&shared);
    std::mem::take(&mut shared.lock().run)
}

fn step(shared: &Shared) {
    let mut world = shared.lock();
    match world.dice.random_range(0..20) {
        0..7 => world.grow_archive(true),
        7..10 => {
            world.land_late_requests();
            world.restore_damaged_file();
            let seconds = [300, 4000, 30_000, 40 * 86_400][world.dice.random_range(0..4)];
            world.wait(seconds);
        }
        10..12 => {
            drop(world);
            rival::act(shared);
        }
        _ => {
            world.wait(5);
            drop(world);
            run_one(shared);
        }
    }
}

/// Ordinary rounds must finish the work: at once with checkpoints, and else at the next search.
fn calm_down(shared: &Shared) {
    let mut world = shared.lock();
    world.unrest = 0.0;
    world.land_late_requests();
    world.restore_damaged_file();
    let seconds = if world.archive.is_ours { 1 } else { 3600 };
    world.wait(seconds);
    drop(world);
    for mut process in IDLE.take() {
        process.round(false);
        let progress = process.cx.progress.lock().clone();
        let mut faults = progress
            .fault
            .iter()
            .chain(&progress.upkeep_fault)
            .chain(progress.stalled.values());
        if let Some(fault) = faults.find(|it| it.reason != Reason::ArchiveEmpty) {
            shared
                .lock()
                .violate(format!("the table is left with {fault}"));
        }
    }
}
