//! One session, with one receiving link, so that its window holds back that link alone. A session
//! that asks a node has a sending link too.

use std::time::Instant;

use fe2o3_amqp_types::definitions::{Fields, Handle, Role};
use fe2o3_amqp_types::messaging::{Accepted, DeliveryState, Source, Target};
use fe2o3_amqp_types::performatives::{Attach, Begin, Detach, Disposition, End, Flow};
use fe2o3_amqp_types::primitives::Symbol;

use super::budget::Traffic;
use super::ending::{Ending, Refusal};
use super::frame::Output;
use super::grant::{Grant, Meter};
use super::inbox::{Inbox, OVERHEAD};
use super::performative::{Performative, Transfer};
use super::requests::{Outgoing, Requests, SENDER};
use super::{Budget, performative};

/// What a partial message is granted when its turn to finish has come, if no other may follow it.
const FINISHING_FRAMES: u32 = 16;
const DETACHED: &str = "it detached the link";

pub(crate) enum Purpose {
    Read {
        name: String,
        source: Box<Source>,
        capability: &'static str,
        properties: Fields,
    },
    Ask {
        node: &'static str,
        reply_to: &'static str,
    },
}

pub(super) struct Session {
    channel: u16,
    /// Present until the peer has begun the session, and our links can be attached.
    purpose: Option<Purpose>,
    /// Present until the peer has attached every link.
    attaching_since: Option<Instant>,
    /// Once set, we have said our last on this channel.
    pub ending: Option<Ending>,
    /// The peer has said its last too.
    pub is_over: bool,
    /// Nobody will look at it again.
    pub is_released: bool,
    pub requests: Option<Requests>,
    outgoing: Outgoing,
    next_incoming_id: u32,
    /// The peer's handle for our receiving link.
    peer_handle: Option<u32>,
    delivery_count: u32,
    /// What the peer has yet to use.
    granted: Grant,
    meter: Meter,
    pub inbox: Inbox,
    /// The ID of the message that is arriving, if the peer has not settled it.
    arriving: Option<u32>,
    /// The first and last of the whole messages that we have yet to accept.
    unaccepted: Option<(u32, u32)>,
    traffic: Traffic,
    /// Whether it is among the budget's links.
    is_counted: bool,
    pub last_frame: Option<Instant>,
    /// When a message was last taken, or began to wait in an empty inbox.
    pub last_taken: Instant,
}

impl Session {
    /// Link names and addresses for replies must be unique on a connection. So if another session
    /// has asked the same node, `is_namesake` makes ours end in the channel's number.
    pub fn begin(
        channel: u16,
        purpose: Purpose,
        is_namesake: bool,
        now: Instant,
        out: &mut Output,
    ) -> Self {
        let (requests, frames) = match &purpose {
            Purpose::Read { .. } => (None, 1),
            Purpose::Ask { reply_to, .. } => {
                let reply_to = match is_namesake {
                    true => format!("{reply_to}-{channel}"),
                    false => (*reply_to).into(),
                };
                (Some(Requests::new(reply_to)), Grant::FULL.frames)
            }
        };
        let begin = Begin {
            remote_channel: None,
            next_outgoing_id: 0,
            incoming_window: frames,
            outgoing_window: u32::MAX,
            handle_max: Handle::default(),
            offered_capabilities: None,
            desired_capabilities: None,
            properties: None,
        };
        out.send(channel, &begin);
        Self {
            channel,
            purpose: Some(purpose),
            attaching_since: Some(now),
            ending: None,
            is_over: false,
            is_released: false,
            requests,
            outgoing: Outgoing::default(),
            next_incoming_id: 0,
            peer_handle: None,
            delivery_count: 0,
            granted: Grant {
                frames,
                messages: 0,
            },
            meter: Meter::default(),
            inbox: Inbox::default(),
            arriving: None,
            unaccepted: None,
            traffic: Traffic::default(),
            is_counted: false,
            last_frame: None,
            last_taken: now,
        }
    }

    pub fn is_attached(&self) -> bool {
        self.attaching_since.is_none()
    }

    /// Since when the peer has owed us an answer.
    pub fn awaiting_since(&self) -> Option<Instant> {
        let asked = || self.requests.as_ref()?.oldest_unanswered();
        let since = self.attaching_since.or_else(asked);
        since.filter(|_| self.ending.is_none())
    }

    fn receiver(&self) -> Handle {
        Handle(self.requests.is_some().into())
    }

    pub fn receive(
        &mut self,
        frame: Performative,
        now: Instant,
        budget: &mut Budget,
        out: &mut Output,
    ) {
        let ended = |refusal: Option<Refusal>, words| {
            Err(refusal.map_or_else(|| Ending::broken(words), Ending::Refused))
        };
        self.is_over |= matches!(frame, Performative::End(_));
        let outcome = match frame {
            // Microsoft's library detaches a session's links first, and gives the reason after.
            Performative::End(Some(refusal)) if self.ending == Some(Ending::broken(DETACHED)) => {
                self.ending = Some(Ending::Refused(refusal));
                Ok(())
            }
            _ if self.ending.is_some() => Ok(()),
            Performative::Transfer(frame) => self.on_transfer(&frame, now, budget, out),
            Performative::Detach(refusal) => ended(refusal, DETACHED),
            Performative::End(refusal) => ended(refusal, "it ended the session"),
            other => self.on_control(other, out),
        };
        if let Err(ending) = outcome {
            self.end(ending, budget, out);
        }
    }

