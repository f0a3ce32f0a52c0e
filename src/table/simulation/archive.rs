//! An archive that grows as Azure's Capture or ours would make it.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use jiff::{SignedDuration, Timestamp};
use rand::RngExt;
use rand::rngs::StdRng;
use serde_json::json;

use super::world::World;
use crate::archive::{ArchiveEnd, Encoding, Event, NameFormat, Value};
use crate::table::rows::PartitionId;

pub const NAMESPACE: &str = "ns";
pub const FORMATS: [&str; 2] = [
    "{Namespace}/{EventHub}/{PartitionId}/{Year}/{Month}/{Day}/{Hour}/{Minute}/{Second}",
    "{Year}{Month}{Day}/{Hour}/{Namespace}/{EventHub}/{Minute}{Second}-{PartitionId}",
];
const ENCODINGS: [Encoding; 4] = [
    Encoding::Avro,
    Encoding::AvroDeflate,
    Encoding::Parquet,
    Encoding::JsonLines,
];

pub struct Archive {
    pub files: BTreeMap<String, Bytes>,
    pub partitions: Vec<Partition>,
    /// Whether our capture writes it, so that there are checkpoints.
    pub is_ours: bool,
    /// Of the records that the table is to have.
    pub expected: BTreeSet<String>,
    pub missing_events: u64,
    /// A file's name, with the bytes that it should have.
    pub damaged: Option<(String, Bytes)>,
}

pub struct Partition {
    pub id: PartitionId,
    pub end: ArchiveEnd,
    format: usize,
    name_time: Timestamp,
    incarnation: u32,
    last_events: Vec<Event>,
}

impl Archive {
    pub fn new(dice: &mut StdRng, now: Timestamp) -> Self {
        let partition = |(hub, id): (&str, &str)| Partition {
            id: PartitionId {
                hub: hub.into(),
                id: id.into(),
            },
            end: ArchiveEnd {
                next_sequence: dice.random_range(0..2) * 70,
                ..ArchiveEnd::default()
            },
            format: 0,
            name_time: now - SignedDuration::from_hours(2),
            incarnation: 0,
            last_events: Vec::new(),
        };
        Self {
            files: BTreeMap::new(),
            partitions: [("a", "0"), ("a", "1"), ("b", "0")].map(partition).into(),
            is_ours: dice.random(),
            expected: BTreeSet::new(),
            missing_events: 0,
            damaged: None,
        }
    }
}

impl World {
    /// A new hub begins only while nobody lists: one file of it that a listing missed, and another
    /// that happened to go on with the old hub's numbers, would look like no change at all.
    pub fn grow_archive(&mut self, is_calm: bool) {
        let index = self.dice.random_range(0..self.archive.partitions.len());
        for _ in 0..self.dice.random_range(1..4) {
            let step = [1, 60, 300, 2400, 9000][self.dice.random_range(0..5)];
            let partition = &mut self.archive.partitions[index];
            let time = partition.name_time + SignedDuration::from_secs(step);
            if time > self.now {
                continue;
            }
            partition.name_time = time;
            let has_events = !partition.last_events.is_empty();
            match self.dice.random_range(0..20) {
                0..4 => drop(self.publish(index, time, &[])),
                4 if has_events => {
                    self.meet("a second copy");
                    let events = self.archive.partitions[index].last_events.clone();
                    self.publish(index, time, &events);
                }
                turn => {
                    self.surprise(index, turn, has_events, is_calm);
                    self.publish_events(index, time, is_calm);
                }
            }
        }
    }

    fn surprise(&mut self, index: usize, turn: u32, has_events: bool, is_calm: bool) {
        let partition = &mut self.archive.partitions[index];
        match turn {
            5 if has_events => {
                partition.end.next_sequence += 3;
                self.archive.missing_events += 3;
                self.meet("a gap");
            }
            6 if has_events && is_calm => {
                (partition.end.next_sequence, partition.incarnation) =
                    (0, partition.incarnation + 1);
                self.meet("a recreated hub");
            }
            7 => {
                // To go back, another's archive needs an edit of the table's spec.
                partition.format = if self.archive.is_ours {
                    1 - partition.format
                } else {
                    1
                };
                self.meet("a changed name format");
            }
            _ => {}
        }
    }

