//! Takes events apart into the schema's leaf columns, and puts them together again.

use std::collections::HashMap;

use jiff::Timestamp;

use super::column::Column;
use crate::archive::format::decode_error::MOST_PROPERTIES;
use crate::archive::{Event, Properties, Value};

/// The definition levels of a map's value: how much of the path to a field exists.
const NO_ENTRY: i16 = 0;
const NULL: i16 = 1;
const OTHER: i16 = 2;
const SET: i16 = 3;

#[derive(Default)]
pub(super) struct Rows {
    sequence: Column,
    offset: Column,
    enqueued: Column,
    system_properties: Map,
    properties: Map,
    body: Column,
}

#[derive(Default)]
struct Map {
    keys: Column,
    /// long, double, string, bytes
    fields: [Column; 4],
}

impl Rows {
    /// In the schema's order.
    pub fn columns(&mut self) -> impl Iterator<Item = &mut Column> {
        let maps = [&mut self.system_properties, &mut self.properties];
        let maps = maps.map(|map| [&mut map.keys].into_iter().chain(&mut map.fields));
        [&mut self.sequence, &mut self.offset, &mut self.enqueued]
            .into_iter()
            .chain(maps.into_iter().flatten())
            .chain([&mut self.body])
    }

    pub fn push(&mut self, event: &Event) {
        let sequence = event.sequence.to_le_bytes();
        let time = event.enqueued.as_millisecond().to_le_bytes();
        let offset = event.offset.as_bytes();
        self.sequence.push_levels(0, 0).push_number(sequence);
        self.offset.push_levels(0, 0).push_bytes(offset);
        self.enqueued.push_levels(0, 0).push_number(time);
        self.system_properties.push(&event.system_properties);
        self.properties.push(&event.properties);
        self.body.push_levels(0, event.body.is_some().into());
        if let Some(body) = &event.body {
            self.body.push_bytes(body);
        }
    }

    /// `None` where the columns don't fit together.
    pub fn next_event(&mut self) -> Option<Event> {
        for column in [&mut self.sequence, &mut self.offset, &mut self.enqueued] {
            column.next_levels(0)?;
        }
        let time = i64::from_le_bytes(self.enqueued.next_number()?);
        Some(Event {
            sequence: i64::from_le_bytes(self.sequence.next_number()?),
            offset: self.offset.next_text()?,
            enqueued: Timestamp::from_millisecond(time).ok()?,
            system_properties: self.system_properties.next_properties()?,
            properties: self.properties.next_properties()?,
            body: match self.body.next_levels(0)? {
                0 => None,
                _ => Some(self.body.next_bytes()?.to_vec().into()),
            },
        })
    }
}

impl Map {
    fn push(&mut self, properties: &Properties) {
        if properties.is_empty() {
            for column in [&mut self.keys].into_iter().chain(&mut self.fields) {
                column.push_levels(0, NO_ENTRY);
            }
        }
        // DuckDB refuses a map that repeats a key. The last one stays, as with Avro's readers.
        let last: HashMap<_, _> = properties.iter().map(|(key, _)| key).zip(0..).collect();
        let entries = properties.iter().zip(0_usize..);
        let entries = entries.filter(|((key, _), index)| last.get(key) == Some(index));
        for (position, ((key, value), _)) in entries.enumerate() {
            self.push_entry((position > 0).into(), key, value);
        }
    }

    fn push_entry(&mut self, repetition: i16, key: &str, value: &Value) {
        let keys = self.keys.push_levels(repetition, 1);
        keys.push_bytes(key.as_bytes());
        for (field, column) in self.fields.iter_mut().enumerate() {
            let mut level = SET;
            match (field, value) {
                (0, Value::Long(number)) => column.push_number(number.to_le_bytes()),
                (1, Value::Double(number)) => column.push_number(number.to_le_bytes()),
                (2, Value::Text(text)) => column.push_bytes(text.as_bytes()),
                (3, Value::Bytes(bytes)) => column.push_bytes(bytes),
                (_, Value::Null) => level = NULL,
                _ => level = OTHER,
            }
            column.push_levels(repetition, level);
        }
    }

    fn next_properties(&mut self) -> Option<Properties> {
        let mut properties = Properties::new();
        while properties.is_empty() || (self.keys.repeats() && properties.len() < MOST_PROPERTIES) {
            let repetition = (!properties.is_empty()).into();
            let has_entry = self.keys.next_levels(repetition)? > NO_ENTRY;
            let levels = self.fields.each_mut();
            let [a, b, c, d] = levels.map(|column| column.next_levels(repetition));
            let [long, double, string, bytes] = &mut self.fields;
            let value = match (has_entry, [a?, b?, c?, d?]) {
                (false, levels) if levels == [NO_ENTRY; 4] && repetition == 0 => break,
                (true, [NULL, NULL, NULL, NULL]) => Value::Null,
                (true, [SET, OTHER, OTHER, OTHER]) => {
                    Value::Long(i64::from_le_bytes(long.next_number()?))
                }
                (true, [OTHER, SET, OTHER, OTHER]) => {
                    Value::Double(f64::from_le_bytes(double.next_number()?))
                }
                (true, [OTHER, OTHER, SET, OTHER]) => Value::Text(string.next_text()?),
                (true, [OTHER, OTHER, OTHER, SET]) => Value::Bytes(bytes.next_bytes()?.into()),
                _ => return None,
            };
            properties.push((self.keys.next_text()?.into(), value));
        }
        Some(properties)
    }
}
