//! A connection's own life: the handshake, heartbeats, silence and goodbye.

use std::time::{Duration, Instant};

use fe2o3_amqp_types::definitions::Fields;
use fe2o3_amqp_types::performatives::{ChannelMax, Close, MaxFrameSize, Open};
use fe2o3_amqp_types::sasl::SaslInit;

use super::channels::Channels;
use super::ending::{Ending, PATIENCE};
use super::frame::{AMQP_HEADER, FRAME_BYTES, Frame, SASL_HEADER};
use super::performative::Performative;
use super::{Budget, frame};

/// We announce this, and allow twice as long, as the standard advises.
const IDLE_TIMEOUT: Duration = Duration::from_secs(60);
const GOODBYE_TIMEOUT: Duration = Duration::from_secs(2);
/// Time-outs begin afresh each time pauses add up to this, so that brief ones can't hide a dead link.
const PAUSES_THAT_EXCUSE: Duration = Duration::from_secs(1);
/// Only a peer that asks for answers and doesn't read them gets this far.
const MOST_UNSENT: usize = 16 << 20;
/// The standard lets no peer ask for less.
const SMALLEST_FRAME: u32 = 512;

pub(crate) struct Greeting {
    pub host: String,
    pub container: String,
    pub properties: Fields,
}

/// What we await from the peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    SaslHeader,
    Mechanisms,
    Outcome,
    AmqpHeader,
    Open,
    Anything,
    Close { until: Instant },
    Nothing,
}

pub(crate) struct Connection {
    greeting: Greeting,
    stage: Stage,
    pub channels: Channels,
    /// What is left of a frame that is too large to read.
    to_skip: usize,
    heartbeat: Duration,
    last_sent: Instant,
    last_heard: Instant,
    is_paused: bool,
    unexcused_pauses: Duration,
}

impl Connection {
    pub fn new(greeting: Greeting, now: Instant) -> Self {
        let mut channels = Channels::default();
        channels.out.bytes.extend(SASL_HEADER);
        Self {
            greeting,
            stage: Stage::SaslHeader,
            channels,
            to_skip: 0,
            heartbeat: IDLE_TIMEOUT,
            last_sent: now,
            last_heard: now,
            is_paused: false,
            unexcused_pauses: Duration::ZERO,
        }
    }

    pub fn is_open(&self) -> bool {
        self.stage == Stage::Anything
    }

    /// Whether the socket has no more use, once the output is written.
    pub fn is_finished(&self) -> bool {
        self.stage == Stage::Nothing
    }

    pub fn has_output(&self) -> bool {
        !self.channels.out.bytes.is_empty()
    }

    pub fn take_output(&mut self, now: Instant) -> Vec<u8> {
        if self.has_output() {
            self.last_sent = now;
        }
        std::mem::take(&mut self.channels.out.bytes)
    }

    /// Returns how much of `input` it has used. The rest must come again, with what follows it.
    pub fn receive(&mut self, input: &[u8], now: Instant, budget: &mut Budget) -> usize {
        self.last_heard = now;
        let mut rest = input;
        loop {
            match self.step(&mut rest, now, budget) {
                Ok(true) => {}
                Ok(false) => break,
                Err(ending) => self.fail(ending, budget),
            }
        }
        self.channels.flush(now, budget);
        if self.channels.out.bytes.len() > MOST_UNSENT {
            self.cut(Ending::broken("it has stopped reading"), budget);
        }
        input.len() - rest.len()
    }

    /// Returns false when it needs more input.
    fn step(
        &mut self,
        input: &mut &[u8],
        now: Instant,
        budget: &mut Budget,
    ) -> Result<bool, Ending> {
        let skipped = match self.stage {
            Stage::Nothing => input.len(),
            _ => self.to_skip.min(input.len()),
        };
        *input = &input[skipped..];
        self.to_skip = self.to_skip.saturating_sub(skipped);
        let header = match self.stage {
            Stage::SaslHeader => Some((SASL_HEADER, Stage::Mechanisms)),
            Stage::AmqpHeader => Some((AMQP_HEADER, Stage::Open)),
            _ => None,
        };
        if let Some((header, next)) = header {
            return match input.split_off(..header.len()) {
                Some(theirs) if theirs == header => {
                    self.stage = next;
                    Ok(true)
                }
                Some(_) => Err(Ending::broken("what answers there does not speak AMQP")),
                None => Ok(false),
            };
        }
        let malformed = || Ending::broken("it sent a malformed frame");
        match frame::split(input) {
            None => return Ok(false),
            Some(Frame::Malformed) => return Err(malformed()),
            Some(Frame::TooLarge { channel, bytes }) => {
                self.to_skip = bytes;
                self.channels.on_too_large(channel, budget)?;
            }
            Some(Frame::Whole { body: [], .. }) => {}
            Some(Frame::Whole { channel, body }) => {
                let frame = Performative::read(body).ok_or_else(malformed)?;
                self.on_frame(channel, frame, now, budget)?;
            }
        }
        Ok(true)
    }

