//! Cuts a stream into frames, and writes ours.

use serde::Serialize;

use super::ending::LARGEST_MESSAGE;

/// What we announce. A session's window counts frames, so this is what makes it bound bytes.
pub(super) const FRAME_BYTES: usize = 64 << 10;
/// A peer that ignores what we announced is still read, up to one whole message in a frame.
const LARGEST_FRAME: usize = LARGEST_MESSAGE + 1024;
const HEADER_BYTES: usize = 8;

pub(super) const SASL_HEADER: &[u8] = b"AMQP\x03\x01\x00\x00";
pub(super) const AMQP_HEADER: &[u8] = b"AMQP\x00\x01\x00\x00";

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Frame<'a> {
    /// The body is empty in a heartbeat.
    Whole {
        channel: u16,
        body: &'a [u8],
    },
    /// Only its header has been looked at, and none of it consumed.
    TooLarge {
        channel: u16,
        bytes: usize,
    },
    Malformed,
}

/// Takes the next frame off `input`, if enough of it is there.
pub(super) fn split<'a>(input: &mut &'a [u8]) -> Option<Frame<'a>> {
    let &[a, b, c, d, words, _, high, low] = input.first_chunk::<HEADER_BYTES>()?;
    let bytes = u32::from_be_bytes([a, b, c, d]) as usize;
    let (channel, body_at) = (u16::from_be_bytes([high, low]), 4 * usize::from(words));
    if !(HEADER_BYTES..=bytes).contains(&body_at) {
        return Some(Frame::Malformed);
    }
    if bytes > LARGEST_FRAME {
        return Some(Frame::TooLarge { channel, bytes });
    }
    let body = input.split_off(..bytes)?.get(body_at..)?;
    Some(Frame::Whole { channel, body })
}

/// What is waiting to go to the peer.
#[derive(Default)]
pub(super) struct Output {
    pub bytes: Vec<u8>,
    /// The peer's limit.
    pub largest_frame: usize,
}

impl Output {
    pub fn sasl(&mut self, performative: &impl Serialize) {
        self.frame(1, 0, &[&encode(performative)]);
    }

    pub fn send(&mut self, channel: u16, performative: &impl Serialize) {
        self.send_with(channel, performative, &[]);
    }

    pub fn send_with(&mut self, channel: u16, performative: &impl Serialize, payload: &[u8]) {
        self.frame(0, channel, &[&encode(performative), payload]);
    }

    pub fn heartbeat(&mut self) {
        self.frame(0, 0, &[]);
    }

    fn frame(&mut self, kind: u8, channel: u16, parts: &[&[u8]]) {
        let size = HEADER_BYTES + parts.iter().map(|part| part.len()).sum::<usize>();
        self.bytes.extend((size as u32).to_be_bytes());
        self.bytes.extend([2, kind]);
        self.bytes.extend(channel.to_be_bytes());
        parts.iter().for_each(|part| self.bytes.extend(*part));
    }
}

pub(super) fn encode(ours: &impl Serialize) -> Vec<u8> {
    serde_amqp::to_vec(ours).expect("the standard's own types always encode")
}
