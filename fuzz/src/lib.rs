//! The parsers of the hub's bytes, for `make fuzz`. They are private to the product, so their
//! source is compiled here again.

#![allow(dead_code, unused_imports)]

#[path = "../../src/amqp/mod.rs"]
mod amqp;
#[path = "../../src/archive/event.rs"]
mod archive;
#[path = "../../src/azure/hub/message/mod.rs"]
mod message;

use std::time::{Duration, Instant};

use amqp::{Budget, Connection, Greeting, Purpose};

const STAMP: &[u8] = b"\x00\x53\x72\xc1\x42\x06\
    \xa3\x15x-opt-sequence-number\x55\x07\xa3\x0cx-opt-offset\xa1\x017\xa3\x13x-opt-enqueued-time\x55\x01";

/// As a whole message the bytes may be refused. After the hub's annotations they may not.
pub fn sections(bytes: &[u8]) {
    let _ = message::event(bytes.to_vec());
    let event = message::event([STAMP, bytes].concat()).unwrap();
    assert_eq!((event.sequence, &*event.offset), (7, "7"));
    assert!(event.size() <= 32 * bytes.len() + 4096);
    assert!(!event.is_undecoded() || event.body.is_some());
}

fn frame(channel: u8, code: u8, count: u8, fields: &[u8]) -> Vec<u8> {
    let size = fields.len() as u8;
    let head = [
        0,
        0,
        0,
        14 + size,
        2,
        0,
        0,
        channel,
        0,
        0x53,
        code,
        0xc0,
        size + 1,
        count,
    ];
    [&head, fields].concat()
}

/// The first byte says how far a proper handshake gets. Each later piece is a raw stretch of the
/// stream, or the fields of a frame whose header is made for it, or a pause.
pub fn frames(bytes: &[u8]) {
    let Some((&progress, mut rest)) = bytes.split_first() else {
        return;
    };
    let mut now = Instant::now();
    let greeting = Greeting {
        host: String::new(),
        container: String::new(),
        properties: Default::default(),
    };
    let (mut connection, mut budget) = (Connection::new(greeting, now), Budget::new(256, now));
    let handshake = [
        b"AMQP\x03\x01\x00\x00".to_vec(),
        frame(0, 0x40, 0, b""),
        frame(0, 0x44, 1, b"\x43"),
        b"AMQP\x00\x01\x00\x00".to_vec(),
        frame(0, 0x10, 0, b""),
        frame(0, 0x11, 3, b"\x43\x43\x52\x09"),
        frame(1, 0x11, 3, b"\x52\x01\x43\x52\x09"),
        frame(0, 0x12, 6, b"\x40\x43\x42\x40\x40\x45"),
        frame(1, 0x12, 6, b"\x40\x43\x42\x40\x40\x45"),
        frame(1, 0x12, 7, b"\x40\x52\x01\x41\x40\x40\x40\x45"),
    ];
    for (step, said) in handshake.iter().enumerate().take(progress.into()) {
        connection.receive(said, now, &mut budget);
        assert!(!connection.is_finished());
        if step == 4 {
            begin_two_sessions(&mut connection, now, &mut budget);
        }
    }
    let mut input = Vec::new();
    while let Some(&[kind, count, length]) = rest.split_off(..3) {
        let piece = rest
            .split_off(..rest.len().min(usize::from(length % 200)))
            .unwrap();
        match kind >> 5 {
            0 => input.extend(piece),
            1 => {
                now += Duration::from_secs(count.into());
                connection.tick(now, &mut budget);
            }
            2 => drop(connection.channels.take(0, now, &mut budget, |_| true)),
            _ => input.extend(frame(kind >> 4 & 1, 0x10 + kind % 16, count, piece)),
        }
        let used = connection.receive(&input, now, &mut budget);
        input.drain(..used);
        connection.take_output(now);
    }
    connection.close(now, &mut budget);
    for channel in 0..2 {
        connection.channels.release(channel, now, &mut budget);
    }
    assert!(!budget.is_spent());
}

fn begin_two_sessions(connection: &mut Connection, now: Instant, budget: &mut Budget) {
    let read = Purpose::Read {
        name: String::new(),
        source: Box::default(),
        capability: "",
        properties: Default::default(),
    };
    let (node, reply_to) = ("node", "us");
    for purpose in [read, Purpose::Ask { node, reply_to }] {
        connection.channels.begin(purpose, now).unwrap();
    }
    connection.channels.ask(1, Default::default(), now, budget);
}
