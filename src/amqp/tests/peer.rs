//! A hub for one connection, in memory and with a clock that the test moves. It numbers its channels,
//! handles and transfers unlike us, and reads our frames with another decoder.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use fe2o3_amqp_types::performatives::Performative as Said;
use fe2o3_amqp_types::primitives::{Symbol, Value};
use serde_amqp::{described::Described, descriptor::Descriptor};

use crate::amqp::ending::Ending;
use crate::amqp::frame::{AMQP_HEADER, FRAME_BYTES, Frame, SASL_HEADER, encode};
use crate::amqp::{Budget, Channel, Connection, Greeting, Purpose, frame};

pub const FLOW: u64 = 0x13;
pub const DETACH: u64 = 0x16;
pub const END: u64 = 0x17;
pub const CLOSE: u64 = 0x18;
pub const HANDLE: u32 = 7;
/// So that the counts wrap early in every test.
const FIRST_ID: u32 = u32::MAX - 2;

pub fn described(code: u64, fields: Vec<Value>) -> Value {
    Value::Described(Box::new(Described {
        descriptor: Descriptor::Code(code),
        value: Value::List(fields),
    }))
}

/// The fields at these places, and null between.
pub fn fields(set: impl IntoIterator<Item = (usize, Value)>) -> Vec<Value> {
    let mut all = Vec::new();
    for (index, value) in set {
        all.resize(index, Value::Null);
        all.push(value);
    }
    all
}

pub fn error(condition: &str) -> Value {
    described(0x1d, vec![Symbol::from(condition).into(), "why".into()])
}

pub fn theirs(ours: Channel) -> u16 {
    900 - ours
}

pub fn framed(channel: u16, code: u64, fields: Vec<Value>, payload: &[u8]) -> Vec<u8> {
    let body = [&encode(&described(code, fields)), payload].concat();
    let size = (8 + body.len() as u32).to_be_bytes();
    [&size[..], &[2, 0], &channel.to_be_bytes(), &body].concat()
}

pub fn transfer(ours: Channel, id: u32, more: bool, payload: &[u8]) -> Vec<u8> {
    let set = [(0, HANDLE.into()), (1, id.into()), (5, more.into())];
    framed(theirs(ours), 0x14, fields(set), payload)
}

#[derive(Default)]
pub struct Feed {
    /// The sizes of the messages still to send.
    pub backlog: VecDeque<usize>,
    sent_of_first: usize,
    frames: u32,
    messages: u32,
    /// Where the latest flow lets those two counts go.
    frame_limit: u32,
    message_limit: u32,
}

pub struct Peer {
    pub connection: Connection,
    pub budget: Budget,
    pub now: Instant,
    pub feeds: BTreeMap<Channel, Feed>,
    pub most_held: usize,
    last_served: Option<Channel>,
}

impl Peer {
    pub fn open(budget: usize, idle_millis: u32) -> Self {
        let now = Instant::now();
        let greeting = Greeting {
            host: "hub".into(),
            container: "test".into(),
            properties: Default::default(),
        };
        let mut peer = Self {
            connection: Connection::new(greeting, now),
            budget: Budget::new(budget, now),
            now,
            feeds: BTreeMap::new(),
            most_held: 0,
            last_served: None,
        };
        peer.send(SASL_HEADER);
        peer.send(&framed(
            0,
            0x40,
            vec![Symbol::from("ANONYMOUS").into()],
            &[],
        ));
        peer.send(&framed(0, 0x44, vec![Value::Ubyte(0)], &[]));
        peer.send(AMQP_HEADER);
        let open = fields([(0, "hub".into()), (4, idle_millis.into())]);
        peer.send(&framed(0, 0x10, open, &[]));
        peer.connection.take_output(now);
        assert!(peer.connection.is_open());
        peer
    }

    /// Returns how much was used.
    pub fn send(&mut self, bytes: &[u8]) -> usize {
        let used = self.connection.receive(bytes, self.now, &mut self.budget);
        self.most_held = self.most_held.max(self.held_bytes());
        used
    }

    pub fn begin(&mut self, purpose: Purpose) -> Channel {
        let channel = self.connection.channels.begin(purpose, self.now).unwrap();
        let begin = vec![
            channel.into(),
            FIRST_ID.into(),
            100_u32.into(),
            100_u32.into(),
        ];
        self.send(&framed(theirs(channel), 0x11, begin, &[]));
        channel
    }

