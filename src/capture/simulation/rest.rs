//! Hours and minutes in which one thing goes wrong at most: what they cost, and who owns the partition.

use std::time::Duration;

use jiff::SignedDuration;
use tokio::time::{Instant, sleep};

use super::audit::{self, require};
use super::hub::Sent;
use super::process::Process;
use super::scenario::roll_settings;
use super::store::Side;
use super::world::{Mutation, Shared, World};
use crate::capture::window::Window;
use crate::capture::{Settings, Start};

const MINUTE: Duration = Duration::from_secs(60);

struct Calm {
    world: Shared,
    settings: Settings,
}

impl Calm {
    fn new(mutation: Option<Mutation>, skip_empty: bool, announces: bool) -> Self {
        let mut world = World::new(0, mutation, false);
        (world.calm, world.profile.start) = (true, Start::FirstEvent);
        (world.profile.announces, world.profile.is_active_elsewhere) = (announces, true);
        (world.profile.block_bytes, world.profile.changes_spec) = (100_000, false);
        (world.profile.pool_bytes, world.profile.skips_empty) = (1 << 20, skip_empty);
        let settings = Settings {
            interval_seconds: 300,
            size_limit: u64::MAX,
            skip_empty,
            ..roll_settings(&mut world, 0)
        };
        let world = Shared::new(world);
        Self { world, settings }
    }

    fn start(&self) -> Process {
        let process = Process::new(&self.world, SignedDuration::ZERO);
        process.start(self.settings.clone());
        process
    }

    fn send(&self) {
        let mut world = self.world.lock();
        let time = world.now();
        world.hub.append(Sent {
            time,
            is_late: false,
            size: 1,
        });
    }

    fn count(&self, what: &str) -> u64 {
        self.world.lock().run.counts.get(what).copied().unwrap_or(0)
    }

    fn audit(&self) -> Result<(), String> {
        let mut world = self.world.lock();
        audit::archive(&mut world);
        world.run.violation.take().map_or(Ok(()), Err)
    }
}

/// Calls in three hours of windows of five minutes, once the process has settled.
#[derive(Debug, PartialEq)]
pub(super) struct Cost {
    pub presence_writes: u64,
    pub checkpoint_writes: u64,
    pub files: u64,
    pub reads: u64,
    pub probes: u64,
}

pub(super) async fn cost(skip_empty: bool, announces: bool, has_events: bool) -> Cost {
    let calm = Calm::new(None, skip_empty, announces);
    calm.start();
    let counts = || ["beat", "swap", "commit", "read", "probe"].map(|what| calm.count(what));
    let mut before = counts();
    for minute in 0..190 {
        if minute == 10 {
            before = counts();
        }
        if has_events {
            calm.send();
        }
        sleep(MINUTE).await;
    }
    let after = counts();
    let [presence_writes, checkpoint_writes, files, reads, probes] =
        std::array::from_fn(|index| after[index] - before[index]);
    Cost {
        presence_writes,
        checkpoint_writes,
        files,
        reads,
        probes,
    }
}

/// No event comes and no empty file is written, so only presence tells the two of each other.
pub(super) async fn rivalry(mutation: Option<Mutation>, may_delete: bool) -> Result<(), String> {
    let calm = Calm::new(mutation, true, false);
    calm.world.lock().storage.refuses_deletion = !may_delete;
    let is_reading = |process: &Process| process.progress.read().reading;
    let first = calm.start();
    sleep(MINUTE).await;
    let second = calm.start();
    sleep(MINUTE / 2).await;
    require!(!is_reading(&first), "the loser of a claim never noticed");

    sleep(10 * MINUTE).await;
    require!(calm.count("claim") == 2, "a live owner was dispossessed");

    second.drop_partition.cancel();
    sleep(2 * MINUTE).await;
    require!(is_reading(&first), "a claim that was dropped never lapsed");

    let third = calm.start();
    sleep(MINUTE).await;
    third.dead.cancel();
    sleep(MINUTE + MINUTE / 4).await;
    require!(is_reading(&first), "a dead owner's claim never lapsed");

    let fourth = calm.start();
    sleep(MINUTE).await;
    fourth.stop.cancel();
    sleep(Duration::from_secs(8)).await;
    require!(is_reading(&first), "a released claim was not taken at once");

    [first, second].iter().for_each(|it| it.stop.cancel());
    sleep(MINUTE).await;
    let litter = calm.world.lock().storage.presences();
    require!(
        litter == 0 || !may_delete,
        "{litter} blobs were left behind"
    );
    calm.audit()
}

/// Empty files that the checkpoint doesn't know, a crash, a late event, and then this interval.
pub(super) async fn crash_after_empty_files(interval_seconds: i64) -> Result<(), String> {
    let mut calm = Calm::new(None, false, false);
    let first = calm.start();
    sleep(40 * MINUTE).await;
    first.dead.cancel();
    {
        let mut world = calm.world.lock();
        world.profile.changes_spec = true;
        let time = world.now() - 35 * MINUTE;
        world.hub.append(Sent {
            time,
            is_late: true,
            size: 1,
        });
    }
    calm.settings.interval_seconds = interval_seconds;
    let second = calm.start();
    sleep(70 * MINUTE).await;
    second.stop.cancel();
    sleep(MINUTE).await;
    require!(
        calm.count("fault") + calm.count("name conflict") == 0,
        "it met a fault"
    );
    calm.audit()
}