    fn on_control(&mut self, frame: Performative, out: &mut Output) -> Result<(), Ending> {
        match frame {
            Performative::Begin {
                next_outgoing_id,
                incoming_window,
                ..
            } => {
                self.next_incoming_id = next_outgoing_id;
                self.outgoing.window = incoming_window;
                self.attach(out);
            }
            Performative::Attach {
                has_terminus: false,
                ..
            } => {}
            Performative::Attach {
                handle,
                is_receiver,
                delivery_count,
                ..
            } => {
                match &mut self.requests {
                    Some(requests) if is_receiver => requests.peer_handle = Some(handle),
                    _ => (self.peer_handle, self.delivery_count) = (Some(handle), delivery_count),
                }
                let sender = self.requests.as_ref().map(|requests| requests.peer_handle);
                if self.peer_handle.is_some() && sender != Some(None) {
                    self.attaching_since = None;
                }
            }
            Performative::Flow(flow) => self.on_flow(&flow, out),
            Performative::Disposition {
                first,
                last,
                rejection,
            } => {
                if let Some((requests, refusal)) = self.requests.as_mut().zip(rejection) {
                    requests.on_rejected(first, last, &refusal);
                }
            }
            _ => return Err(Ending::broken("it sent a frame out of turn")),
        }
        Ok(())
    }

    fn attach(&mut self, out: &mut Output) {
        let (channel, receiver) = (self.channel, self.receiver());
        match self.purpose.take() {
            Some(Purpose::Read {
                name,
                source,
                capability,
                properties,
            }) => {
                let attach = Attach {
                    desired_capabilities: Some(vec![Symbol::from(capability)].into()),
                    properties: Some(properties),
                    ..link(name, receiver, Role::Receiver, *source, None)
                };
                out.send(channel, &attach);
            }
            Some(Purpose::Ask { node, .. }) => {
                let reply_to = self.requests.as_ref().map_or("", |it| &it.reply_to);
                let name = |role| format!("{reply_to}-mgmt-{role}");
                let (nowhere, from) = (Source::default(), Source::builder().address(node).build());
                let sender = link(name("sender"), SENDER, Role::Sender, nowhere, Some(node));
                out.send(channel, &sender);
                let replies = link(
                    name("receiver"),
                    receiver,
                    Role::Receiver,
                    from,
                    Some(reply_to),
                );
                out.send(channel, &replies);
            }
            None => {}
        }
    }

    fn on_flow(&mut self, flow: &performative::Flow, out: &mut Output) {
        // What we sent after the peer wrote this counts against it.
        let left =
            |granted: u32, ours: u32, seen: u32| granted.saturating_sub(ours.wrapping_sub(seen));
        self.outgoing.window = left(
            flow.incoming_window,
            self.outgoing.next_id,
            flow.next_incoming_id,
        );
        let link = match (&mut self.requests, flow.handle) {
            (Some(sender), Some(handle)) if sender.peer_handle == Some(handle) => {
                if let Some(credit) = flow.link_credit {
                    sender.credit = left(credit, sender.delivery_count, flow.delivery_count);
                }
                Some((SENDER, sender.delivery_count, sender.credit))
            }
            (_, Some(_)) => Some(self.receiver_state()),
            (_, None) => None,
        };
        if flow.echo {
            self.send_flow(link, out);
        }
    }

    fn receiver_state(&self) -> (Handle, u32, u32) {
        (self.receiver(), self.delivery_count, self.granted.messages)
    }

    /// `link` is its handle, delivery count and credit.
    fn send_flow(&self, link: Option<(Handle, u32, u32)>, out: &mut Output) {
        let flow = Flow {
            next_incoming_id: Some(self.next_incoming_id),
            incoming_window: self.granted.frames,
            next_outgoing_id: self.outgoing.next_id,
            outgoing_window: u32::MAX,
            delivery_count: link.as_ref().map(|link| link.1),
            link_credit: link.as_ref().map(|link| link.2),
            handle: link.map(|link| link.0),
            available: None,
            drain: false,
            echo: false,
            properties: None,
        };
        out.send(self.channel, &flow);
    }

