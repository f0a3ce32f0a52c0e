//! Frames, and the codes of the performatives in them.

use std::io;

use bytes::BytesMut;
use serde_amqp::primitives::Symbol;

use crate::sandbox::codec::Items;
use crate::sandbox::refusal::Refusal;

pub(super) const OPEN: u8 = 0x10;
pub(super) const BEGIN: u8 = 0x11;
pub(super) const ATTACH: u8 = 0x12;
pub(super) const FLOW: u8 = 0x13;
pub(super) const TRANSFER: u8 = 0x14;
pub(super) const DISPOSITION: u8 = 0x15;
pub(super) const DETACH: u8 = 0x16;
pub(super) const END: u8 = 0x17;
pub(super) const CLOSE: u8 = 0x18;
pub(super) const SASL_MECHANISMS: u8 = 0x40;
pub(super) const SASL_INIT: u8 = 0x41;
pub(super) const SASL_OUTCOME: u8 = 0x44;
const ERROR: u8 = 0x1d;

/// As on Azure.
pub(super) const MAX_BYTES: u32 = 64 << 10;
/// What a transfer frame holds besides its payload.
pub(super) const TRANSFER_OVERHEAD: usize = 34;

pub(super) enum Unit {
    /// Opens the SASL or the AMQP layer.
    ProtocolHeader([u8; 8]),
    Frame {
        channel: u16,
        body: BytesMut,
    },
}

pub(super) fn violation(what: &str) -> io::Error {
    io::Error::new(
        io::ErrorKind::InvalidData,
        format!("the client broke the AMQP protocol: {what}"),
    )
}

/// Takes the next header or frame, once all of it has arrived.
pub(super) fn take(input: &mut BytesMut) -> io::Result<Option<Unit>> {
    let Some(&header @ [a, b, c, d, words, _, high, low]) = input.first_chunk::<8>() else {
        return Ok(None);
    };
    if header.starts_with(b"AMQP") {
        drop(input.split_to(8));
        return Ok(Some(Unit::ProtocolHeader(header)));
    }
    let (size, body_start) = (
        u32::from_be_bytes([a, b, c, d]) as usize,
        usize::from(words) * 4,
    );
    // Some slack, for clients that leave a transfer's own fields out of the count.
    if size > 2 * MAX_BYTES as usize || !(8..=size).contains(&body_start) {
        return Err(violation("a frame's size is out of range"));
    }
    Ok((input.len() >= size).then(|| Unit::Frame {
        channel: u16::from_be_bytes([high, low]),
        body: input.split_to(size).split_off(body_start),
    }))
}

fn write_header(out: &mut Vec<u8>, kind: u8, channel: u16, body_bytes: usize) {
    let ([a, b, c, d], [high, low]) =
        ((8 + body_bytes as u32).to_be_bytes(), channel.to_be_bytes());
    out.extend_from_slice(&[a, b, c, d, 2, kind, high, low]);
}

pub(super) fn write(out: &mut Vec<u8>, channel: u16, body: &[u8]) {
    write_header(out, 0, channel, body.len());
    out.extend_from_slice(body);
}

pub(super) fn write_sasl(out: &mut Vec<u8>, body: &[u8]) {
    write_header(out, 1, 0, body.len());
    out.extend_from_slice(body);
}

/// A settled transfer with an empty tag. This runs for every event, so it writes bytes directly.
pub(super) fn write_transfer(
    out: &mut Vec<u8>,
    channel: u16,
    handle: u32,
    delivery: u32,
    more: bool,
    payload: &[u8],
) {
    write_header(out, 0, channel, TRANSFER_OVERHEAD - 8 + payload.len());
    out.extend_from_slice(&[0, 0x53, TRANSFER, 0xc0, 21, 11, 0x70]);
    out.extend_from_slice(&handle.to_be_bytes());
    out.push(0x70);
    out.extend_from_slice(&delivery.to_be_bytes());
    let more = if more { 0x41 } else { 0x42 };
    out.extend_from_slice(&[0xa0, 0, 0x43, 0x41, more, 0x40, 0x40, 0x40, 0x40, 0x40]);
    out.extend_from_slice(payload);
}

pub(super) fn error(refusal: &Refusal) -> Vec<u8> {
    Items::default()
        .with(Symbol::from(refusal.condition.symbol()))
        .with(refusal.tracked())
        .into_list(ERROR, 3)
}

pub(super) fn write_close(out: &mut Vec<u8>, refusal: Option<&Refusal>) {
    let mut fields = Items::default();
    if let Some(refusal) = refusal {
        tracing::debug!(%refusal, "the sandbox closed a connection");
        fields = fields.with_raw(&error(refusal));
    }
    write(out, 0, &fields.into_list(CLOSE, 1));
}

pub(super) fn write_refusal(out: &mut Vec<u8>, channel: u16, handle: u32, refusal: &Refusal) {
    tracing::debug!(
        condition = refusal.condition.symbol(),
        "the sandbox detached a link"
    );
    write(
        out,
        channel,
        &Items::default()
            .with(handle)
            .with(true)
            .with_raw(&error(refusal))
            .into_list(DETACH, 3),
    );
}
