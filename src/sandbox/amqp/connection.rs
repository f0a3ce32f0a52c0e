//! One client's connection: turns the frames it sends into the frames it gets.

use std::collections::BTreeMap;
use std::io;
use std::time::{Duration, Instant};

use bytes::BytesMut;

use super::frame::{Unit, violation};
use super::incoming::Sink;
use super::link::{Grants, Role};
use super::links::Links;
use super::session::Session;
use super::settings::CONTAINER;
use super::timers::{Lapse, Timers};
use super::{attach, frame, handshake, requests};
use crate::sandbox::codec::{Encoded, Items};
use crate::sandbox::namespace::Shared;
use crate::sandbox::refusal::{Condition, Refusal};
use crate::sandbox::{codec, message};

const MIN_FRAME_BYTES: u32 = 512;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Greeting,
    /// It holds one of the namespace's places.
    Open,
    Closed,
}

pub(super) struct Connection<'a> {
    shared: &'a Shared,
    stage: Stage,
    sessions: BTreeMap<u16, Session>,
    links: Links,
    grants: Grants,
    max_frame_bytes: u32,
    pub(super) timers: Timers,
    pub(super) out: Vec<u8>,
}

impl<'a> Connection<'a> {
    pub(super) fn new(shared: &'a Shared, now: Instant) -> Self {
        Self {
            shared,
            stage: Stage::Greeting,
            sessions: BTreeMap::new(),
            links: Links::default(),
            grants: Grants::default(),
            max_frame_bytes: MIN_FRAME_BYTES,
            timers: Timers::new(&shared.rules, now),
            out: Vec::new(),
        }
    }

    pub(super) fn is_closed(&self) -> bool {
        self.stage == Stage::Closed
    }

    pub(super) fn receive(&mut self, input: &mut BytesMut, now: Instant) -> io::Result<()> {
        self.timers.last_heard = now;
        while !self.is_closed()
            && let Some(unit) = frame::take(input)?
        {
            match unit {
                Unit::ProtocolHeader(header) => {
                    if !handshake::greet(header, &mut self.out) {
                        self.leave();
                    }
                }
                Unit::Frame { body, .. } if body.is_empty() => {}
                Unit::Frame { channel, body } => self.on_frame(channel, &body)?,
            }
            self.timers.note_use(self.links.any_carries_events(), now);
        }
        Ok(())
    }

    /// Gathers what there is to send. Returns when to call again at the latest.
    pub(super) fn deliver(&mut self, now: Instant) -> Instant {
        let wake = self.links.take_turns(
            &mut self.sessions,
            &self.grants,
            &mut self.shared.lock(),
            now,
            &mut self.out,
        );
        self.timers.note_use(self.links.any_carries_events(), now);
        let Some(heartbeat) = self.timers.next_heartbeat() else {
            return wake;
        };
        if heartbeat <= now && self.out.is_empty() {
            frame::write(&mut self.out, 0, &[]);
        }
        wake.min(heartbeat)
    }

    pub(super) fn expire(&mut self, lapse: Lapse) {
        if self.stage != Stage::Open {
            return self.leave();
        }
        match lapse {
            Lapse::Silent(_) => self.shared.lock().connections.timed_out += 1,
            Lapse::Unused(_) => self.shared.lock().connections.closed_unused += 1,
        }
        self.close(Some(lapse.refusal()));
    }

    fn close(&mut self, refusal: Option<Refusal>) {
        frame::write_close(&mut self.out, refusal.as_ref());
        self.leave();
    }

    /// Frees the connection's place and its readers' seats, before the client can hear of it.
    fn leave(&mut self) {
        self.links = Links::default();
        if std::mem::replace(&mut self.stage, Stage::Closed) == Stage::Open {
            self.shared.lock().connections.open -= 1;
        }
    }

    fn on_frame(&mut self, channel: u16, body: &[u8]) -> io::Result<()> {
        let (performative, payload) =
            codec::split(body).ok_or_else(|| violation("a frame is malformed"))?;
        let (code, fields) = performative.described();
        let code = code.and_then(|code| u8::try_from(code).ok());
        let outcome = match (self.stage, code) {
            (Stage::Greeting, Some(frame::SASL_INIT)) => {
                if !handshake::authenticate(fields, &mut self.out) {
                    self.leave();
                }
                Ok(())
            }
            (Stage::Greeting, Some(frame::OPEN)) => self.on_open(fields),
            (Stage::Open, Some(code)) => self.on_performative(code, channel, fields, payload),
            _ => return Err(violation("a performative is unknown or out of place")),
        };
        if let Err(refusal) = outcome {
            self.close(Some(refusal));
        }
        Ok(())
    }

    /// A refusal is an `open` too, and then a `close` that says why.
    fn on_open(&mut self, open: Encoded) -> Result<(), Refusal> {
        let rules = &self.shared.rules;
        self.max_frame_bytes = open
            .field(2)
            .scalar()
            .unwrap_or(u32::MAX)
            .clamp(MIN_FRAME_BYTES, frame::MAX_BYTES);
        let client_timeout_ms = open.field(4).scalar::<u32>().filter(|ms| *ms > 0);
        self.timers.client_timeout = client_timeout_ms.map(|ms| Duration::from_millis(ms.into()));
        let reply = Items::default()
            .with(CONTAINER)
            .with(())
            .with(frame::MAX_BYTES)
            .with(rules.channel_max)
            .with(rules.idle_timeout.map(|period| period.as_millis() as u32));
        frame::write(&mut self.out, 0, &reply.into_list(frame::OPEN, 10));
        self.shared
            .lock()
            .connections
            .admit(rules.max_connections)?;
        self.stage = Stage::Open;
        Ok(())
    }

