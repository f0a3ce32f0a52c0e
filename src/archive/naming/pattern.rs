//! Reads names, and the beginnings of names, against a name format.
//!
//! A partition's ID is the only token of varying width, so with that width chosen every character
//! has a known meaning, whatever the order of the tokens and with or without separators.

use std::ops::RangeInclusive;

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};

use crate::archive::format::Encoding;

/// Hubs have up to 1,024 partitions.
const WIDEST_PARTITION: usize = 4;
const STAMP_FORMAT: &str = "%Y%m%d%H%M%S";
const STAMP_DIGITS: usize = 14;

/// A time as the decimal number `YYYYMMDDhhmmss`, which sorts as times do.
pub(crate) type Stamp = u64;

pub(crate) fn stamp(time: Timestamp) -> Stamp {
    time.strftime(STAMP_FORMAT).to_string().parse().unwrap_or(0)
}

/// What one character of a name is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slot {
    Literal(char),
    /// That digit of the [`Stamp`].
    Time(usize),
    /// That digit of the partition's ID.
    Partition(usize),
}

/// What a file's name says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ParsedName {
    pub partition: String,
    pub time: Timestamp,
    /// Never `AvroDeflate`, which only the content can tell from `Avro`.
    pub encoding: Encoding,
}

/// The names of one partition's files, or of every partition's.
pub(crate) struct Pattern {
    /// One for each width of partition ID.
    layouts: Vec<Vec<Slot>>,
}

/// The digits that some text has shown.
#[derive(Default)]
struct Digits {
    time: [Option<char>; STAMP_DIGITS],
    partition: [Option<char>; WIDEST_PARTITION],
}

impl Digits {
    /// `None` unless a name of that layout could begin with `text`.
    fn read(layout: &[Slot], text: &str) -> Option<Self> {
        let (mut digits, mut slots) = (Self::default(), layout.iter());
        for character in text.chars() {
            let expected = match *slots.next()? {
                Slot::Literal(literal) => literal,
                _ if !character.is_ascii_digit() => return None,
                Slot::Time(index) => *digits.time[index].get_or_insert(character),
                Slot::Partition(index) => *digits.partition[index].get_or_insert(character),
            };
            if character != expected {
                return None;
            }
        }
        Some(digits)
    }

    fn stamp(&self, unknown: char) -> Stamp {
        let digit = |known: &Option<char>| known.unwrap_or(unknown) as u64 - '0' as u64;
        (self.time.iter()).fold(0, |stamp, known| stamp * 10 + digit(known))
    }
}

impl Pattern {
    /// `layout` lays a name out around the slots of a partition's ID.
    pub(super) fn new(partition: Option<&str>, layout: impl Fn(&[Slot]) -> Vec<Slot>) -> Self {
        let ids: Vec<Vec<Slot>> = match partition {
            Some(id) => vec![id.chars().map(Slot::Literal).collect()],
            None => (1..=WIDEST_PARTITION)
                .map(|width| (0..width).map(Slot::Partition).collect())
                .collect(),
        };
        Self {
            layouts: ids.iter().map(|id| layout(id)).collect(),
        }
    }

    /// The partition is empty where the pattern was made for one.
    pub fn parse(&self, name: &str) -> Option<ParsedName> {
        let (stem, _) = name.rsplit_once('.')?;
        let length = stem.chars().count();
        let layout = self.layouts.iter().find(|slots| slots.len() == length)?;
        let digits = Digits::read(layout, stem)?;
        let partition: String = digits.partition.iter().flatten().collect();
        let time: String = digits.time.iter().flatten().collect();
        let time = DateTime::strptime(STAMP_FORMAT, time).ok()?;
        Some(ParsedName {
            partition,
            time: TimeZone::UTC.to_timestamp(time).ok()?,
            encoding: Encoding::of_name(name)?,
        })
    }

    /// Bounds the times of the names that begin with `prefix`. `None` if there can be none.
    pub fn times(&self, prefix: &str) -> Option<RangeInclusive<Stamp>> {
        let readings = self.layouts.iter();
        let readings = readings.filter_map(|layout| Digits::read(layout, prefix));
        let bounds = readings.map(|digits| (digits.stamp('0'), digits.stamp('9')));
        let (first, last) = bounds.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        Some(first..=last)
    }

    /// `prefix` with each character that could come next. None where the extension could.
    pub fn continuations(&self, prefix: &str) -> Vec<String> {
        let position = prefix.chars().count();
        let mut characters = Vec::new();
        for layout in &self.layouts {
            match Digits::read(layout, prefix).map(|_| layout.get(position)) {
                None => {}
                Some(None) => return Vec::new(),
                Some(Some(Slot::Literal(literal))) => characters.push(*literal),
                Some(Some(_)) => characters.extend('0'..='9'),
            }
        }
        characters.sort_unstable();
        characters.dedup();
        let longer = characters.iter().map(|next| format!("{prefix}{next}"));
        longer.collect()
    }
}
