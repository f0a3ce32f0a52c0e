//! How far a partition has been loaded, and how that is kept in the log's `txn` actions.
//!
//! Users' tables hold these, so every later release must read them.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::rows::PartitionId;

/// A worker that was replaced can write empty files up to one window past its successor's next file.
pub(super) const LONGEST_WINDOW: SignedDuration = SignedDuration::from_hours(1);
/// Empty files alone are worth a commit this seldom, which spares a restart listing them all.
const QUIET_STEP: i64 = 86_400;

/// Enqueued times are in milliseconds and names' times in seconds. Zero stands for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Place {
    /// The last event's.
    pub sequence: Option<i64>,
    /// The latest of any event.
    pub enqueued: i64,
    /// The time in the name of the last event's file.
    pub file: i64,
    /// No file with further events is named up to this time.
    pub quiet: i64,
    /// If the hub was recreated, when the new one's first event was enqueued.
    pub reborn: i64,
    /// How many events all gaps have lacked.
    pub missing: i64,
    /// The latest one's first and last sequence number.
    pub gap: (i64, i64),
}

/// How an event stands to a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Duplicate,
    Next,
    /// There may have been events before it, but nothing says that they were archived.
    First,
    AfterGap,
    InNewHub,
}

impl Place {
    pub fn judge(&self, sequence: i64, enqueued: Timestamp) -> Step {
        let time = enqueued.as_millisecond();
        // Some of Azure's files have whole seconds only, and another copy of those events may not.
        let latest = self.enqueued + if self.enqueued % 1000 == 0 { 999 } else { 0 };
        match self.sequence {
            None if sequence == 0 => Step::Next,
            None => Step::First,
            Some(_) if self.reborn != 0 && time < self.reborn => Step::Duplicate,
            Some(last) if sequence <= last && time > latest => Step::InNewHub,
            Some(last) if sequence <= last => Step::Duplicate,
            Some(last) if sequence - 1 == last => Step::Next,
            Some(_) => Step::AfterGap,
        }
    }

    /// The numbers that taking this step passes over.
    pub fn gap_before(&self, step: Step, sequence: i64) -> Option<(i64, i64)> {
        let first = match step {
            Step::AfterGap => self.sequence? + 1,
            Step::InNewHub => 0,
            _ => return None,
        };
        (first < sequence).then(|| (first, sequence - 1))
    }

    pub fn take(&mut self, step: Step, sequence: i64, enqueued: Timestamp, file: Timestamp) {
        let time = enqueued.as_millisecond();
        if step == Step::InNewHub {
            self.reborn = time;
        }
        self.sequence = Some(sequence);
        self.enqueued = self.enqueued.max(time);
        self.file = file.as_second();
    }

    pub fn record_gap(&mut self, (first, last): (i64, i64)) {
        let count = last.saturating_sub(first).saturating_add(1);
        self.missing = self.missing.saturating_add(count);
        self.gap = (first, last);
    }

    /// For a file that had nothing new.
    pub fn pass(&mut self, file: Timestamp) {
        let quiet = file.as_second() - LONGEST_WINDOW.as_secs();
        if quiet >= self.file.max(self.quiet) + QUIET_STEP {
            self.quiet = quiet;
        }
    }

    /// Files that are named up to this time need no second look, unless there is a gap.
    pub fn settled_time(&self) -> Option<Timestamp> {
        time(self.file.max(self.quiet))
    }

    pub fn file_time(&self) -> Option<Timestamp> {
        time(self.file)
    }

    fn numbers(&self) -> [(&'static str, Option<i64>); 8] {
        let if_set = |number: i64| (number != 0).then_some(number);
        let has_gap = self.missing != 0;
        [
            ("sequence", self.sequence),
            ("enqueued", if_set(self.enqueued)),
            ("file", if_set(self.file)),
            ("quiet", if_set(self.quiet)),
            ("reborn", if_set(self.reborn)),
            ("missing", if_set(self.missing)),
            ("gap-first", has_gap.then_some(self.gap.0)),
            ("gap-last", has_gap.then_some(self.gap.1)),
        ]
    }

    fn set(&mut self, name: &str, number: i64) {
        match name {
            "sequence" => self.sequence = Some(number),
            "enqueued" => self.enqueued = number.min(i64::MAX - 1000),
            "file" => self.file = number,
            "quiet" => self.quiet = number,
            "reborn" => self.reborn = number,
            "missing" => self.missing = number,
            "gap-first" => self.gap.0 = number,
            "gap-last" => self.gap.1 = number,
            _ => {}
        }
    }
}

fn time(second: i64) -> Option<Timestamp> {
    Timestamp::from_second(second).ok().filter(|_| second != 0)
}

/// The places of one namespace's partitions.
#[derive(Clone, Debug)]
pub(super) struct Places {
    /// Of their application IDs.
    prefix: String,
    pub known: BTreeMap<PartitionId, Place>,
}

impl Places {
    pub fn new(namespace: &str) -> Self {
        Self {
            prefix: format!("eventhub-capture/{}/", namespace.to_lowercase()),
            known: BTreeMap::new(),
        }
    }

