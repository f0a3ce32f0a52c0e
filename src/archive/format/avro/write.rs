//! Writes the header and the records directly.
//!
//! `apache-avro` can't write Azure's header (it reorders the schema and leaves out a null codec),
//! and builds or walks a tree of values for each record, which is the hottest path that we have.

use std::io;

use bytes::Bytes;
use jiff::Timestamp;
use zlib_rs::{DeflateConfig, ReturnCode};

use super::schema::{DATE_FORMAT, SCHEMA};
use crate::archive::{Encoder, Event, Properties, Value};

/// Readers hold one block at a time. Azure's are about this large.
const BLOCK_BYTES: usize = 128 << 10;
/// From this size on, it is cheaper to keep a body than to copy it twice.
const LARGE_BODY: usize = 8 << 10;

pub(crate) struct AvroEncoder {
    deflate: bool,
    marker: [u8; 16],
    block_bytes: usize,
    header_written: bool,
    /// Without the large bodies.
    records: Vec<u8>,
    /// Each with its place in `records`. None if they are to be compressed.
    large_bodies: Vec<(usize, Bytes)>,
    large_bytes: usize,
    count: i64,
    /// Neighbouring events share their second, and so its text.
    date: Option<(i64, String)>,
}

impl AvroEncoder {
    pub fn new(deflate: bool, marker: [u8; 16], buffer: usize) -> Self {
        Self {
            deflate,
            marker,
            block_bytes: buffer.min(BLOCK_BYTES),
            header_written: false,
            records: Vec::new(),
            large_bodies: Vec::new(),
            large_bytes: 0,
            count: 0,
            date: None,
        }
    }

    fn write_header(&mut self, out: &mut Vec<u8>) {
        out.extend_from_slice(b"Obj\x01");
        long(out, 2);
        let codec = if self.deflate { "deflate" } else { "null" };
        for text in ["avro.codec", codec, "avro.schema", SCHEMA] {
            bytes(out, text.as_bytes());
        }
        long(out, 0);
        out.extend_from_slice(&self.marker);
        self.header_written = true;
    }

    fn record_bytes(&self) -> usize {
        self.records.len() + self.large_bytes
    }

    fn write_block(&mut self, out: &mut Vec<u8>) {
        if !self.header_written {
            self.write_header(out);
        }
        // With two numbers and the marker.
        out.reserve_exact(self.record_bytes() + 36);
        long(out, self.count);
        long(out, self.record_bytes() as i64);
        let mut written = 0;
        for (place, body) in self.large_bodies.drain(..) {
            out.extend_from_slice(&self.records[written..place]);
            out.extend_from_slice(&body);
            written = place;
        }
        out.extend_from_slice(&self.records[written..]);
        out.extend_from_slice(&self.marker);
        (self.count, self.large_bytes) = (0, 0);
        self.records.clear();
        // One huge event must not keep its memory for the rest of the window.
        self.records.shrink_to(2 * self.block_bytes);
    }

    fn write_date(&mut self, time: Timestamp) {
        let second = time.as_millisecond().div_euclid(1000);
        self.date.take_if(|(known, _)| *known != second);
        let (_, text) = self
            .date
            .get_or_insert_with(|| (second, time.strftime(DATE_FORMAT).to_string()));
        bytes(&mut self.records, text.as_bytes());
    }
}

impl Encoder for AvroEncoder {
    fn push(&mut self, event: &Event) {
        long(&mut self.records, event.sequence);
        bytes(&mut self.records, event.offset.as_bytes());
        self.write_date(event.enqueued);
        let out = &mut self.records;
        // The schema has no null among the system properties.
        map(out, &event.system_properties, |out| text(out, "null"));
        map(out, &event.properties, |out| long(out, 4));
        match &event.body {
            None => long(out, 0),
            Some(body) if body.len() >= LARGE_BODY && !self.deflate => {
                long(out, 1);
                long(out, body.len() as i64);
                self.large_bodies.push((out.len(), body.clone()));
                self.large_bytes += body.len();
            }
            Some(body) => {
                long(out, 1);
                bytes(out, body);
            }
        }
        self.count += 1;
    }

    fn is_full(&self) -> bool {
        self.record_bytes() >= self.block_bytes
    }

    fn held_back(&self) -> usize {
        if self.deflate { 0 } else { self.record_bytes() }
    }

    fn buffer_bytes(&self) -> usize {
        self.records.capacity() + self.large_bytes
    }

    fn free_buffer(&mut self) {
        self.records.shrink_to_fit();
    }

    fn drain(&mut self, out: &mut Vec<u8>) -> io::Result<()> {
        if self.count == 0 {
            return Ok(());
        }
        if self.deflate {
            deflate(&mut self.records)?;
        }
        self.write_block(out);
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> io::Result<()> {
        self.drain(out)?;
        if !self.header_written {
            // Azure's empty file has one block of no bytes, which is no valid deflate stream.
            self.deflate = false;
            self.write_block(out);
        }
        Ok(())
    }
}

/// At the default level: an archive is paid for long after the CPU that wrote it.
fn deflate(data: &mut Vec<u8>) -> io::Result<()> {
    let without_header = DeflateConfig {
        window_bits: -15,
        ..DeflateConfig::default()
    };
    let mut room = vec![0; zlib_rs::compress_bound(data.len())];
    match zlib_rs::compress_slice(&mut room, data, without_header) {
        (compressed, ReturnCode::Ok) => compressed[..].clone_into(data),
        (_, code) => return Err(io::Error::other(format!("deflate failed with {code:?}"))),
    }
    Ok(())
}

fn map(out: &mut Vec<u8>, entries: &Properties, null: impl Fn(&mut Vec<u8>)) {
    if !entries.is_empty() {
        long(out, entries.len() as i64);
    }
    for (key, value) in entries {
        bytes(out, key.as_bytes());
        // Each value begins with its index in the schema's union.
        match value {
            Value::Long(number) => {
                long(out, 0);
                long(out, *number);
            }
            Value::Double(number) => {
                long(out, 1);
                out.extend_from_slice(&number.to_le_bytes());
            }
            Value::Text(value) => text(out, value),
            Value::Bytes(value) => {
                long(out, 3);
                bytes(out, value);
            }
            Value::Null => null(out),
        }
    }
    long(out, 0);
}

fn text(out: &mut Vec<u8>, value: &str) {
    long(out, 2);
    bytes(out, value.as_bytes());
}

fn bytes(out: &mut Vec<u8>, value: &[u8]) {
    long(out, value.len() as i64);
    out.extend_from_slice(value);
}

fn long(out: &mut Vec<u8>, value: i64) {
    let mut zigzag = ((value << 1) ^ (value >> 63)) as u64;
    while zigzag >= 0x80 {
        out.push(zigzag as u8 | 0x80);
        zigzag >>= 7;
    }
    out.push(zigzag as u8);
}
