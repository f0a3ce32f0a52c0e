//! Collects an event's properties, so that none which the sender meant apart hides another.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::undecoded::Undecoded;
use crate::archive::{Properties, Value};

/// In one map of a record. Each takes far more memory than the two bytes that it may arrive in.
pub(super) const MOST: usize = 1 << 16;
/// Up to this many, comparing each key with each is quicker than hashing.
const FEW: usize = 24;

/// Of two equal keys of one regular origin, the later value stands in the earlier place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    /// A key of the type that the standard asks for.
    Named,
    /// An annotation's number.
    Numbered,
    /// A field of the properties section.
    Standard,
    /// A key of another type, or from a repeated section. If its name is taken, it gains `#2`.
    Irregular,
}

pub(super) struct Entries {
    properties: Properties,
    /// Of each property, up to the last that is not [`Origin::Named`]. So usually empty.
    origins: Vec<Origin>,
    reserved: &'static [&'static str],
    has_had_section: bool,
}

impl Entries {
    /// No irregular key gets a `reserved` name.
    pub fn reserving(reserved: &'static [&'static str]) -> Self {
        Self {
            properties: Properties::new(),
            origins: Vec::new(),
            reserved,
            has_had_section: false,
        }
    }

    /// The origin of the keys in a section that a message should have only once.
    pub fn unless_repeated(&mut self, origin: Origin) -> Origin {
        match std::mem::replace(&mut self.has_had_section, true) {
            true => Origin::Irregular,
            false => origin,
        }
    }

    pub fn len(&self) -> usize {
        self.properties.len()
    }

    pub fn add(
        &mut self,
        key: Cow<'static, str>,
        value: Value,
        origin: Origin,
    ) -> Result<(), Undecoded> {
        if self.len() >= MOST {
            return Err("it has more than 65,536 properties");
        }
        if origin != Origin::Named {
            self.origins.resize(self.len(), Origin::Named);
            self.origins.push(origin);
        }
        if self.properties.capacity() == 0 {
            // Most events have one or two, and so small a block is the allocator's quickest.
            self.properties.reserve_exact(2);
        }
        self.properties.push((key, value));
        Ok(())
    }

    /// Adds one of our own, under a reserved name, however many there are.
    pub fn insist(&mut self, key: &'static str, value: Value) {
        self.properties.push((key.into(), value));
    }

    pub fn truncate(&mut self, count: usize) {
        self.properties.truncate(count);
        self.origins.truncate(count);
    }

    pub fn finish(mut self) -> Properties {
        if self.is_plain() {
            return self.properties;
        }
        self.origins.resize(self.len(), Origin::Named);
        let regular = (self.properties.iter().zip(&self.origins))
            .filter(|(_, origin)| **origin != Origin::Irregular)
            .map(|((key, _), _)| key.clone());
        let mut taken: HashSet<_> = regular.collect();
        taken.extend(self.reserved.iter().copied().map(Cow::Borrowed));

        let (mut places, mut copies) = (HashMap::new(), HashMap::new());
        let mut distinct = Properties::new();
        for ((key, value), origin) in self.properties.into_iter().zip(self.origins) {
            if origin == Origin::Irregular {
                let (copy, mut name) = (copies.entry(key.clone()).or_insert(1), key.clone());
                while !taken.insert(name.clone()) {
                    *copy += 1;
                    name = format!("{key}#{copy}").into();
                }
                distinct.push((name, value));
                continue;
            }
            let place = *places
                .entry((origin, key.clone()))
                .or_insert(distinct.len());
            match distinct.get_mut(place) {
                Some(earlier) => earlier.1 = value,
                None => distinct.push((key, value)),
            }
        }
        distinct
    }

    fn is_plain(&self) -> bool {
        let all = &self.properties;
        let repeats = |at: usize| all[..at].iter().any(|(key, _)| *key == all[at].0);
        all.len() <= FEW
            && !self.origins.contains(&Origin::Irregular)
            && !(1..all.len()).any(repeats)
    }
}