    /// A refusal closes the connection.
    fn on_performative(
        &mut self,
        code: u8,
        channel: u16,
        fields: Encoded,
        payload: &[u8],
    ) -> Result<(), Refusal> {
        match code {
            frame::BEGIN => self.on_begin(channel, fields)?,
            frame::ATTACH => self.on_attach(channel, fields)?,
            // Frames for a link that the sandbox has detached may still be on their way.
            frame::FLOW => _ = self.on_flow(channel, fields),
            frame::TRANSFER => _ = self.on_transfer(channel, fields, payload),
            frame::DETACH => _ = self.on_detach(channel, fields),
            frame::DISPOSITION => {}
            frame::END => {
                self.sessions.remove(&channel);
                self.links.remove_session(channel);
                let reply = Items::default().into_list(frame::END, 1);
                frame::write(&mut self.out, channel, &reply);
            }
            frame::CLOSE => {
                self.shared.lock().connections.closed_by_client += 1;
                self.close(None);
            }
            _ => {
                return Err(
                    Condition::Framing.because("A performative is unknown or out of place.")
                );
            }
        }
        Ok(())
    }

    fn on_begin(&mut self, channel: u16, begin: Encoded) -> Result<(), Refusal> {
        let rules = &self.shared.rules;
        if channel > rules.channel_max || self.sessions.contains_key(&channel) {
            return Err(Condition::Framing.because(format!(
                "The channel {channel} is in use or above the channel-max of {}.",
                rules.channel_max
            )));
        }
        let session = Session::begin(
            channel,
            begin,
            self.max_frame_bytes,
            rules.handle_max,
            &mut self.out,
        );
        self.sessions.insert(channel, session);
        Ok(())
    }

    fn on_attach(&mut self, channel: u16, fields: Encoded) -> Result<(), Refusal> {
        let (session, handle) = self
            .sessions
            .get(&channel)
            .zip(fields.field(1).scalar())
            .ok_or_else(|| Condition::Framing.because("An attach needs a session and a handle."))?;
        let handle_max = self.shared.rules.handle_max;
        if handle > handle_max || self.links.get((channel, handle)).is_some() {
            return Err(Condition::Framing.because(format!(
                "The handle {handle} is in use or above the handle-max of {handle_max}."
            )));
        }
        if let Some(link) =
            attach::attach(fields, session, &self.grants, self.shared, &mut self.out)
        {
            self.links.insert(link);
        }
        Ok(())
    }

    fn on_detach(&mut self, channel: u16, detach: Encoded) -> Option<()> {
        let link = self.links.remove((channel, detach.field(0).scalar()?))?;
        let reply = Items::default()
            .with(link.handle)
            .with_raw(detach.field(1).raw());
        frame::write(&mut self.out, channel, &reply.into_list(frame::DETACH, 3));
        Some(())
    }

    fn on_flow(&mut self, channel: u16, flow: Encoded) -> Option<()> {
        let session = self.sessions.get_mut(&channel)?;
        session.on_flow(flow);
        let wants_echo = flow.field(9).scalar() == Some(true);
        let Some(handle) = flow.field(4).scalar() else {
            return wants_echo.then(|| session.write_own_flow(&mut self.out));
        };
        match &mut self.links.get((channel, handle))?.role {
            Role::Outgoing(outgoing) => {
                outgoing.on_flow(flow);
                wants_echo.then(|| outgoing.write_flow(session, handle, &mut self.out))
            }
            Role::Incoming(incoming) => {
                wants_echo.then(|| incoming.write_flow(session, handle, &mut self.out))
            }
        }
    }

    fn on_transfer(&mut self, channel: u16, transfer: Encoded, payload: &[u8]) -> Option<()> {
        let session = self.sessions.get_mut(&channel)?;
        session.on_transfer();
        let handle = transfer.field(0).scalar()?;
        let link = self.links.get((channel, handle))?;
        let Role::Incoming(incoming) = &mut link.role else {
            return None;
        };
        let received = match incoming.on_transfer(transfer, payload) {
            Ok(received) => received?,
            Err(refusal) => {
                frame::write_refusal(&mut self.out, channel, handle, &refusal);
                return self.links.remove((channel, handle)).map(drop);
            }
        };
        incoming.renew_credit(session, handle, &mut self.out);
        let reply = match incoming.sink {
            Sink::Tokens => {
                requests::put_token(&received.message, &mut self.shared.lock(), &mut self.grants)
            }
            Sink::Management => {
                requests::runtime_information(&received.message, &mut self.shared.lock())
            }
            Sink::Events { hub, partition } => {
                let outcome = self
                    .shared
                    .change(|namespace| received.store(namespace, hub, partition));
                received.settle(outcome, channel, &mut self.out);
                return Some(());
            }
        };
        received.settle(Ok(()), channel, &mut self.out);
        let node = link.path.clone();
        let reply_to = message::section(&received.message, message::PROPERTIES)
            .field(4)
            .text();
        let queue = self.links.reply_queue(channel, &node, reply_to)?;
        queue.push_back(reply);
        Some(())
    }
}

impl Drop for Connection<'_> {
    fn drop(&mut self) {
        self.leave();
    }
}
