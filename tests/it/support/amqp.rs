//! AMQP 1.0 written out by hand from its specification, so that no library shapes the input.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

pub const NULL: u8 = 0x40;

pub const HEADER: u8 = 0x70;
pub const MESSAGE_ANNOTATIONS: u8 = 0x72;
pub const PROPERTIES: u8 = 0x73;
pub const APPLICATION_PROPERTIES: u8 = 0x74;
pub const DATA: u8 = 0x75;
pub const SEQUENCE: u8 = 0x76;
pub const VALUE: u8 = 0x77;
pub const FOOTER: u8 = 0x78;

/// A constructor and the bytes that follow it.
pub fn fixed(code: u8, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    [&[code], bytes.as_ref()].concat()
}

fn short(code: u8, bytes: &[u8]) -> Vec<u8> {
    [&[code, u8::try_from(bytes.len()).unwrap()], bytes].concat()
}

pub fn binary(bytes: &[u8]) -> Vec<u8> {
    short(0xa0, bytes)
}

pub fn string(text: &str) -> Vec<u8> {
    short(0xa1, text.as_bytes())
}

pub fn symbol(text: &str) -> Vec<u8> {
    short(0xa3, text.as_bytes())
}

pub fn timestamp(unix_ms: i64) -> Vec<u8> {
    fixed(0x83, unix_ms.to_be_bytes())
}

/// In the one-byte form where that fits, which is what encoders choose.
fn compound(short_code: u8, items: &[Vec<u8>]) -> Vec<u8> {
    let (count, content) = (items.len() as u32, items.concat());
    if content.len() < 255 {
        return short(short_code, &fixed(count as u8, content));
    }
    let sizes = [content.len() as u32 + 4, count].map(u32::to_be_bytes);
    fixed(short_code + 0x10, [sizes.as_flattened(), &content].concat())
}

pub fn list(items: &[Vec<u8>]) -> Vec<u8> {
    compound(0xc0, items)
}

/// A map of keys and values in turn, of any types.
pub fn pairs(items: &[Vec<u8>]) -> Vec<u8> {
    compound(0xc1, items)
}

/// `key` is `string` or `symbol`.
pub fn map<'a>(
    key: fn(&str) -> Vec<u8>,
    entries: impl IntoIterator<Item = (&'a str, Vec<u8>)>,
) -> Vec<u8> {
    let items = entries
        .into_iter()
        .flat_map(|(name, value)| [key(name), value]);
    pairs(&items.collect::<Vec<_>>())
}

pub fn section(code: u8, content: Vec<u8>) -> Vec<u8> {
    [vec![0x00, 0x53, code], content].concat()
}

/// An event for the sandbox's control port.
pub fn message(sections: &[Vec<u8>]) -> Value {
    json!({"rawBase64": BASE64_STANDARD.encode(sections.concat())})
}
