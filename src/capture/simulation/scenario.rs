//! What happens in a run: traffic, trouble, and then calm.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use tokio::time::{Instant, sleep};

use super::hub::Sent;
use super::process::Process;
use super::store::Side;
use super::world::{Shared, World};
use crate::archive::{Encoding, NameFormat};
use crate::capture::window::Window;
use crate::capture::{Settings, Start, Until};

const TROUBLED: Duration = Duration::from_secs(40);
const OUTAGE: Duration = Duration::from_secs(70);
/// No request lands later than this.
const LONGEST_DELAY: Duration = Duration::from_secs(21);
/// Ample for a claim to lapse and a silent link to be replaced.
const TIME_TO_HEAL: Duration = Duration::from_secs(600);

/// Which troubles a run has. Each has only some, or the rare ones would drown in the rest.
#[derive(Debug)]
pub(super) struct Profile {
    pub start: Start,
    pub block_bytes: usize,
    pub pool_bytes: usize,
    /// The slowest one-way trip, in milliseconds.
    pub latency: u64,
    /// These four are likelihoods for each call or delivery.
    pub crashes: f64,
    pub pauses: f64,
    pub failures: f64,
    pub link_faults: f64,
    pub announces: bool,
    /// The likelihood that an announcement fails.
    pub endpoint_failures: f64,
    pub refuses_offsets: bool,
    pub forgets_last_time: bool,
    pub is_active_elsewhere: bool,
    pub changes_spec: bool,
    pub skips_empty: bool,
    /// So far that windows close early, which makes events late but must lose none.
    pub has_wild_clocks: bool,
    /// Then no clock, however fast, may close a window early. A folder does not.
    pub storage_tells_time: bool,
    /// Then a name that is taken takes no blocks.
    pub is_immutable: bool,
    /// Another partition waits for the same memory.
    pub has_neighbour: bool,
    late_events: f64,
    incidents: Vec<Incident>,
}

#[derive(Clone, Copy, Debug)]
enum Incident {
    Kill,
    Terminate,
    Pause,
    Rival,
    Expire,
    Recreate,
    ForeignBlob,
    LoseCheckpoint,
    Outage,
}

impl Profile {
    pub fn may_close_early(&self) -> bool {
        self.has_wild_clocks && !self.storage_tells_time
    }

    pub fn roll(dice: &mut StdRng, now: Timestamp) -> Self {
        use Incident::*;
        let mut maybe = |chance, most: f64| {
            if dice.random_bool(chance) {
                dice.random_range(0.0..most)
            } else {
                0.0
            }
        };
        let (crashes, pauses, failures, link_faults) = (
            maybe(0.5, 0.03),
            maybe(0.4, 0.02),
            maybe(0.6, 0.3),
            maybe(0.4, 0.2),
        );
        let late_events = maybe(0.3, 0.2);
        let incidents = [
            (Kill, 0.5),
            (Terminate, 0.5),
            (Pause, 0.4),
            (Rival, 0.6),
            (Expire, 0.4),
            (Recreate, 0.15),
            (ForeignBlob, 0.15),
            (LoseCheckpoint, 0.2),
            (Outage, 0.15),
        ];
        let start_time =
            Start::Time(now + SignedDuration::from_millis(dice.random_range(-10_000..10_000)));
        Self {
            start: *[
                Start::Earliest,
                Start::Earliest,
                Start::FirstEvent,
                start_time,
            ]
            .choose(dice)
            .unwrap(),
            block_bytes: *[60, 60, 200, 100_000].choose(dice).unwrap(),
            pool_bytes: *[1, 1000, 1 << 20, 1 << 20].choose(dice).unwrap(),
            latency: *[5, 50, 300].choose(dice).unwrap(),
            announces: dice.random_bool(0.25),
            endpoint_failures: *[0.0, 0.3, 1.0].choose(dice).unwrap(),
            refuses_offsets: dice.random_bool(0.1),
            forgets_last_time: dice.random_bool(0.3),
            is_active_elsewhere: dice.random_bool(0.5),
            changes_spec: dice.random_bool(0.4),
            skips_empty: dice.random_bool(0.2),
            has_wild_clocks: dice.random_bool(0.25),
            storage_tells_time: dice.random_bool(0.6),
            is_immutable: dice.random_bool(0.3),
            has_neighbour: dice.random_bool(0.5),
            incidents: incidents
                .into_iter()
                .filter(|(_, chance)| dice.random_bool(*chance))
                .map(|(incident, _)| incident)
                .collect(),
            crashes,
            pauses,
            failures,
            link_faults,
            late_events,
        }
    }
}

