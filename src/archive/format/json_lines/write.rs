use std::io;

use base64::display::Base64Display;
use base64::prelude::BASE64_STANDARD;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::archive::{Encoder, Event, Properties, Value};

const BUFFER_BYTES: usize = 128 << 10;

pub(crate) struct JsonLinesEncoder {
    lines: Vec<u8>,
    limit: usize,
}

impl JsonLinesEncoder {
    pub fn new(buffer: usize) -> Self {
        Self {
            lines: Vec::new(),
            limit: buffer.min(BUFFER_BYTES),
        }
    }
}

impl Encoder for JsonLinesEncoder {
    fn push(&mut self, event: &Event) {
        write_json_line(&mut self.lines, event).expect("memory takes any bytes, and keys are text");
    }

    fn is_full(&self) -> bool {
        self.lines.len() >= self.limit
    }

    fn held_back(&self) -> usize {
        self.lines.len()
    }

    fn buffer_bytes(&self) -> usize {
        self.lines.capacity()
    }

    fn free_buffer(&mut self) {
        self.lines.shrink_to_fit();
    }

    fn drain(&mut self, out: &mut Vec<u8>) -> io::Result<()> {
        out.reserve_exact(self.lines.len());
        out.append(&mut self.lines);
        // One huge event must not keep its memory for the rest of the window.
        self.lines.shrink_to(2 * self.limit);
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> io::Result<()> {
        self.drain(out)
    }
}

pub(crate) fn write_json_line(out: &mut impl io::Write, event: &Event) -> io::Result<()> {
    serde_json::to_writer(&mut *out, &Json(event))?;
    out.write_all(b"\n")
}

pub(crate) fn write_json_properties(out: &mut Vec<u8>, properties: &Properties) {
    serde_json::to_writer(out, &Json(properties))
        .expect("memory takes any bytes, and keys are text");
}

struct Json<'a, T: ?Sized>(&'a T);

impl Serialize for Json<'_, Event> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (event, mut line) = (self.0, serializer.serialize_map(None)?);
        line.serialize_entry("SequenceNumber", &event.sequence)?;
        line.serialize_entry("Offset", &event.offset)?;
        line.serialize_entry("EnqueuedTimeUtc", &format_args!("{:.3}", event.enqueued))?;
        line.serialize_entry("SystemProperties", &Json(&event.system_properties))?;
        line.serialize_entry("Properties", &Json(&event.properties))?;
        let body = event.body.as_deref();
        let text = body.map(|body| str::from_utf8(body).map_err(|_| body));
        match text.transpose() {
            Ok(text) => line.serialize_entry("Body", &text)?,
            Err(bytes) => line.serialize_entry("BodyBase64", &Json(bytes))?,
        }
        line.end()
    }
}

impl Serialize for Json<'_, Properties> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, Json(value))))
    }
}

/// What JSON has no form for goes into an object, which no property can be.
impl Serialize for Json<'_, Value> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Null => serializer.serialize_none(),
            Value::Long(number) => serializer.serialize_i64(*number),
            Value::Double(number) if number.is_finite() => serializer.serialize_f64(*number),
            Value::Double(number) => {
                let name = number.to_string().replace("inf", "Infinity");
                serializer.collect_map([("double", name)])
            }
            Value::Text(text) => serializer.serialize_str(text),
            Value::Bytes(bytes) => serializer.collect_map([("base64", Json(&bytes[..]))]),
        }
    }
}

impl Serialize for Json<'_, [u8]> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&Base64Display::new(self.0, &BASE64_STANDARD))
    }
}