    pub fn of(&self, partition: &PartitionId) -> Place {
        self.known.get(partition).copied().unwrap_or_default()
    }

    /// Other writers' are ignored.
    pub fn read(&mut self, app_id: &str, number: i64) {
        let rest = app_id.strip_prefix(&self.prefix).unwrap_or_default();
        if let [hub, id, name] = Vec::from_iter(rest.split('/'))[..] {
            let (hub, id) = (hub.into(), id.into());
            let place = self.known.entry(PartitionId { hub, id }).or_default();
            place.set(name, number);
        }
    }

    /// The `txn` actions that move a partition there. One that is new gets `known`, so that a later
    /// search for partitions need not go back to its files.
    pub fn changes(&self, partition: &PartitionId, to: Option<&Place>) -> Vec<(String, i64)> {
        let from = self.of(partition);
        let pairs = from
            .numbers()
            .into_iter()
            .zip(to.unwrap_or(&from).numbers());
        let changed = pairs.filter(|(old, new)| old != new);
        let changed = changed.map(|(_, (name, number))| (name, number.unwrap_or(0)));
        let is_new = !self.known.contains_key(partition);
        let (prefix, PartitionId { hub, id }) = (&self.prefix, partition);
        let all = changed.chain(is_new.then_some(("known", 1)));
        all.map(|(name, number)| (format!("{prefix}{hub}/{id}/{name}"), number))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(millisecond: i64) -> Timestamp {
        Timestamp::from_millisecond(millisecond).unwrap()
    }

    #[test]
    fn a_lower_number_is_a_new_hub_only_if_it_is_later() {
        let mut place = Place::default();
        assert_eq!(place.judge(7, at(5500)), Step::First);
        place.take(Step::First, 7, at(5500), at(5000));
        for (sequence, time, expected) in [
            (8, 5500, Step::Next),
            (10, 6000, Step::AfterGap),
            (7, 5500, Step::Duplicate),
            (3, 5000, Step::Duplicate),
            (7, 5501, Step::InNewHub),
            (0, 9000, Step::InNewHub),
        ] {
            assert_eq!(place.judge(sequence, at(time)), expected, "{sequence}");
        }
        assert_eq!(place.gap_before(Step::AfterGap, 10), Some((8, 9)));
        assert_eq!(place.gap_before(Step::InNewHub, 0), None);
        place.take(Step::InNewHub, 0, at(9000), at(9000));
        assert_eq!(place.judge(1, at(4000)), Step::Duplicate, "of the old hub");
        assert_eq!(
            place.judge(0, at(9400)),
            Step::Duplicate,
            "with milliseconds"
        );
    }

    /// Never edit these: they stand for what users' tables hold.
    #[test]
    fn a_place_is_stored_as_these_actions_and_only_what_changed_is_written() {
        let stored = [
            ("eventhub-capture/ns/hub/3/sequence", 0),
            ("eventhub-capture/ns/hub/3/enqueued", 2),
            ("eventhub-capture/ns/hub/3/file", 3),
            ("eventhub-capture/ns/hub/3/quiet", 4),
            ("eventhub-capture/ns/hub/3/reborn", 5),
            ("eventhub-capture/ns/hub/3/missing", 6),
            ("eventhub-capture/ns/hub/3/gap-first", 0),
            ("eventhub-capture/ns/hub/3/gap-last", 8),
            ("eventhub-capture/ns/hub/3/known", 1),
        ];
        let place = Place {
            sequence: Some(0),
            enqueued: 2,
            file: 3,
            quiet: 4,
            reborn: 5,
            missing: 6,
            gap: (0, 8),
        };
        let (hub, id) = ("hub".into(), "3".into());
        let (partition, mut places) = (PartitionId { hub, id }, Places::new("NS"));
        let owned = stored.map(|(id, number)| (id.to_owned(), number));
        assert_eq!(places.changes(&partition, Some(&place)), owned);
        for (id, number) in stored
            .into_iter()
            .chain([("eventhub-capture/other/hub/3/file", 9)])
        {
            places.read(id, number);
        }
        assert_eq!(places.known, BTreeMap::from([(partition.clone(), place)]));
        let moved = Place { file: 9, ..place };
        assert_eq!(
            places.changes(&partition, Some(&moved)),
            [(stored[2].0.into(), 9)]
        );
    }
}