pub(super) fn roll_settings(world: &mut World, folder: u32) -> Settings {
    let dice = &mut world.dice;
    let format = format!(
        "{folder}{{Namespace}}{{EventHub}}{{PartitionId}}/{{Year}}{{Month}}{{Day}}T{{Hour}}{{Minute}}{{Second}}"
    );
    Settings {
        interval_seconds: *[1, 2, 3, 5, 5, 7, 10, 10, 30].choose(dice).unwrap(),
        // The header alone has 490 bytes, so the smallest limit cuts after every event.
        size_limit: *[1, 700, 1000, u64::MAX].choose(dice).unwrap(),
        skip_empty: world.profile.skips_empty && dice.random_bool(0.7),
        encoding: if dice.random_bool(0.1) {
            Encoding::AvroDeflate
        } else {
            Encoding::Avro
        },
        names: NameFormat::new(&format, "n", "h").unwrap(),
        checkpoint_name: "default".into(),
        compacted: false,
        until: Until::Stopped,
    }
}

struct Stage<'a> {
    world: &'a Shared,
    settings: Settings,
    processes: Vec<Process>,
    loses_checkpoint: bool,
    /// What tells the name formats apart.
    folder: u32,
}

pub(super) async fn play(world: &Shared) {
    let settings = roll_settings(&mut world.lock(), 0);
    let mut stage = Stage {
        world,
        settings,
        processes: Vec::new(),
        loses_checkpoint: false,
        folder: 0,
    };
    let mut began = Instant::now();
    // Some runs begin with a backlog.
    let first_start = if world.lock().dice.random_bool(0.3) {
        Duration::from_secs(10)
    } else {
        Duration::ZERO
    };
    while began.elapsed() < TROUBLED {
        stage
            .processes
            .retain(|process| !process.dead.is_cancelled());
        if stage.processes.is_empty()
            && began.elapsed() >= first_start
            && world.lock().dice.random_bool(0.7)
        {
            stage.start_process();
        }
        send(&mut world.lock());
        stage.cause_incident();
        if std::mem::take(&mut stage.loses_checkpoint) {
            began += stage.lose_checkpoint().await;
        }
        let pause = world.lock().up_to(2000);
        sleep(pause).await;
    }
    stage.heal().await;
}

fn send(world: &mut World) {
    let count = *[0, 0, 0, 0, 1, 1, 2, 8].choose(&mut world.dice).unwrap();
    for _ in 0..count {
        let is_late = world.strikes(world.profile.late_events);
        let time = world.now()
            - if is_late {
                world.up_to(15_000)
            } else {
                Duration::ZERO
            };
        let event = Sent {
            time,
            is_late,
            size: world.dice.random_range(0..60),
        };
        let what = if is_late { "late event" } else { "event" };
        let sequence = world.hub.present().events.len();
        world.note(what, (sequence, time));
        world.hub.append(event);
    }
}