    fn publish_events(&mut self, index: usize, time: Timestamp, is_calm: bool) {
        let count = self.dice.random_range(1..4);
        let events = Vec::from_iter((0..count).map(|turn| self.event(index, time, turn)));
        let name = self.publish(index, time, &events);
        self.archive.partitions[index].last_events = events;
        if is_calm && self.archive.damaged.is_none() && self.chance(0.05) {
            self.meet("a damaged file");
            let whole = self.archive.files[&name].clone();
            self.archive
                .files
                .insert(name.clone(), whole.slice(..whole.len() - 3));
            self.archive.damaged = Some((name, whole));
        } else if self.archive.is_ours && self.chance(0.1) {
            self.meet("a stray empty file");
            let name = self.name(index, time + SignedDuration::from_secs(599), Encoding::Avro);
            self.archive
                .files
                .entry(name)
                .or_insert_with(|| encode(Encoding::Avro, &[]));
        }
    }

    pub fn restore_damaged_file(&mut self) {
        self.archive.files.extend(self.archive.damaged.take());
    }

    /// Its fields come and go and change their types, so that writers disagree about columns.
    fn event(&mut self, index: usize, time: Timestamp, turn: i64) -> Event {
        let partition = &mut self.archive.partitions[index];
        let (sequence, PartitionId { hub, id }) = (partition.end.next_sequence, &partition.id);
        partition.end.next_sequence += 1;
        let records = Vec::from_iter((0..self.dice.random_range(1..3)).map(|record| {
            let id = format!("{hub}/{id}/{}/{sequence}/{record}", partition.incarnation);
            self.archive.expected.insert(id.clone());
            let value = if self.dice.random() {
                json!(1)
            } else {
                json!("one")
            };
            json!({"id": id, format!("f{}", self.dice.random_range(0..4)): value})
        }));
        let enqueued = time + SignedDuration::from_millis(1 + turn);
        Event {
            sequence,
            enqueued,
            system_properties: vec![(
                "x-opt-enqueued-time".into(),
                Value::Long(enqueued.as_millisecond()),
            )],
            body: Some(json!(records).to_string().into()),
            ..Event::default()
        }
    }

    fn name(&self, index: usize, time: Timestamp, encoding: Encoding) -> String {
        let Partition { id, format, .. } = &self.archive.partitions[index];
        let format = NameFormat::new(FORMATS[*format], NAMESPACE, &id.hub).unwrap();
        format.name(&id.id, time, encoding)
    }

    fn publish(&mut self, index: usize, time: Timestamp, events: &[Event]) -> String {
        let encoding = ENCODINGS[self.dice.random_range(0..ENCODINGS.len())];
        let name = self.name(index, time, encoding);
        self.say(format_args!(
            "{name} has {:?}",
            Vec::from_iter(events.iter().map(|it| it.sequence))
        ));
        assert!(
            self.archive
                .files
                .insert(name.clone(), encode(encoding, events))
                .is_none()
        );
        let Partition { end, format, .. } = &mut self.archive.partitions[index];
        end.name_time = Some(time);
        if !end.name_formats.iter().any(|it| it == FORMATS[*format]) {
            end.name_formats.push(FORMATS[*format].into());
        }
        name
    }
}

pub fn encode(encoding: Encoding, events: &[Event]) -> Bytes {
    let (mut encoder, mut file) = (encoding.encoder([7; 16], 1 << 16), Vec::new());
    events.iter().for_each(|event| encoder.push(event));
    encoder.finish(&mut file).unwrap();
    file.into()
}
