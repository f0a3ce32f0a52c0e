use std::collections::BTreeMap;
use std::fmt;
use std::io::BufRead;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::archive::format::decode_error::{DecodeError, LARGEST_EVENT, MOST_PROPERTIES};
use crate::archive::format::file_bytes::FileBytes;
use crate::archive::{Event, Properties, Value};

/// A control character takes six bytes.
const LONGEST_LINE: usize = 6 * LARGEST_EVENT;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
struct Line {
    sequence_number: i64,
    offset: String,
    enqueued_time_utc: Timestamp,
    #[serde(deserialize_with = "in_order")]
    system_properties: Properties,
    #[serde(deserialize_with = "in_order")]
    properties: Properties,
    body: Option<String>,
    body_base64: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Wrapped {
    Base64(String),
    Double(String),
}

pub(crate) async fn next_json_line(input: &mut FileBytes) -> Result<Option<Event>, DecodeError> {
    while input.remaining() > 0 {
        let start = input.position;
        let line = next_line(input).await?;
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        if !line.trim_ascii().is_empty() {
            return event(line).map(Some).ok_or_else(|| no_event(line, start));
        }
    }
    Ok(None)
}

/// A file that opens with another kind of record is another program's.
fn no_event(line: &[u8], start: u64) -> DecodeError {
    match serde_json::from_slice::<BTreeMap<String, IgnoredAny>>(line) {
        Ok(fields) if start == 0 && !fields.contains_key("SequenceNumber") => {
            DecodeError::foreign("its first record", fields.keys().map(String::as_str))
        }
        _ => DecodeError::Damaged(format!("the line at byte {start} is not an event")),
    }
}

async fn next_line(input: &mut FileBytes) -> Result<Vec<u8>, DecodeError> {
    let mut line = Vec::new();
    while input.remaining() > 0 && !line.ends_with(b"\n") {
        let piece = input.peek().await?;
        input.position += (&piece[..]).read_until(b'\n', &mut line).unwrap_or(0) as u64;
        if line.len() > LONGEST_LINE {
            return Err(DecodeError::too_large());
        }
    }
    Ok(line)
}

fn event(line: &[u8]) -> Option<Event> {
    let line: Line = serde_json::from_slice(line).ok()?;
    Some(Event {
        sequence: line.sequence_number,
        offset: line.offset,
        enqueued: line.enqueued_time_utc,
        system_properties: line.system_properties,
        properties: line.properties,
        body: match (line.body, line.body_base64) {
            (text, None) => text.map(Into::into),
            (None, Some(encoded)) => Some(BASE64_STANDARD.decode(encoded).ok()?.into()),
            (Some(_), Some(_)) => return None,
        },
    })
}

/// From its text, since `serde_json` may get the last bit of a double wrong.
fn value(json: &str) -> Option<Value> {
    Some(match json.as_bytes().first()? {
        b'n' => Value::Null,
        b'"' => Value::Text(serde_json::from_str(json).ok()?),
        b'{' => match serde_json::from_str(json).ok()? {
            Wrapped::Base64(encoded) => Value::Bytes(BASE64_STANDARD.decode(encoded).ok()?),
            Wrapped::Double(name) => Value::Double(name.parse().ok()?),
        },
        _ if json.contains(['.', 'e', 'E']) => Value::Double(json.parse().ok()?),
        _ => Value::Long(json.parse().ok()?),
    })
}

fn in_order<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Properties, D::Error> {
    deserializer.deserialize_map(InOrder)
}

struct InOrder;

impl<'de> Visitor<'de> for InOrder {
    type Value = Properties;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("properties")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Properties, A::Error> {
        let mut properties = Properties::new();
        while let Some((key, json)) = map.next_entry::<String, &RawValue>()? {
            let value = value(json.get()).filter(|_| properties.len() < MOST_PROPERTIES);
            let value = value.ok_or_else(|| A::Error::custom("not a property"))?;
            properties.push((key.into(), value));
        }
        Ok(properties)
    }
}