/// Storage refuses a partition that holds all the memory, for ten minutes.
pub(super) async fn outage(side: Side) -> Result<(), String> {
    let calm = Calm::new(None, true, false);
    {
        let profile = &mut calm.world.lock().profile;
        (profile.has_neighbour, profile.pool_bytes) = (true, 1);
    }
    let process = calm.start();
    sleep(MINUTE).await;
    calm.world.lock().storage.outage = Some((side, Instant::now() + 15 * MINUTE));
    calm.send();
    sleep(7 * MINUTE).await;
    let counts = || ["neighbour had room", "attach"].map(|what| calm.count(what));
    let [turns, attaches] = counts();
    sleep(5 * MINUTE).await;
    require!(counts()[0] >= turns + 29, "the neighbour got no memory");
    require!(counts()[1] == attaches, "events were read in vain");
    require!(
        process.progress.read().fault().is_some(),
        "no fault is shown"
    );

    sleep(10 * MINUTE).await;
    let settled = process.progress.read().settled_sequence;
    require!(settled == Some(1), "the event was not archived");
    require!(
        process.progress.read().fault().is_none(),
        "the fault stayed"
    );
    process.stop.cancel();
    sleep(MINUTE).await;
    calm.audit()
}

/// Something else removes the older empty files, and the newer ones outlive their writer.
pub(super) async fn crash_after_removal_of_empty_files() -> Result<(), String> {
    let calm = Calm::new(None, false, false);
    let first = calm.start();
    sleep(40 * MINUTE).await;
    first.dead.cancel();
    calm.world.lock().storage.blobs.pop_first();
    let crashed = calm.world.lock().now();
    let second = calm.start();
    sleep(MINUTE / 4).await;
    let reached = second.progress.read().complete_through;
    require!(
        reached > Some(crashed - 5 * MINUTE),
        "it is still at {reached:?}"
    );
    require!(calm.count("fault") == 0, "it met a fault");
    Ok(())
}

/// The empty file of a worker with a shorter interval lands where the next file's blocks go.
pub(super) async fn immutable_stray() -> Result<(), String> {
    let mut calm = Calm::new(None, false, false);
    {
        let profile = &mut calm.world.lock().profile;
        (profile.is_immutable, profile.block_bytes) = (true, 60);
        profile.changes_spec = true;
    }
    calm.settings.interval_seconds = 60;
    calm.start();
    // A long window begins, and the first short one ends before the first worker's next beat.
    let now = calm.world.lock().now();
    let start = Window::holding(now + 10 * MINUTE, 300).start;
    sleep(start.duration_since(now).unsigned_abs() + MINUTE + Duration::from_millis(1500)).await;
    calm.settings.interval_seconds = 300;
    let second = calm.start();
    sleep(MINUTE).await;
    (0..5).for_each(|_| calm.send());
    sleep(10 * MINUTE).await;
    require!(
        calm.count("block for an immutable blob") > 0,
        "no name was taken"
    );
    require!(
        calm.count("name conflict") == 0,
        "it took the file for a stranger's"
    );
    let settled = second.progress.read().settled_sequence;
    require!(settled == Some(5), "the events were not archived");
    Ok(())
}

/// A worker dies with a file pending, and the hub is replaced by an empty one as the next starts.
pub(super) async fn recreation_during_recovery(delay: Duration) -> Result<(), String> {
    let calm = Calm::new(None, true, false);
    let first = calm.start();
    sleep(MINUTE).await;
    calm.world.lock().storage.outage = Some((Side::Archive, Instant::now() + 6 * MINUTE));
    calm.send();
    sleep(6 * MINUTE - Duration::from_secs(1)).await;
    first.dead.cancel();
    sleep(MINUTE).await;
    let checkpoint = || calm.world.lock().storage.checkpoint().unwrap();
    require!(checkpoint().pending.is_some(), "no file is pending");

    calm.start();
    sleep(delay).await;
    let created = calm.world.lock().now();
    calm.world.lock().hub.recreate(created);
    sleep(5 * MINUTE).await;
    require!(
        checkpoint().hub_created_time == created,
        "it still waits for the old hub's events"
    );
    calm.audit()
}

/// The first file's name is taken, and its window begins with an event that has expired.
pub(super) async fn shorter_interval_before_the_first_file() -> Result<(), String> {
    let mut calm = Calm::new(None, false, false);
    let now = calm.world.lock().now();
    let start = Window::holding(now, 300).start;
    calm.send();
    sleep(3 * MINUTE).await;
    calm.send();
    {
        let mut world = calm.world.lock();
        (world.profile.start, world.profile.changes_spec) = (Start::Earliest, true);
        world.hub.present().first = 1;
        let name = calm.settings.names.name("0", start, calm.settings.encoding);
        world.storage.blobs.entry(name).or_default();
    }
    let first = calm.start();
    sleep(5 * MINUTE).await;
    require!(calm.count("name conflict") > 0, "no name was taken");
    first.dead.cancel();

    calm.settings.names = roll_settings(&mut calm.world.lock(), 1).names;
    calm.settings.interval_seconds = 60;
    calm.start();
    sleep(5 * MINUTE).await;
    let world = calm.world.lock();
    let mut files = world.storage.blobs.values();
    let events = files.find_map(|(_, metadata)| metadata.get("eventcount"));
    require!(
        events.is_some_and(|it| it == "1"),
        "the first file has {events:?} events"
    );
    Ok(())
}
