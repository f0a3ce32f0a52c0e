//! Reads a container file one record at a time.
//!
//! `apache-avro` holds a whole block, and Azure may write a file of 500 MB as a single one. It also
//! loses the order of properties.

use serde_json::Value as Json;
use zlib_rs::{Inflate, InflateFlush, Status};

use super::record::{Cursor, LastDate, Stop};
use super::schema::SCHEMA;
use crate::archive::Event;
use crate::archive::format::decode_error::{DecodeError, LARGEST_EVENT};
use crate::archive::format::file_bytes::FileBytes;

/// How much of a block is unpacked at a time.
const STEP: usize = 64 << 10;
/// The largest window that deflate has.
const WINDOW_BITS: u8 = 15;
/// Two numbers of up to ten bytes.
const LONGEST_BLOCK_HEAD: u64 = 20;

pub(crate) struct AvroDecoder {
    marker: Vec<u8>,
    deflate: bool,
    block: Option<Block>,
    /// Even Azure's empty file has a block, so a header alone has lost its end.
    has_had_block: bool,
    last_date: LastDate,
}

struct Block {
    records_left: usize,
    /// Where its bytes end in the file.
    end: u64,
    /// Absent for plain bytes.
    inflater: Option<Box<Inflate>>,
    is_unpacked: bool,
    unpacked: Vec<u8>,
    decoded: usize,
}

impl From<Stop> for DecodeError {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Short(_) => Self::cut_short(),
            Stop::Invalid(how) => how.into(),
        }
    }
}

impl AvroDecoder {
    pub async fn open(input: &mut FileBytes) -> Result<Self, DecodeError> {
        let start = input.peek().await?;
        let mut cursor = Cursor(&start);
        if cursor.fixed(4)? != b"Obj\x01" {
            return Err("it does not begin as an Avro file does".into());
        }
        let (mut codec, mut schema) = (&b"null"[..], &b""[..]);
        cursor.map(|key, cursor| {
            match (key, cursor.bytes()?) {
                ("avro.codec", value) => codec = value,
                ("avro.schema", value) => schema = value,
                _ => {}
            }
            Ok(())
        })?;
        let marker = cursor.fixed(16)?.into();
        if !is_captures(schema) {
            return Err(other_schema(schema));
        }
        if !matches!(codec, b"null" | b"deflate") {
            let codec = String::from_utf8_lossy(codec);
            return Err(DecodeError::Foreign(format!(
                "its Avro codec is {codec:.40}, where Capture's is null or deflate"
            )));
        }
        input.position += (start.len() - cursor.0.len()) as u64;
        Ok(Self {
            marker,
            deflate: codec == b"deflate",
            block: None,
            has_had_block: false,
            last_date: None,
        })
    }

    pub async fn next(&mut self, input: &mut FileBytes) -> Result<Option<Event>, DecodeError> {
        loop {
            match &mut self.block {
                None if input.remaining() == 0 && self.has_had_block => return Ok(None),
                None => self.block = Some(Block::open(input, self.deflate).await?),
                Some(block) if block.records_left > 0 => {
                    return block.event(input, &mut self.last_date).await.map(Some);
                }
                Some(block) => {
                    block.close(input, &self.marker).await?;
                    (self.block, self.has_had_block) = (None, true);
                }
            }
        }
    }
}