    fn on_transfer(
        &mut self,
        frame: &Transfer,
        now: Instant,
        budget: &mut Budget,
        out: &mut Output,
    ) -> Result<(), Ending> {
        self.next_incoming_id = self.next_incoming_id.wrapping_add(1);
        self.granted.frames = self.granted.frames.saturating_sub(1);
        self.last_frame = Some(now);
        if !self.inbox.is_in_message() {
            self.delivery_count = self.delivery_count.wrapping_add(1);
            self.granted.messages = self.granted.messages.saturating_sub(1);
            self.arriving = frame.delivery_id;
        }
        if frame.settled || frame.aborted {
            self.arriving = None;
        }
        if self.inbox.is_empty() {
            self.last_taken = now;
        }
        let bytes = frame.payload.len() + OVERHEAD;
        self.meter.observe(bytes, !frame.more);
        let traffic = budget.note_arrival(&mut self.traffic, bytes, now);
        self.inbox.add(frame, traffic, budget)?;
        if let Some(id) = self.arriving.take_if(|_| !frame.more) {
            match &mut self.unaccepted {
                Some((_, last)) if last.checked_add(1) == Some(id) => *last = id,
                _ => {
                    self.accept(out);
                    self.unaccepted = Some((id, id));
                }
            }
        }
        if let Some(requests) = &mut self.requests
            && let Some(message) = self.inbox.take(budget)
        {
            requests.on_message(&message);
        }
        Ok(())
    }

    /// Settling tells an event hub nothing: it keeps an event for as long either way.
    fn accept(&mut self, out: &mut Output) {
        if let Some((first, last)) = self.unaccepted.take() {
            let accepted = Disposition {
                role: Role::Receiver,
                first,
                last: Some(last).filter(|last| *last != first),
                settled: true,
                state: Some(DeliveryState::Accepted(Accepted {})),
                batchable: false,
            };
            out.send(self.channel, &accepted);
        }
    }

    /// Whether a message has begun to arrive, and nothing but its end is needed to go on.
    pub fn is_finishing(&self) -> bool {
        self.requests.is_none() && self.inbox.is_in_message() && self.inbox.is_empty()
    }

    /// Sends what has become due. `has_turn` lets a partial message finish however many others wait.
    pub fn flush(&mut self, has_turn: bool, now: Instant, budget: &mut Budget, out: &mut Output) {
        if self.ending.is_some() || !self.is_attached() {
            return;
        }
        self.accept(out);
        let (wanted, full) = match self.requests {
            Some(_) => (Grant::FULL, Grant::FULL),
            None => self.wanted(has_turn, now, budget),
        };
        if self.granted.messages == 0 && !self.inbox.is_in_message() && wanted.messages > 0 {
            // Nothing can be on its way, so now alone may a window shrink. What one large message
            // left of it must not let the next one in out of turn.
            self.granted.frames = self.granted.frames.min(wanted.frames);
        }
        if let Some(raised) = self.granted.raised(wanted, full) {
            self.granted = raised;
            self.send_flow(Some(self.receiver_state()), out);
        }
        if let Some(requests) = &mut self.requests {
            requests.send(self.channel, &mut self.outgoing, out);
        }
    }

    /// What should be in flight now, and what would be if nothing were waiting.
    fn wanted(&mut self, has_turn: bool, now: Instant, budget: &mut Budget) -> (Grant, Grant) {
        budget.links += usize::from(!std::mem::replace(&mut self.is_counted, true));
        let share = budget.share(self.traffic, now);
        let share = share.min(self.meter.most_bytes()).max(1);
        let full = self.meter.grant(share);
        let room = share.saturating_sub(self.inbox.whole_bytes);
        let only = |frames| Grant {
            frames,
            messages: 0,
        };
        let wanted = match (self.inbox.is_in_message(), budget.is_crowded()) {
            (true, true) if !has_turn => Grant::default(),
            (true, true) if self.granted.messages > 0 => only(full.frames),
            (true, true) => only(full.frames.max(FINISHING_FRAMES)),
            (true, false) if !self.meter.message_fits(room) => only(self.meter.grant(room).frames),
            _ => self.meter.grant(room),
        };
        (wanted, full)
    }

    /// Says goodbye. Whole messages can still be taken.
    pub fn end(&mut self, ending: Ending, budget: &mut Budget, out: &mut Output) {
        if self.ending.is_some() {
            return;
        }
        if self.purpose.is_none() && !self.is_over {
            self.accept(out);
            for handle in 0..=self.receiver().0 {
                let detach = Detach {
                    handle: Handle(handle),
                    closed: true,
                    error: None,
                };
                out.send(self.channel, &detach);
            }
        }
        out.send(self.channel, &End { error: None });
        self.cut(ending, budget);
    }

    /// Ends it without a word, as when the connection is gone.
    pub fn cut(&mut self, ending: Ending, budget: &mut Budget) {
        self.inbox.drop_partial(budget);
        budget.links -= usize::from(std::mem::take(&mut self.is_counted));
        self.ending.get_or_insert(ending);
    }
}

fn link(name: String, handle: Handle, role: Role, source: Source, target: Option<&str>) -> Attach {
    let target = Target {
        address: target.map(Into::into),
        ..Target::default()
    };
    Attach {
        name,
        handle,
        initial_delivery_count: (role == Role::Sender).then_some(0),
        role,
        snd_settle_mode: Default::default(),
        rcv_settle_mode: Default::default(),
        source: Some(Box::new(source)),
        target: Some(Box::new(target.into())),
        unsettled: None,
        incomplete_unsettled: false,
        max_message_size: None,
        offered_capabilities: None,
        desired_capabilities: None,
        properties: None,
    }
}
