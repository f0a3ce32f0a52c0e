//! All that a seed's processes share.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};

use bytes::Bytes;
use jiff::{SignedDuration, Timestamp};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::archive::Archive;
use super::history::History;

pub const TABLE: &str = "t";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mutation {
    NoTxnCheck,
    /// Storage ignores `If-None-Match`.
    NoCondition,
}

#[derive(Default)]
pub struct Run {
    pub violations: Vec<String>,
    pub troubles: BTreeSet<&'static str>,
    pub calls: Vec<&'static str>,
}

/// A write to the table's container.
pub struct Write {
    pub name: String,
    pub data: Bytes,
    pub only_if_absent: bool,
}

pub struct World {
    pub dice: StdRng,
    pub now: Timestamp,
    pub mutation: Option<Mutation>,
    /// The chance that a call goes wrong, and that something happens during one.
    pub unrest: f64,
    pub archive: Archive,
    /// By their whole names, each with when it was written.
    pub objects: BTreeMap<String, (Bytes, Timestamp)>,
    pub history: History,
    pub in_flight: Vec<Write>,
    /// How often the rival has trimmed the log.
    pub trims: u32,
    pub run: Run,
    is_verbose: bool,
}

#[derive(Clone)]
pub struct Shared(Arc<Mutex<World>>);

impl Shared {
    pub fn new(seed: u64, mutation: Option<Mutation>, is_verbose: bool) -> Self {
        let mut dice = StdRng::seed_from_u64(seed);
        // The kernel stamps removals by the real clock. So in 2200 each has expired at once, and in 2020 none ever does.
        let year = if dice.random() { 2200 } else { 2020 };
        let now = format!("{year}-12-31T21:00:00Z").parse().unwrap();
        Self(Arc::new(Mutex::new(World {
            archive: Archive::new(&mut dice, now),
            dice,
            now,
            mutation,
            unrest: 0.0,
            objects: BTreeMap::new(),
            history: History::default(),
            in_flight: Vec::new(),
            trims: 0,
            run: Run::default(),
            is_verbose,
        })))
    }

    pub fn lock(&self) -> MutexGuard<'_, World> {
        self.0.lock().unwrap()
    }
}

impl World {
    pub fn chance(&mut self, chance: f64) -> bool {
        self.dice.random_bool(chance)
    }

    pub fn say(&self, text: impl std::fmt::Display) {
        if self.is_verbose {
            println!("{} {text}", self.now);
        }
    }

    pub fn meet(&mut self, trouble: &'static str) {
        self.say(trouble);
        self.run.troubles.insert(trouble);
    }

    pub fn violate(&mut self, text: String) {
        self.say(&text);
        self.run.violations.push(text);
    }

    pub fn wait(&mut self, seconds: i64) {
        self.now += SignedDuration::from_secs(seconds);
    }

    /// Whether storage took it.
    pub fn land(&mut self, write: Write) -> bool {
        let is_conditional = write.only_if_absent && self.mutation != Some(Mutation::NoCondition);
        if is_conditional && self.objects.contains_key(&write.name) {
            return false;
        }
        self.say(format_args!("  {} lands", write.name));
        if write.name.ends_with(".checkpoint.parquet") {
            self.run.troubles.insert("a checkpoint");
        }
        let is_new = self
            .objects
            .insert(write.name.clone(), (write.data.clone(), self.now))
            .is_none();
        for violation in self.history.note(&write, is_new, &self.objects) {
            self.violate(violation);
        }
        true
    }

    pub fn land_late_requests(&mut self) {
        for write in std::mem::take(&mut self.in_flight) {
            self.land(write);
        }
    }
}
