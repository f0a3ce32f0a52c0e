//! Which events `cat` and `replay` take, by what they carry.

use crate::archive::{Event, Properties, Value};

/// An AMQP sender's key, and a Kafka sender's.
const KEYS: [&str; 2] = ["x-opt-partition-key", "x-opt-kafka-key"];

#[derive(clap::Args, Default)]
#[group(id = "selection")]
pub(in crate::cli) struct Selection {
    /// Only events with this partition key or Kafka key; repeat for any of several
    #[arg(long = "key", value_name = "KEY")]
    keys: Vec<String>,
    /// Only events with this property; repeat for all of several names, or any of one name's values
    #[arg(long = "property", value_name = "NAME=VALUE", value_parser = property)]
    properties: Vec<(String, String)>,
}

fn property(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(name, _)| !name.is_empty());
    let (name, value) = parts.ok_or("give a name, = and a value, such as unit=celsius")?;
    Ok((name.into(), value.into()))
}

impl Selection {
    pub fn takes(&self, event: &Event) -> bool {
        let has_key = |key: &String| {
            let mut keys = KEYS
                .iter()
                .filter_map(|it| find(&event.system_properties, it));
            keys.any(|value| is_written(value, key))
        };
        let has_property = |(name, _): &(String, String)| {
            let value = find(&event.properties, name);
            let value = value.or_else(|| find(&event.system_properties, name));
            let mut allowed = self.properties.iter().filter(|(other, _)| other == name);
            value.is_some_and(|value| allowed.any(|(_, text)| is_written(value, text)))
        };
        (self.keys.is_empty() || self.keys.iter().any(has_key))
            && self.properties.iter().all(has_property)
    }

    /// For a command that took no event, so that a mistyped value doesn't pass for an answer.
    pub fn warn_of_no_match(&self, events_read: u64) {
        if events_read > 0 && !(self.keys.is_empty() && self.properties.is_empty()) {
            tracing::warn!(
                "no event matches --key and --property, of {events_read} read. Names and values must match \
                 whole, letter case included"
            );
        }
    }
}

/// The last of equal names stands, as it does for a reader of JSON or Parquet.
fn find<'a>(properties: &'a Properties, name: &str) -> Option<&'a Value> {
    let found = properties.iter().rfind(|(key, _)| key == name);
    found.map(|(_, value)| value)
}

/// A command line has no types, and Kafka's keys and headers arrive as bytes.
fn is_written(value: &Value, text: &str) -> bool {
    match value {
        Value::Null => text == "null",
        Value::Long(number) => text.parse() == Ok(*number),
        Value::Double(number) => (text.parse::<f64>())
            .is_ok_and(|given| given == *number || (given.is_nan() && number.is_nan())),
        Value::Text(own) => own == text,
        Value::Bytes(bytes) => bytes == text.as_bytes(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn takes(keys: &[&str], properties: &[&str]) -> bool {
        let event = Event {
            system_properties: vec![
                ("x-opt-kafka-key".into(), Value::Bytes("é".into())),
                ("message-id".into(), Value::Text("m".into())),
                ("subject".into(), Value::Text("hidden".into())),
            ],
            properties: vec![
                ("subject".into(), Value::Text("a=b".into())),
                ("long".into(), Value::Long(9_007_199_254_740_993)),
                ("double".into(), Value::Double(1.0)),
                ("nan".into(), Value::Double(f64::NAN)),
                ("nothing".into(), Value::Null),
                ("empty".into(), Value::Text(String::new())),
            ],
            ..Event::default()
        };
        let selection = Selection {
            keys: keys.iter().map(ToString::to_string).collect(),
            properties: properties.iter().map(|it| property(it).unwrap()).collect(),
        };
        selection.takes(&event)
    }

    #[test]
    fn a_value_is_read_as_the_type_that_the_event_has() {
        for given in [
            "subject=a=b",
            "message-id=m",
            "long=9007199254740993",
            "double=1",
            "double=1.0",
            "nan=NaN",
            "nothing=null",
            "empty=",
        ] {
            assert!(takes(&[], &[given]), "{given}");
        }
        for given in [
            "subject=hidden",
            "Subject=a=b",
            "long=9007199254740992",
            "nothing=",
            "absent=",
            "absent=null",
        ] {
            assert!(!takes(&[], &[given]), "{given}");
        }
        assert!(property("name").is_err() && property("=value").is_err());
    }

    #[test]
    fn every_name_must_match_and_any_of_its_values_may() {
        assert!(takes(&[], &[]));
        assert!(takes(&["x", "é"], &["double=2", "double=1", "empty="]));
        assert!(!takes(&["x"], &["double=1"]));
        assert!(!takes(&["é"], &["double=1", "empty=x"]));
    }
}
