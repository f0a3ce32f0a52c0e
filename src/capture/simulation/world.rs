//! The truth of one run: the hub, the storage, the time and the dice.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use jiff::Timestamp;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tokio::time::Instant;

use super::hub::Hub;
use super::scenario::Profile;
use super::store::Account;
use crate::capture::Notice;
use crate::fault::Fault;

/// What the seeds must meet, or their passing would mean little.
pub(super) const SITUATIONS: [&str; 29] = [
    "outbox page",
    "crash",
    "pause",
    "sigterm",
    "rival process",
    "fenced",
    "lost reply",
    "late landing",
    "spec change",
    "silent link",
    "late event",
    "size cut",
    "window out of names",
    "empty file",
    "expiry",
    "partial rewrite",
    "recreated hub",
    "name conflict",
    "skewed clock",
    "fast clock",
    "lost checkpoint",
    "went on after an own file",
    "several name formats",
    "empty file with no intent",
    "stray empty file",
    "released as version 1",
    "block for an immutable blob",
    "gave way",
    "advanced and intended at once",
];

/// A part of the protocol that the store takes away, to show that the audit notices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mutation {
    Intent,
    Nonce,
    Condition,
    Swap,
    /// The dates on its replies.
    Date,
    /// Its listing, which shows no file.
    Listing,
    /// The checkpoint's memory of name formats.
    NameFormats,
    /// The checkpoint's note that empty files may follow it.
    EmptyRun,
    /// The metadata that shows a blob to be an empty file of ours.
    OwnEmptyFile,
    /// The version that keeps the first release off a held checkpoint.
    Version,
    /// The deletion of a loser's presence.
    Knock,
    /// Reading another process's presence.
    Presence,
    /// A presence's forgetting of a claim.
    ShownClaims,
}

#[derive(Default)]
pub(super) struct Run {
    /// The first one.
    pub violation: Option<String>,
    pub counts: BTreeMap<&'static str, u64>,
    /// A digest of what happened when.
    pub trace: u64,
}

pub(super) struct World {
    pub dice: StdRng,
    pub profile: Profile,
    pub mutation: Option<Mutation>,
    /// Faults have stopped.
    pub calm: bool,
    pub hub: Hub,
    pub storage: Account,
    pub announced: Vec<Notice>,
    pub bugs: Vec<Fault>,
    /// The next block that is staged makes its task panic.
    pub panics_in_upload: bool,
    pub run: Run,
    origin: (Instant, Timestamp),
    verbose: bool,
}

impl World {
    pub fn new(seed: u64, mutation: Option<Mutation>, verbose: bool) -> Self {
        let mut dice = StdRng::seed_from_u64(seed);
        let now =
            Timestamp::from_millisecond(1_800_000_000_000 + dice.random_range(0..60_000)).unwrap();
        Self {
            profile: Profile::roll(&mut dice, now),
            hub: Hub::new(now - Duration::from_secs(3600)),
            storage: Account::default(),
            announced: Vec::new(),
            bugs: Vec::new(),
            panics_in_upload: false,
            run: Run::default(),
            origin: (Instant::now(), now),
            calm: false,
            dice,
            mutation,
            verbose,
        }
    }

    pub fn now(&self) -> Timestamp {
        self.origin.1 + self.origin.0.elapsed()
    }

    /// Whether a fault of this likelihood strikes now.
    pub fn strikes(&mut self, likelihood: f64) -> bool {
        !self.calm && self.dice.random_bool(likelihood)
    }

    pub fn up_to(&mut self, milliseconds: u64) -> Duration {
        Duration::from_millis(self.dice.random_range(1..=milliseconds))
    }

    pub fn note(&mut self, what: &'static str, detail: impl std::fmt::Debug) {
        *self.run.counts.entry(what).or_default() += 1;
        let mut hasher = DefaultHasher::new();
        (self.run.trace, what, self.now()).hash(&mut hasher);
        self.run.trace = hasher.finish();
        if self.verbose {
            println!("{:.3} {what} {detail:?}", self.now());
        }
    }

    pub fn violate(&mut self, violation: String) {
        self.note("VIOLATION", &violation);
        self.run.violation.get_or_insert(violation);
    }
}

#[derive(Clone)]
pub(super) struct Shared(Arc<Mutex<World>>);

impl Shared {
    pub fn new(world: World) -> Self {
        Self(Arc::new(Mutex::new(world)))
    }

    pub fn lock(&self) -> MutexGuard<'_, World> {
        self.0.lock().unwrap()
    }
}