impl Stage<'_> {
    fn start_process(&mut self) {
        let mut world = self.world.lock();
        if world.profile.changes_spec && world.strikes(0.5) {
            let folder = if world.storage.checkpoint().is_some() {
                world.dice.random_range(0..2)
            } else {
                self.folder
            };
            self.folder = folder;
            self.settings = roll_settings(&mut world, folder);
            world.note("spec change", &self.settings);
        }
        let most = if world.profile.has_wild_clocks {
            20_000
        } else {
            1500
        };
        let skew = SignedDuration::from_millis(world.dice.random_range(-most..=most));
        let what = match world.profile.has_wild_clocks {
            true if world.profile.storage_tells_time && skew.as_secs() > 5 => "fast clock",
            true => "skewed clock",
            false => "process",
        };
        world.note(
            what,
            (
                skew,
                self.settings.interval_seconds,
                self.settings.size_limit,
            ),
        );
        drop(world);
        let process = Process::new(self.world, skew);
        process.start(self.settings.clone());
        self.processes.push(process);
    }

    fn cause_incident(&mut self) {
        let mut guard = self.world.lock();
        let world = &mut *guard;
        let Some(&incident) = world
            .profile
            .incidents
            .choose(&mut world.dice)
            .filter(|_| world.dice.random_bool(0.3))
        else {
            return;
        };
        match (incident, self.processes.choose(&mut world.dice)) {
            (Incident::Kill, Some(process)) => {
                world.note("crash", ());
                process.dead.cancel();
            }
            (Incident::Terminate, Some(process)) => {
                world.note("sigterm", ());
                process.stop.cancel();
            }
            (Incident::Pause, Some(process)) => process.pause(world),
            (Incident::Rival, Some(_)) if self.processes.len() < 3 => {
                world.note("rival process", ());
                drop(guard);
                self.start_process();
            }
            (Incident::Outage, _) => {
                let side = *[Side::Archive, Side::Checkpoints]
                    .choose(&mut world.dice)
                    .unwrap();
                world.note("outage", side);
                world.storage.outage = Some((side, Instant::now() + OUTAGE));
            }
            (Incident::Expire, _) => expire(world),
            (Incident::LoseCheckpoint, _) => self.loses_checkpoint = world.dice.random_bool(0.5),
            (Incident::Recreate, _) if world.dice.random_bool(0.4) => {
                world.note("recreated hub", ());
                world.hub.recreate(world.now());
            }
            (Incident::ForeignBlob, _) => {
                let time = Window::holding(world.now(), self.settings.interval_seconds).start;
                let name = self.settings.names.name("0", time, self.settings.encoding);
                world.note("foreign blob", &name);
                world.storage.blobs.entry(name).or_default();
            }
            _ => {}
        }
    }

    /// As a user would: with no process left, and no request under way. Gives how long that took.
    async fn lose_checkpoint(&mut self) -> Duration {
        self.processes
            .drain(..)
            .for_each(|process| process.dead.cancel());
        sleep(LONGEST_DELAY).await;
        let mut world = self.world.lock();
        let names = self.settings.names.clone();
        // The limit: files of another name format can't be found without the checkpoint.
        let mut ours = world
            .storage
            .blobs
            .iter()
            .filter(|(_, (_, metadata))| !metadata.is_empty());
        if ours.all(|(name, _)| names.parse(name).is_some()) && world.storage.checkpoint().is_some()
        {
            world.note("lost checkpoint", ());
            world.storage.lose_checkpoint();
        }
        LONGEST_DELAY
    }

    /// Stops the faults, and waits for whichever processes are left to finish the job.
    async fn heal(mut self) {
        let (calm_since, is_blocked) = {
            let mut world = self.world.lock();
            world.calm = true;
            world.note("calm", ());
            if !world.profile.changes_spec {
                world
                    .storage
                    .blobs
                    .retain(|_, (_, metadata)| !metadata.is_empty());
            }
            (
                world.now(),
                world
                    .storage
                    .blobs
                    .values()
                    .any(|(_, metadata)| metadata.is_empty()),
            )
        };
        while is_blocked && self.world.lock().storage.checkpoint().is_none() {
            self.start_process();
            sleep(Duration::from_secs(2)).await;
        }
        if is_blocked {
            // The other remedy for a name conflict.
            self.processes
                .drain(..)
                .for_each(|process| process.dead.cancel());
            self.settings = roll_settings(&mut self.world.lock(), 2);
        }
        let deadline = Instant::now() + TIME_TO_HEAL;
        // A stop could leave that file, and so its notice, to a next worker.
        let troubled = self.pending_intent();
        while !self.is_complete_through(calm_since)
            || (troubled.is_some() && self.pending_intent() == troubled)
        {
            if Instant::now() > deadline {
                return self
                    .world
                    .lock()
                    .violate("no progress once faults had stopped".into());
            }
            self.processes
                .retain(|process| !process.dead.is_cancelled());
            if self.processes.is_empty() {
                self.start_process();
            }
            sleep(Duration::from_secs(2)).await;
        }
        // What is still in flight must land on a finished archive, and do no harm.
        self.processes
            .iter()
            .for_each(|process| process.stop.cancel());
        sleep(Duration::from_secs(60)).await;
        if !self
            .processes
            .iter()
            .all(|process| process.dead.is_cancelled())
        {
            self.world
                .lock()
                .violate("a process outlived SIGTERM by a minute".into());
        }
    }

    fn pending_intent(&self) -> Option<String> {
        Some(self.world.lock().storage.checkpoint()?.pending?.id)
    }

    fn is_complete_through(&self, time: Timestamp) -> bool {
        let mut world = self.world.lock();
        let is_claimed = self
            .processes
            .iter()
            .filter(|process| !process.dead.is_cancelled())
            .any(|process| {
                let progress = process.progress.read();
                progress.complete_through >= Some(time) && progress.notices_waiting == 0
            });
        is_claimed
            && world.storage.checkpoint().is_some_and(|checkpoint| {
                let (hub, position) = (world.hub.present(), &checkpoint.position);
                let mut unread = hub.events.iter().skip(position.next_sequence as usize);
                let awaits_start = |start| unread.all(|sent| sent.time < start);
                checkpoint.hub_created_time == hub.created
                    && checkpoint.outbox.older.is_none()
                    && (position.next_sequence == hub.events.len() as i64
                        || position.not_before.is_some_and(awaits_start))
            })
    }
}

/// If a file is pending, the cut falls inside its range.
fn expire(world: &mut World) {
    let pending = world
        .storage
        .checkpoint()
        .and_then(|checkpoint| checkpoint.pending?.events);
    let (first, end) = (world.hub.present().first, world.hub.present().events.len());
    let cut = match pending {
        Some(span) => {
            world
                .dice
                .random_range(span.first_sequence..=span.last_sequence) as usize
                + 1
        }
        None => world.dice.random_range(first..=end + 3),
    };
    world.hub.present().first = cut.clamp(first, end);
    world.note("expiry", cut.clamp(first, end));
}
