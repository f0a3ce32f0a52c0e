//! What each of an event's rows says of the event.

use jiff::Timestamp;

use crate::archive::{Event, Value, write_json_properties};

const PARTITION_KEY: &str = "x-opt-partition-key";

pub(super) struct Heading {
    pub sequence: i64,
    pub enqueued: Timestamp,
    /// Properties, system properties and key in one piece, since thousands wait for their batch.
    text: String,
    ends: [usize; 2],
    has_key: bool,
}

impl Heading {
    pub fn of(event: &Event) -> Self {
        let key = event
            .system_properties
            .iter()
            .find_map(|entry| match entry {
                (name, Value::Text(key)) if name == PARTITION_KEY => Some(key),
                _ => None,
            });
        let mut text = Vec::with_capacity(160);
        let ends = [&event.properties, &event.system_properties].map(|properties| {
            write_json_properties(&mut text, properties);
            text.len()
        });
        text.extend_from_slice(key.map_or(&[], String::as_bytes));
        Self {
            sequence: event.sequence,
            enqueued: event.enqueued,
            text: String::from_utf8(text).expect("JSON and the key are text"),
            ends,
            has_key: key.is_some(),
        }
    }

    pub fn properties(&self) -> &str {
        &self.text[..self.ends[0]]
    }

    pub fn system_properties(&self) -> &str {
        &self.text[self.ends[0]..self.ends[1]]
    }

    pub fn key(&self) -> Option<&str> {
        self.has_key.then(|| &self.text[self.ends[1]..])
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }
}
