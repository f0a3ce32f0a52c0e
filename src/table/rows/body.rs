//! Splits an event into its records, of which there is always at least one.

use std::io::Read;
use std::ops::Range;
use std::rc::Rc;

use encoding_rs::{Encoding, UTF_8};
use flate2::bufread::MultiGzDecoder;

use super::avro::AvroBodies;
use super::heading::Heading;
use super::limits::{
    LARGEST_TEXT, MOST_RECORDS, MOST_REPEATED_BYTES, TOO_DEEP, TOO_LARGE, TOO_MANY_RECORDS,
    TOO_MUCH_REPEATED, Why,
};
use super::object;
use super::record::{Content, Opened, PartitionId, Record};
use crate::archive::Event;

const NOT_UTF8: Why = "it is not UTF-8 text";
const BOM: char = '\u{feff}';

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum BodyFormat {
    Json,
    /// With the schema of bodies that are one datum.
    Avro(Option<String>),
    Text,
    Binary,
}

impl BodyFormat {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Json => "JSON",
            Self::Avro(_) => "Avro",
            Self::Text => "Text",
            Self::Binary => "Binary",
        }
    }
}

pub(crate) struct Splitter {
    format: BodyFormat,
    records_field: Option<String>,
    avro: AvroBodies,
}

struct Part {
    content: Content,
    siblings: Option<Rc<str>>,
}

impl Splitter {
    /// The error says what is wrong with the Avro schema.
    pub fn new(format: BodyFormat, records_field: Option<String>) -> Result<Self, String> {
        let schema = match &format {
            BodyFormat::Avro(schema) => schema.as_deref(),
            _ => None,
        };
        Ok(Self {
            avro: AvroBodies::new(schema, records_field.clone())?,
            format,
            records_field,
        })
    }

    pub fn split(
        &self,
        partition: Rc<PartitionId>,
        event: Event,
    ) -> impl Iterator<Item = Record> + use<> {
        let mut opened = Opened {
            partition,
            heading: Heading::of(&event),
            body: event.body.map(Vec::from),
            text: None,
            types: None,
        };
        let parts = self.open(&mut opened);
        let parts = parts.unwrap_or_else(|why| whole(Content::Unparsed(why)));
        let bytes =
            opened.body.as_ref().map_or(0, Vec::len) + opened.text.as_ref().map_or(0, String::len);
        let (of, count) = (Rc::new(opened), parts.len());
        (parts.into_iter().enumerate()).map(move |(index, Part { content, siblings })| Record {
            of: of.clone(),
            index,
            content,
            is_whole: count == 1 && siblings.is_none(),
            share: bytes / count,
            siblings,
        })
    }

    fn open(&self, opened: &mut Opened) -> Result<Vec<Part>, Why> {
        let body = opened.body.as_deref();
        match (&self.format, body) {
            (BodyFormat::Binary, _) | (BodyFormat::Text, None) => {
                return Ok(whole(Content::Binary));
            }
            (_, None) => return Err("the event has no body"),
            (BodyFormat::Text, _) => return take_text(opened).map(|()| whole(Content::Text)),
            (BodyFormat::Avro(_), Some(body)) => {
                let (text, types) = self.avro.to_json(body)?;
                (opened.text, opened.types) = (Some(text), Some(types));
            }
            (BodyFormat::Json, Some(body @ [0x1f, 0x8b, ..])) => {
                opened.text = Some(decode(&inflate(body)?)?);
            }
            (BodyFormat::Json, Some(body @ [0xfe | 0xff, ..])) => opened.text = Some(decode(body)?),
            (BodyFormat::Json, _) => take_text(opened)?,
        }
        let parts = self.parts(opened.text.as_deref().unwrap_or_default())?;
        if parts.len() > 1 {
            let siblings = parts.iter().flat_map(|it| &it.siblings).map(|it| it.len());
            let properties = opened.heading.bytes() * parts.len();
            if siblings.sum::<usize>() + properties > MOST_REPEATED_BYTES {
                return Err(TOO_MUCH_REPEATED);
            }
        }
        Ok(parts)
    }

