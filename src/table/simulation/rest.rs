//! A steady archive: what a table lists to follow it, and how often.

use jiff::{SignedDuration, Timestamp};

use super::archive::{FORMATS, NAMESPACE, Partition, encode};
use super::scenario::Process;
use super::store::Store;
use super::world::Shared;
use crate::archive::{Encoding, Event, NameFormat};

const PARTITIONS: [(&str, &str); 3] = [("a", "0"), ("a", "1"), ("b", "0")];

struct Steady {
    world: Shared,
    format: &'static str,
    sequence: i64,
}

impl Steady {
    fn new(format: &'static str) -> Self {
        let world = Shared::new(0, None, false);
        world.lock().archive.is_ours = false;
        Self {
            world,
            format,
            sequence: 0,
        }
    }

    fn start(&self) -> Process {
        Process::start(Store::reliable(&self.world), 0, 1)
    }

    /// One event for each partition.
    fn archive(&mut self, time: Timestamp) {
        self.archive_events(time, &[self.sequence]);
        self.sequence += 1;
    }

    fn archive_events(&self, time: Timestamp, sequences: &[i64]) {
        for (hub, id) in PARTITIONS {
            let events = Vec::from_iter(sequences.iter().map(|&sequence| Event {
                sequence,
                enqueued: time,
                body: Some(format!(r#"{{"id": "{hub}/{id}/{sequence}/{time}"}}"#).into()),
                ..Event::default()
            }));
            let name = NameFormat::new(self.format, NAMESPACE, hub).unwrap().name(
                id,
                time,
                Encoding::Avro,
            );
            self.world
                .lock()
                .archive
                .files
                .insert(name, encode(Encoding::Avro, &events));
        }
    }

    fn archive_now(&mut self) {
        self.world.lock().wait(60);
        let now = self.world.lock().now;
        self.archive(now);
    }

    fn calls_of_round(&self, process: &mut Process) -> Vec<&'static str> {
        self.world.lock().run.calls.clear();
        process.round(false);
        let world = self.world.lock();
        assert_eq!(world.history.added.len() as i64, 3 * self.sequence);
        world.run.calls.clone()
    }
}

fn count(calls: &[&str], kind: &str) -> usize {
    calls.iter().filter(|it| it.starts_with(kind)).count()
}

#[test]
fn a_restart_lists_an_old_archive_as_often_as_a_new_one() {
    for format in FORMATS {
        let listings = |days: &[i64]| {
            let mut steady = Steady::new(format);
            let now = steady.world.lock().now;
            for days in days {
                steady.archive(now - SignedDuration::from_hours(24 * days));
            }
            steady.archive_now();
            steady.calls_of_round(&mut steady.start());
            steady.archive_now();
            count(
                &steady.calls_of_round(&mut steady.start()),
                "list the archive",
            )
        };
        assert_eq!(
            listings(&[360, 200, 100, 40, 20, 5, 4, 3, 2, 1]),
            listings(&[]),
            "{format}"
        );
    }
}

#[test]
fn a_name_format_that_came_and_went_during_a_round_leaves_no_gap() {
    fn change_twice(shared: &Shared, call: &'static str) {
        let mut world = shared.lock();
        let formats = &mut world.archive.partitions[0].end.name_formats;
        if call == "list the archive" && formats.is_empty() {
            for partition in &mut world.archive.partitions {
                partition.end.name_formats = FORMATS.map(String::from).into();
            }
        }
    }
    let mut steady = Steady::new(FORMATS[0]);
    for format in [FORMATS[0], FORMATS[1], FORMATS[0]] {
        steady.format = format;
        steady.archive_now();
    }
    steady.world.lock().archive.is_ours = true;
    let store = Store {
        meanwhile: Some(change_twice),
        ..Store::reliable(&steady.world)
    };

    Process::start(store, 0, 1).round(false);

    assert_eq!(steady.world.lock().history.added.len(), 9);
}

#[test]
fn a_stray_empty_file_hides_no_file_of_a_recreated_hub() {
    let steady = Steady::new(FORMATS[0]);
    steady.world.lock().archive.is_ours = true;
    let commit = |sequences: &[i64]| {
        steady.world.lock().wait(60);
        let now = steady.world.lock().now;
        steady.archive_events(now, sequences);
        for Partition { end, .. } in &mut steady.world.lock().archive.partitions {
            (end.next_sequence, end.name_time) = (sequences.last().unwrap() + 1, Some(now));
        }
        now
    };
    let stray = commit(&[0, 1, 2]) + SignedDuration::from_mins(10);
    steady.archive_events(stray, &[]);
    let mut process = steady.start();
    process.round(false);

    commit(&[3]);
    commit(&[0]);
    process.round(false);

    assert_eq!(steady.world.lock().history.added.len(), 3 * 5);
}

/// With a file for each of `files`, whose hub the capture finds to be compacted once the table lists.
fn missing_events(files: &[&[i64]], is_compacted: bool) -> u64 {
    fn find_compacted(shared: &Shared, call: &'static str) {
        for partition in &mut shared.lock().archive.partitions {
            partition.end.compacted |= call == "list the archive";
        }
    }
    let steady = Steady::new(FORMATS[0]);
    steady.world.lock().archive.is_ours = true;
    for sequences in files {
        steady.world.lock().wait(60);
        let now = steady.world.lock().now;
        steady.archive_events(now, sequences);
    }
    let store = Store {
        meanwhile: is_compacted.then_some(find_compacted as _),
        ..Store::reliable(&steady.world)
    };
    let mut process = Process::start(store, 0, 1);
    process.round(false);
    assert_eq!(
        steady.world.lock().history.added.len(),
        3 * files.concat().len()
    );
    let progress = process.cx.progress.lock();
    progress.contents.as_ref().unwrap().missing_events
}

#[test]
fn a_hub_that_is_found_compacted_during_a_round_has_no_gap_between_files() {
    assert_eq!(missing_events(&[&[0], &[3]], false), 3 * 2);
    assert_eq!(missing_events(&[&[0], &[3]], true), 0);
}

#[test]
fn a_hub_that_is_found_compacted_during_a_round_has_no_gap_within_a_file() {
    assert_eq!(missing_events(&[&[0, 3, 5]], false), 3 * 3);
    assert_eq!(missing_events(&[&[0, 3, 5]], true), 0);
}

#[test]
fn at_rest_a_round_writes_nothing_and_lists_once_for_each_partition_or_once_for_a_capture() {
    for is_ours in [false, true] {
        let mut steady = Steady::new(FORMATS[usize::from(!is_ours)]);
        steady.archive_now();
        let mut world = steady.world.lock();
        let now = world.now;
        world.archive.is_ours = is_ours;
        for partition in &mut world.archive.partitions {
            (partition.end.next_sequence, partition.end.name_time) = (1, Some(now));
        }
        drop(world);
        let mut process = steady.start();
        steady.calls_of_round(&mut process);
        steady.calls_of_round(&mut process);
        steady.world.lock().wait(300);
        let calls = steady.calls_of_round(&mut process);
        assert_eq!(
            count(&calls, "list"),
            if is_ours { 1 } else { PARTITIONS.len() }
        );
        assert_eq!(count(&calls, "create") + count(&calls, "put"), 0);
    }
}