    pub fn attach_end(&mut self, channel: Channel, handle: u32, is_receiver: bool) {
        let attach = fields([
            (0, "link".into()),
            (1, handle.into()),
            (2, is_receiver.into()),
            (5, described(0x28, vec![])),
            (6, described(0x29, vec![])),
            (9, FIRST_ID.into()),
        ]);
        self.send(&framed(theirs(channel), 0x12, attach, &[]));
    }

    pub fn attach(&mut self, backlog: impl IntoIterator<Item = usize>) -> Channel {
        let channel = self.begin(Purpose::Read {
            name: "link".into(),
            source: Box::default(),
            capability: "none",
            properties: Default::default(),
        });
        self.attach_end(channel, HANDLE, false);
        let feed = Feed {
            backlog: backlog.into_iter().collect(),
            ..Feed::default()
        };
        self.feeds.insert(channel, feed);
        channel
    }

    /// What we have said since the last call. `None` is a heartbeat.
    pub fn heard(&mut self) -> Vec<(Channel, Option<Said>)> {
        let output = self.connection.take_output(self.now);
        let (mut rest, mut all) = (&output[..], Vec::new());
        while let Some(Frame::Whole { channel, body }) = frame::split(&mut rest) {
            let said = (!body.is_empty()).then(|| serde_amqp::from_reader(body).unwrap());
            if let (Some(Said::Flow(flow)), Some(feed)) = (&said, self.feeds.get_mut(&channel)) {
                let limit = |from: Option<u32>, more| from.unwrap().wrapping_sub(FIRST_ID) + more;
                let frame_limit = limit(flow.next_incoming_id, flow.incoming_window);
                let could_send = feed.sent_of_first > 0 || feed.messages < feed.message_limit;
                let least = if could_send {
                    feed.frame_limit
                } else {
                    feed.frames
                };
                assert!(frame_limit >= least, "the window was drawn back");
                feed.frame_limit = frame_limit;
                if let Some(credit) = flow.link_credit {
                    feed.message_limit = limit(flow.delivery_count, credit);
                }
            }
            all.push((channel, said));
        }
        assert!(rest.is_empty());
        all
    }

    /// Sends all that it may, a frame of each link in turn, until the socket is paused. Returns
    /// how many frames that was.
    pub fn round_trip(&mut self) -> usize {
        self.heard();
        let (mut channels, mut sent) = (Vec::from_iter(self.feeds.keys().copied()), 0);
        channels.sort_by_key(|channel| Some(*channel) <= self.last_served);
        loop {
            let before = sent;
            for channel in &channels {
                if !self.budget.is_spent()
                    && let Some(frame) = self.next_frame(*channel)
                {
                    self.send(&frame);
                    sent += 1;
                    self.last_served = Some(*channel);
                }
            }
            if sent == before {
                return sent;
            }
        }
    }

    fn next_frame(&mut self, channel: Channel) -> Option<Vec<u8>> {
        let feed = self.feeds.get_mut(&channel)?;
        let left = feed.backlog.front()? - feed.sent_of_first;
        let is_first = feed.sent_of_first == 0;
        if feed.frames >= feed.frame_limit || (is_first && feed.messages >= feed.message_limit) {
            return None;
        }
        let bytes = left.min(FRAME_BYTES - 64);
        feed.frames += 1;
        feed.messages += u32::from(is_first);
        feed.sent_of_first = (feed.sent_of_first + bytes) * usize::from(bytes < left);
        feed.backlog.pop_front_if(|_| bytes == left);
        Some(transfer(
            channel,
            feed.messages,
            bytes < left,
            &vec![0; bytes],
        ))
    }

    pub fn take(&mut self, channel: Channel) -> Result<Vec<Vec<u8>>, Ending> {
        let mut messages = Vec::new();
        let keep = |message: bytes::Bytes| {
            messages.push(message.into());
            true
        };
        let channels = &mut self.connection.channels;
        channels.take(channel, self.now, &mut self.budget, keep)?;
        Ok(messages)
    }

    pub fn held_bytes(&self) -> usize {
        self.budget.whole_bytes + self.budget.partial_bytes
    }

    /// Ticks when asked to, and returns the longest time for which we said nothing.
    pub fn wait(&mut self, time: Duration) -> Duration {
        let (end, mut last_said, mut longest) = (self.now + time, self.now, Duration::ZERO);
        while self.now < end {
            let pause = self.connection.tick(self.now, &mut self.budget);
            longest = longest.max(self.now - last_said);
            if !self.heard().is_empty() {
                last_said = self.now;
            }
            self.now += pause;
        }
        longest
    }
}