    fn parts(&self, text: &str) -> Result<Vec<Part>, Why> {
        let json = trim(text.strip_prefix(BOM).unwrap_or(text));
        if object::is_too_deep(json) {
            return Err(TOO_DEEP);
        }
        let mut parts = Vec::new();
        let mut add = |document| self.add_document(text, document, &mut parts);
        if is_lines(json) {
            let mut lines = json.lines().map(trim).filter(|line| !line.is_empty());
            lines.try_for_each(add)?;
        } else if json.starts_with('[') {
            object::elements(json)?.into_iter().try_for_each(add)?;
        } else {
            add(json)?;
        }
        match parts.is_empty() {
            true => Err("it holds no record"),
            false => Ok(parts),
        }
    }

    fn add_document(&self, text: &str, document: &str, parts: &mut Vec<Part>) -> Result<(), Why> {
        let part = |json, siblings| Part {
            content: Content::Json(range_in(text, json)),
            siblings,
        };
        match (self.records_field.as_deref()).and_then(|name| unwrap_records(document, name)) {
            None => parts.push(part(document, None)),
            Some((array, siblings)) => {
                let records = object::elements(array)?;
                if records.is_empty() {
                    let (content, siblings) = (Content::Nothing, siblings.clone());
                    parts.push(Part { content, siblings });
                }
                parts.extend(records.into_iter().map(|it| part(it, siblings.clone())));
            }
        }
        (parts.len() <= MOST_RECORDS)
            .then_some(())
            .ok_or(TOO_MANY_RECORDS)
    }
}

fn whole(content: Content) -> Vec<Part> {
    let siblings = None;
    vec![Part { content, siblings }]
}

/// Without a copy.
fn take_text(opened: &mut Opened) -> Result<(), Why> {
    match String::from_utf8(opened.body.take().unwrap_or_default()) {
        Ok(text) => opened.text = Some(text),
        Err(error) => opened.body = Some(error.into_bytes()),
    }
    opened.text.as_ref().map(drop).ok_or(NOT_UTF8)
}

fn decode(bytes: &[u8]) -> Result<String, Why> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
    text.map(String::from).ok_or(NOT_UTF8)
}

fn inflate(body: &[u8]) -> Result<Vec<u8>, Why> {
    let mut plain = Vec::new();
    let mut reader = MultiGzDecoder::new(body).take(LARGEST_TEXT as u64 + 1);
    match reader.read_to_end(&mut plain) {
        Ok(..=LARGEST_TEXT) => Ok(plain),
        Ok(_) => Err(TOO_LARGE),
        Err(_) => Err("it is not valid gzip"),
    }
}

fn trim(json: &str) -> &str {
    json.trim_matches([' ', '\t', '\r', '\n'])
}

/// Lines, one of which is a whole record, as opposed to one value that is spread over them.
fn is_lines(json: &str) -> bool {
    let is_record = |line: &str| line.starts_with('{') && object::is_valid(line);
    object::contains(json, b'\n') && !object::is_valid(json) && json.lines().any(is_record)
}

/// The array under `name`, and the fields beside it. `None` if there is no such array.
fn unwrap_records<'a>(document: &'a str, name: &str) -> Option<(&'a str, Option<Rc<str>>)> {
    let fields = object::distinct_fields(document)?;
    let (_, array) = (fields.iter()).find(|(key, value)| key == name && value.starts_with('['))?;
    let mut siblings = String::new();
    for (key, value) in fields.iter().filter(|(key, _)| key != name) {
        object::write_field(&mut siblings, key, value);
    }
    Some((
        array,
        (!siblings.is_empty()).then(|| (siblings + "}").into()),
    ))
}

/// `part` is a slice of `text`.
fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr() as usize - text.as_ptr() as usize;
    start..start + part.len()
}
