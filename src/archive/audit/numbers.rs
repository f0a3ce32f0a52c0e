//! The sequence numbers that an archive holds of one hub. A recreated hub has numbers of its own.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::{Finding, Kind};
use crate::archive::loss::Loss;

#[derive(Default)]
pub(super) struct Numbers {
    /// Unknown where files have no metadata.
    pub hub_created: Option<Timestamp>,
    /// By first number: the last number, and the file with the first.
    runs: BTreeMap<i64, (i64, String)>,
    /// The highest number, and its file.
    pub top: Option<(i64, String)>,
}

impl Numbers {
    pub fn new(hub_created: Option<Timestamp>) -> Self {
        Self {
            hub_created,
            ..Self::default()
        }
    }

    pub fn runs(&self) -> usize {
        self.runs.len()
    }

    pub fn first(&self) -> Option<(i64, &str)> {
        let (first, (_, file)) = self.runs.first_key_value()?;
        Some((*first, file))
    }

    pub fn last(&self) -> Option<i64> {
        self.top.as_ref().map(|(last, _)| *last)
    }

    pub fn could_be(&self, hub_created: Timestamp) -> bool {
        self.hub_created.is_none_or(|known| known == hub_created)
    }

    /// Adds the numbers from `first` to `last`, and tells which are repeated or overdue.
    pub fn add(&mut self, first: i64, last: i64, file: &str) -> Vec<Finding> {
        let earlier = self.runs.range(..=last).rev();
        let overlapping = earlier.take_while(|(_, (end, _))| *end >= first);
        let mut known: Vec<_> = overlapping
            .map(|(start, (end, _))| (*start, *end))
            .collect();
        known.reverse();
        let mut findings = Vec::new();
        for (start, end) in &known {
            let message = "these events are in the archive already. Remove the copy";
            let finding = Finding::new(Kind::Duplicate, Some(file), message);
            findings.push(finding.over(first.max(*start), last.min(*end)));
        }
        for (start, end) in without(first, last, known) {
            if self.last().is_some_and(|top| start < top) {
                let message =
                    "these events come after later ones. Check whether a file was renamed";
                findings.push(Finding::new(Kind::Disorder, Some(file), message).over(start, end));
            } else {
                self.top = Some((end, file.into()));
            }
            match self.runs.range_mut(..start).next_back() {
                Some((_, (before, _))) if *before == start - 1 => *before = end,
                _ => drop(self.runs.insert(start, (end, file.into()))),
            }
        }
        findings
    }

    /// Adds the last number of a file that comes before all the others.
    pub fn add_earlier(&mut self, number: i64, file: &str) -> Vec<Finding> {
        if self.first().is_none_or(|(first, _)| first <= number) {
            return self.add(number, number, file);
        }
        self.runs.insert(number, (number, file.into()));
        Vec::new()
    }

    /// What is absent between the first number and the last.
    pub fn holes(&self) -> impl Iterator<Item = Hole<'_>> {
        let pairs = self.runs.values().zip(self.runs.iter().skip(1));
        pairs.filter_map(|((end, _), (start, (_, file)))| Hole::before(end + 1, *start, Some(file)))
    }

    /// The holes, and what is absent from `origin` on and up to `end`, where those are known.
    pub fn absent(&self, origin: Option<i64>, end: Option<i64>) -> Vec<Hole<'_>> {
        let lead = origin.and_then(|origin| match self.first() {
            Some((first, file)) => Hole::before(origin, first, Some(file)),
            None => Hole::before(origin, end?, None),
        });
        let tail = self.top.as_ref().and_then(|(last, file)| {
            Some(Hole {
                is_after_file: true,
                ..Hole::before(last.checked_add(1)?, end?, Some(file))?
            })
        });
        lead.into_iter().chain(self.holes()).chain(tail).collect()
    }
}

/// Numbers that are absent, and the file beside them.
pub(super) struct Hole<'a> {
    pub first: i64,
    pub last: i64,
    pub file: Option<&'a str>,
    pub is_after_file: bool,
}

impl<'a> Hole<'a> {
    fn before(first: i64, end: i64, file: Option<&'a str>) -> Option<Self> {
        (first < end).then(|| Self {
            first,
            last: end - 1,
            file,
            is_after_file: false,
        })
    }
}

/// The parts of an absent range that no loss accounts for.
pub(super) fn unexplained(first: i64, last: i64, losses: &[&Loss]) -> Vec<(i64, i64)> {
    let known = losses.iter();
    let mut known: Vec<_> = known
        .filter_map(|loss| Some((loss.first_sequence, loss.last_sequence?)))
        .collect();
    known.sort_unstable();
    without(first, last, known)
}

/// What is left of `first..=last` without `sorted`.
fn without(first: i64, last: i64, sorted: Vec<(i64, i64)>) -> Vec<(i64, i64)> {
    let (mut next, mut left) = (first, Vec::new());
    for (start, end) in sorted.into_iter().filter(|(start, _)| *start <= last) {
        if next < start {
            left.push((next, start - 1));
        }
        if end >= last {
            return left;
        }
        next = next.max(end + 1);
    }
    left.push((next, last));
    left
}