/// In 2016 a property could not be null.
fn is_captures(schema: &[u8]) -> bool {
    let fields = |text: &[u8]| {
        serde_json::from_slice::<Json>(text)
            .ok()?
            .get("fields")
            .cloned()
    };
    let found = fields(schema);
    let of_2016 = SCHEMA.replace(r#""bytes","null""#, r#""bytes""#);
    found == fields(SCHEMA.as_bytes()) || found == fields(of_2016.as_bytes())
}

fn other_schema(schema: &[u8]) -> DecodeError {
    let Ok(schema) = serde_json::from_slice::<Json>(schema) else {
        return "its schema is not JSON".into();
    };
    let name = match (schema["namespace"].as_str(), schema["name"].as_str()) {
        (Some(space), Some(name)) if !name.contains('.') => format!("{space}.{name}"),
        (_, Some(name)) => name.into(),
        (_, None) => schema.to_string(),
    };
    let fields = schema["fields"].as_array().into_iter().flatten();
    let fields = fields.filter_map(|field| field["name"].as_str());
    DecodeError::foreign(&format!("its Avro schema {name:.120}"), fields)
}

impl Block {
    async fn open(input: &mut FileBytes, deflate: bool) -> Result<Self, DecodeError> {
        let length = input.remaining().min(LONGEST_BLOCK_HEAD);
        let head = input.take(length as usize).await?;
        let mut cursor = Cursor(&head);
        let (records_left, bytes) = (cursor.length()?, cursor.length()? as u64);
        input.position -= cursor.0.len() as u64;
        if bytes > input.remaining() {
            return Err("it is cut short, or a block declares more bytes than it has".into());
        }
        Ok(Self {
            records_left,
            end: input.position + bytes,
            inflater: deflate.then(|| Inflate::new(false, WINDOW_BITS).into()),
            is_unpacked: bytes == 0,
            unpacked: Vec::new(),
            decoded: 0,
        })
    }

    async fn event(
        &mut self,
        input: &mut FileBytes,
        last_date: &mut LastDate,
    ) -> Result<Event, DecodeError> {
        loop {
            let mut cursor = Cursor(&self.unpacked[self.decoded..]);
            let lacking = match cursor.event(last_date) {
                Ok(event) => {
                    self.decoded = self.unpacked.len() - cursor.0.len();
                    self.records_left -= 1;
                    return Ok(event);
                }
                Err(Stop::Short(_)) if self.is_unpacked => {
                    return Err("a block ends before its last record does".into());
                }
                Err(Stop::Short(lacking)) => lacking,
                Err(invalid) => return Err(invalid.into()),
            };
            self.unpacked.drain(..std::mem::take(&mut self.decoded));
            let held = self.unpacked.len();
            if held.saturating_add(lacking) > LARGEST_EVENT {
                return Err(DecodeError::too_large());
            }
            // At least doubling keeps a record of many small parts from being decoded again and again.
            while self.unpacked.len() < held + lacking.max(held) && !self.is_unpacked {
                self.unpack(input).await?;
            }
        }
    }

    async fn unpack(&mut self, input: &mut FileBytes) -> Result<(), DecodeError> {
        let mut packed = input.peek().await?;
        packed.truncate((self.end - input.position).min(STEP as u64) as usize);
        let Some(inflater) = &mut self.inflater else {
            self.unpacked.extend_from_slice(&packed);
            input.position += packed.len() as u64;
            self.is_unpacked = input.position == self.end;
            return Ok(());
        };
        let mut plain = vec![0; STEP];
        let before = (inflater.total_in(), inflater.total_out());
        let status = inflater.decompress(&packed, &mut plain, InflateFlush::NoFlush);
        let (consumed, written) = (
            inflater.total_in() - before.0,
            inflater.total_out() - before.1,
        );
        self.unpacked.extend_from_slice(&plain[..written as usize]);
        input.position += consumed;
        match status {
            Ok(Status::StreamEnd) => self.is_unpacked = true,
            Ok(_) if consumed + written > 0 => {}
            _ => return Err("a block can't be inflated".into()),
        }
        Ok(())
    }

    async fn close(&mut self, input: &mut FileBytes, marker: &[u8]) -> Result<(), DecodeError> {
        while self.decoded == self.unpacked.len() && !self.is_unpacked {
            self.unpack(input).await?;
        }
        if self.decoded < self.unpacked.len() {
            return Err("a block holds more than its records".into());
        }
        // Some writers leave part of a zlib trailer after the deflate stream.
        input.position = self.end;
        if input.take(marker.len()).await? != marker {
            return Err("a block does not end in the file's sync marker".into());
        }
        Ok(())
    }
}