    fn on_frame(
        &mut self,
        channel: u16,
        frame: Performative,
        now: Instant,
        budget: &mut Budget,
    ) -> Result<(), Ending> {
        let out = &mut self.channels.out;
        match (self.stage, frame) {
            (_, Performative::Close(refusal)) => {
                let unexplained = || Ending::broken("it closed the connection");
                return Err(refusal.map_or_else(unexplained, Ending::Refused));
            }
            (Stage::Anything, frame) => self.channels.receive(channel, frame, now, budget)?,
            (Stage::Close { .. }, _) => {}
            // Rights come later, with a token for each address.
            (Stage::Mechanisms, Performative::SaslMechanisms) => {
                out.sasl(&SaslInit {
                    mechanism: "ANONYMOUS".into(),
                    initial_response: None,
                    hostname: Some(self.greeting.host.clone()),
                });
                self.stage = Stage::Outcome;
            }
            (Stage::Outcome, Performative::SaslOutcome { is_ok: true }) => {
                out.bytes.extend(AMQP_HEADER);
                out.send(0, &open(&self.greeting));
                self.stage = Stage::AmqpHeader;
            }
            (Stage::Outcome, _) => return Err(Ending::broken("it refused SASL ANONYMOUS")),
            (
                Stage::Open,
                Performative::Open {
                    largest_frame,
                    channel_max,
                    idle_millis,
                },
            ) => {
                out.largest_frame = FRAME_BYTES.min(largest_frame.max(SMALLEST_FRAME) as usize);
                self.channels.highest = channel_max;
                if idle_millis > 0 {
                    // With a late tick, this is still under half of it.
                    let quarter = Duration::from_millis(idle_millis.into()) / 4;
                    self.heartbeat = self.heartbeat.min(quarter);
                }
                self.stage = Stage::Anything;
            }
            _ => return Err(Ending::broken("it sent a frame out of turn")),
        }
        Ok(())
    }

    /// Time in which we don't read is not held against the peer.
    pub fn set_paused(&mut self, is_paused: bool, now: Instant) {
        if self.is_paused {
            self.unexcused_pauses += now.saturating_duration_since(self.last_heard);
        }
        if self.is_paused || is_paused {
            self.last_heard = now;
        }
        if self.unexcused_pauses >= PAUSES_THAT_EXCUSE {
            self.unexcused_pauses = Duration::ZERO;
            self.channels.last_paused = Some(now);
        }
        self.is_paused = is_paused;
    }

    /// Acts on the time, and returns how soon it must be told again.
    pub fn tick(&mut self, now: Instant, budget: &mut Budget) -> Duration {
        self.set_paused(self.is_paused, now);
        let silence = now.saturating_duration_since(self.last_heard);
        match self.stage {
            Stage::Nothing => {
                // Its links may still hold messages that others need the memory of.
                self.channels.tick(now, budget);
                return Duration::from_secs(1);
            }
            Stage::Close { until } if now >= until => self.stage = Stage::Nothing,
            Stage::Close { .. } => {}
            Stage::Anything => {
                // If it has said anything since, only that session is in trouble.
                let is_ignored = self.channels.has_overdue(self.last_heard, now);
                if silence >= 2 * IDLE_TIMEOUT || is_ignored {
                    self.fail(Ending::Unanswered, budget);
                } else {
                    self.channels.tick(now, budget);
                    if !self.has_output() && now >= self.last_sent + self.heartbeat {
                        self.channels.out.heartbeat();
                    }
                }
                return (self.heartbeat / 4)
                    .clamp(Duration::from_millis(5), Duration::from_secs(1));
            }
            _ if silence >= PATIENCE => self.cut(Ending::Unanswered, budget),
            _ => {}
        }
        Duration::from_millis(50)
    }

    /// Says goodbye on every link, which frees our place among a partition's five readers.
    pub fn close(&mut self, now: Instant, budget: &mut Budget) {
        let ending = Ending::broken("the connection was closed");
        match self.stage {
            Stage::Anything => {
                self.channels.end_all(&ending, budget);
                self.channels.out.send(0, &Close { error: None });
                self.channels.cut(ending, budget);
                let until = now + GOODBYE_TIMEOUT;
                self.stage = Stage::Close { until };
            }
            Stage::Close { .. } => {}
            _ => self.cut(ending, budget),
        }
    }

    fn fail(&mut self, ending: Ending, budget: &mut Budget) {
        if self.is_open() {
            self.channels.out.send(0, &Close { error: None });
        }
        self.cut(ending, budget);
    }

    /// Ends it without a word, as when the socket has failed.
    pub fn cut(&mut self, ending: Ending, budget: &mut Budget) {
        self.channels.cut(ending, budget);
        self.stage = Stage::Nothing;
    }
}

fn open(greeting: &Greeting) -> Open {
    Open {
        container_id: greeting.container.clone(),
        hostname: Some(greeting.host.clone()),
        max_frame_size: MaxFrameSize(FRAME_BYTES as u32),
        channel_max: ChannelMax(u16::MAX),
        idle_time_out: Some(IDLE_TIMEOUT.as_millis() as u32),
        outgoing_locales: None,
        incoming_locales: None,
        offered_capabilities: None,
        desired_capabilities: None,
        properties: Some(greeting.properties.clone()),
    }
}
