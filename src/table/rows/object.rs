//! Takes JSON apart one level at a time, leaving each value as its text.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::limits::{DEEPEST, MOST_FIELDS, MOST_RECORDS, TOO_MANY_FIELDS, TOO_MANY_RECORDS, Why};

const NOT_JSON: Why = "it is not valid JSON";
const NO_OBJECT: Why = "it is not a JSON object";
pub(super) const REPEATED_KEY: Why = "it has a key twice";

pub(super) type Field<'a> = (Cow<'a, str>, &'a str);

/// Replaces `fields` with the object's, repeated keys included.
pub(super) fn read_fields<'a>(json: &'a str, fields: &mut Vec<Field<'a>>) -> Result<(), Why> {
    fields.clear();
    let mut reader = serde_json::Deserializer::from_str(json);
    let read = reader.deserialize_map(Fields(fields));
    read.and_then(|()| reader.end())
        .map_err(|_| match fields.len() {
            0 if !json.starts_with('{') && is_valid(json) => NO_OBJECT,
            MOST_FIELDS => TOO_MANY_FIELDS,
            _ => NOT_JSON,
        })
}

/// `None` unless it is an object with each key once.
pub(super) fn distinct_fields(json: &str) -> Option<Vec<Field<'_>>> {
    let mut fields = Vec::new();
    read_fields(json, &mut fields).ok()?;
    are_distinct(fields.iter().map(|(key, _)| &**key)).then_some(fields)
}

pub(super) fn are_distinct<'a>(mut keys: impl ExactSizeIterator<Item = &'a str>) -> bool {
    keys.len() < 2 || {
        let mut seen = HashSet::with_capacity(keys.len());
        keys.all(|key| seen.insert(key))
    }
}

pub(super) fn elements(json: &str) -> Result<Vec<&str>, Why> {
    let (mut reader, mut elements) = (serde_json::Deserializer::from_str(json), Vec::new());
    let read = reader.deserialize_seq(Elements(&mut elements));
    match read.and_then(|()| reader.end()) {
        Ok(()) => Ok(elements),
        Err(_) if elements.len() == MOST_RECORDS => Err(TOO_MANY_RECORDS),
        Err(_) => Err(NOT_JSON),
    }
}

pub(super) fn is_valid(json: &str) -> bool {
    serde_json::from_str::<&RawValue>(json).is_ok()
}

/// `None` for any other value, and for half a surrogate pair, which is no text.
#[inline]
pub(super) fn string(json: &str) -> Option<Cow<'_, str>> {
    let inner = json.strip_prefix('"')?.strip_suffix('"')?;
    match contains(inner, b'\\') {
        true => serde_json::from_str(json).ok().map(Cow::Owned),
        false => Some(inner.into()),
    }
}

/// Without an early exit, so that it is vectorised, which is the quicker for a record's short texts.
#[inline]
pub(super) fn contains(text: &str, byte: u8) -> bool {
    text.bytes().fold(false, |found, it| found | (it == byte))
}

/// Raw values are read without a limit, which the engines that query them do have.
pub(super) fn is_too_deep(json: &str) -> bool {
    let opens = |byte: &u8| matches!(byte, b'[' | b'{');
    let count = |part: &[u8]| part.iter().fold(0_u8, |sum, it| sum + u8::from(opens(it)));
    let counts = json.as_bytes().chunks(192).map(count);
    if counts.map(usize::from).sum::<usize>() <= DEEPEST {
        return false;
    }
    let (mut depth, mut is_text, mut bytes) = (0_usize, false, json.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' if is_text => drop(bytes.next()),
            b'"' => is_text = !is_text,
            b'[' | b'{' if !is_text && depth == DEEPEST => return true,
            b'[' | b'{' if !is_text => depth += 1,
            b']' | b'}' if !is_text => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    false
}

/// Adds a field to an object that `out` has begun, or begins one if `out` is empty.
pub(super) fn write_field(out: &mut String, key: &str, value: &str) {
    out.push(if out.is_empty() { '{' } else { ',' });
    out.push_str(&serde_json::to_string(key).unwrap_or_default());
    out.push(':');
    out.push_str(value);
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

struct Fields<'a, 'b>(&'b mut Vec<Field<'a>>);

impl<'a> Visitor<'a> for Fields<'a, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some((Key(key), value)) = map.next_entry::<_, &RawValue>()? {
            if self.0.len() == MOST_FIELDS {
                return Err(M::Error::custom(TOO_MANY_FIELDS));
            }
            self.0.push((key, value.get()));
        }
        Ok(())
    }
}

struct Elements<'a, 'b>(&'b mut Vec<&'a str>);

impl<'a> Visitor<'a> for Elements<'a, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<S: SeqAccess<'a>>(self, mut array: S) -> Result<(), S::Error> {
        while let Some(element) = array.next_element::<&RawValue>()? {
            if self.0.len() == MOST_RECORDS {
                return Err(S::Error::custom(TOO_MANY_RECORDS));
            }
            self.0.push(element.get());
        }
        Ok(())
    }
}
