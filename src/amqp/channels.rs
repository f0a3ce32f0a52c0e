//! A connection's sessions: which frame is whose, who is overdue, and whose turn it is.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use bytes::Bytes;
use fe2o3_amqp_types::messaging::ApplicationProperties;
use fe2o3_amqp_types::primitives::Value;

use super::ending::{Ending, PATIENCE};
use super::frame::Output;
use super::performative::Performative;
use super::session::Session;
use super::{Budget, Purpose, Reply};

/// How long an answer may take behind events, which a slow network can queue for long.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// How long a link may keep messages that nobody takes, while others wait for their memory.
const LONGEST_HOARD: Duration = Duration::from_secs(30);

/// Our number for a session. It is that session's until released.
pub(crate) type Channel = u16;

#[derive(Default)]
pub(crate) struct Channels {
    pub(super) out: Output,
    /// The peer's limit.
    pub(super) highest: Channel,
    sessions: BTreeMap<Channel, Session>,
    /// Our number for each of the peer's.
    ours: BTreeMap<u16, Channel>,
    /// Those that have had frames since the last flush.
    touched: Vec<Channel>,
    /// Those whose owners have something new to see.
    changed: Vec<Channel>,
    /// Those whose partial message waits for memory. The first may always finish.
    finishing: VecDeque<Channel>,
    last_event: Option<Instant>,
    pub(super) last_paused: Option<Instant>,
    ending: Option<Ending>,
}

impl Channels {
    /// Why the whole connection is over.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// How many sessions it can have, beside those that the peer has yet to end.
    pub fn capacity(&self) -> usize {
        let leaving = self.sessions.values().filter(|session| session.is_released);
        (usize::from(self.highest) + 1).saturating_sub(leaving.count())
    }

    pub fn take_changed(&mut self) -> impl Iterator<Item = Channel> {
        self.changed.drain(..)
    }

    /// The connection must be open, or over.
    pub fn begin(&mut self, purpose: Purpose, now: Instant) -> Result<Channel, Ending> {
        self.ending.clone().map_or(Ok(()), Err)?;
        let channel = (0..=self.highest)
            .find(|channel| !self.sessions.contains_key(channel))
            .ok_or_else(|| Ending::broken("it allows a connection too few channels"))?;
        let is_namesake = matches!(purpose, Purpose::Ask { reply_to, .. }
            if (self.sessions.values().flat_map(|other| &other.requests))
                .any(|other| other.reply_to == reply_to));
        let session = Session::begin(channel, purpose, is_namesake, now, &mut self.out);
        self.sessions.insert(channel, session);
        Ok(channel)
    }

    /// Whether its links are attached, or why it is over.
    pub fn is_attached(&self, channel: Channel) -> Result<bool, Ending> {
        let session = self.sessions.get(&channel).ok_or(Ending::GivenUp)?;
        session
            .ending
            .clone()
            .map_or(Ok(session.is_attached()), Err)
    }

    /// Hands over waiting messages for as long as `wants_more` says. Returns whether there were
    /// any, or, once there are none, why the session is over.
    pub fn take(
        &mut self,
        channel: Channel,
        now: Instant,
        budget: &mut Budget,
        mut wants_more: impl FnMut(Bytes) -> bool,
    ) -> Result<bool, Ending> {
        let session = self.sessions.get_mut(&channel).ok_or(Ending::GivenUp)?;
        if session.inbox.is_empty() {
            return session.ending.clone().map_or(Ok(false), Err);
        }
        while session.inbox.take(budget).is_some_and(&mut wants_more) {}
        session.last_taken = now;
        self.flush_one(channel, now, budget);
        Ok(true)
    }

    /// When its next message was last seen to be on its way, or kept waiting by us.
    pub fn last_excused(&self, channel: Channel, now: Instant) -> Option<Instant> {
        if self.finishing.iter().skip(1).any(|other| *other == channel) {
            return Some(now);
        }
        self.sessions
            .get(&channel)?
            .last_frame
            .max(self.last_paused)
    }

    /// Whether a message has begun to arrive.
    pub fn is_in_message(&self, channel: Channel) -> bool {
        let session = self.sessions.get(&channel);
        session.is_some_and(|session| session.inbox.is_in_message())
    }

    /// Returns the request's number, which must be given to [`Self::forget`] in the end.
    pub fn ask(
        &mut self,
        channel: Channel,
        (question, body): (ApplicationProperties, Value),
        now: Instant,
        budget: &mut Budget,
    ) -> Option<u64> {
        let requests = self.sessions.get_mut(&channel)?.requests.as_mut()?;
        let number = requests.add(question, body, now);
        self.flush_one(channel, now, budget);
        Some(number)
    }

    pub fn reply(&mut self, channel: Channel, number: u64) -> Option<Result<Reply, Ending>> {
        let session = self.sessions.get_mut(&channel)?;
        let outcome = session.requests.as_mut()?.outcome(number);
        outcome.or_else(|| session.ending.clone().map(Err))
    }

    pub fn forget(&mut self, channel: Channel, number: u64) {
        let session = self.sessions.get_mut(&channel);
        if let Some(requests) = session.and_then(|session| session.requests.as_mut()) {
            requests.forget(number);
        }
    }

    pub fn release(&mut self, channel: Channel, now: Instant, budget: &mut Budget) {
        if let Some(session) = self.sessions.get_mut(&channel) {
            session.end(Ending::GivenUp, budget, &mut self.out);
            session.inbox.clear(budget);
            session.is_released = true;
            self.flush_one(channel, now, budget);
            self.pass_turns(now, budget);
        }
    }

    pub(super) fn receive(
        &mut self,
        theirs: u16,
        frame: Performative,
        now: Instant,
        budget: &mut Budget,
    ) -> Result<(), Ending> {
        if let Performative::Begin {
            answers: Some(channel),
            ..
        } = frame
        {
            self.ours.insert(theirs, channel);
        }
        let channel = match frame {
            Performative::End(_) => self.ours.remove(&theirs),
            _ => self.ours.get(&theirs).copied(),
        };
        let (channel, session) = channel
            .and_then(|channel| Some((channel, self.sessions.get_mut(&channel)?)))
            .ok_or_else(|| Ending::broken("it sent a frame for no session"))?;
        if matches!(frame, Performative::Transfer(_)) && session.requests.is_none() {
            self.last_event = Some(now);
        }
        session.receive(frame, now, budget, &mut self.out);
        if self.touched.last() != Some(&channel) {
            self.touched.push(channel);
        }
        Ok(())
    }

    pub(super) fn on_too_large(&mut self, theirs: u16, budget: &mut Budget) -> Result<(), Ending> {
        let unknown = || Ending::broken("it sent a malformed frame");
        let channel = *self.ours.get(&theirs).ok_or_else(unknown)?;
        let session = self.sessions.get_mut(&channel).ok_or_else(unknown)?;
        session.end(Ending::TooLarge, budget, &mut self.out);
        self.touched.push(channel);
        Ok(())
    }

    /// Answers a run of frames at once.
    pub(super) fn flush(&mut self, now: Instant, budget: &mut Budget) {
        self.touched.sort_unstable();
        self.touched.dedup();
        while let Some(channel) = self.touched.pop() {
            self.flush_one(channel, now, budget);
            self.changed.push(channel);
        }
        self.pass_turns(now, budget);
    }

    fn flush_one(&mut self, channel: Channel, now: Instant, budget: &mut Budget) {
        let Some(session) = self.sessions.get_mut(&channel) else {
            return;
        };
        if !(session.is_finishing() && budget.is_crowded()) {
            self.finishing.retain(|other| *other != channel);
        } else if !self.finishing.contains(&channel) {
            self.finishing.push_back(channel);
        }
        let has_turn = self.finishing.front() == Some(&channel);
        session.flush(has_turn, now, budget, &mut self.out);
        if session.is_over && session.is_released {
            self.sessions.remove(&channel);
        }
    }

    /// Lets the first partial message in line go on, and the others once there is room.
    fn pass_turns(&mut self, now: Instant, budget: &mut Budget) {
        while let Some(&first) = self.finishing.front() {
            self.flush_one(first, now, budget);
            if self.finishing.front() == Some(&first) {
                return;
            }
        }
    }

    fn is_overdue(&self, session: &Session, now: Instant) -> bool {
        session.awaiting_since().is_some_and(|asked| {
            let asked = self.last_paused.map_or(asked, |paused| paused.max(asked));
            let quiet_since = self.last_event.map_or(asked, |event| event.max(asked));
            now >= quiet_since + PATIENCE || now >= asked + LONGEST_WAIT
        })
    }

    /// Among the answers that have been owed since `earliest` or later.
    pub(super) fn has_overdue(&self, earliest: Instant, now: Instant) -> bool {
        (self.sessions.values())
            .filter(|session| session.awaiting_since() >= Some(earliest))
            .any(|session| self.is_overdue(session, now))
    }

    pub(super) fn tick(&mut self, now: Instant, budget: &mut Budget) {
        let endings: Vec<_> = (self.sessions.iter())
            .filter_map(|(&channel, session)| {
                let hoards = !session.inbox.is_empty() && now >= session.last_taken + LONGEST_HOARD;
                if hoards && budget.is_spent() {
                    return Some((channel, Ending::GivenUp));
                }
                (self.is_overdue(session, now)).then_some((channel, Ending::Unanswered))
            })
            .collect();
        for (channel, ending) in endings {
            if let Some(session) = self.sessions.get_mut(&channel) {
                session.end(ending, budget, &mut self.out);
                session.inbox.clear(budget);
                self.touched.push(channel);
            }
        }
        self.flush(now, budget);
    }

    pub(super) fn end_all(&mut self, ending: &Ending, budget: &mut Budget) {
        for session in self.sessions.values_mut() {
            session.end(ending.clone(), budget, &mut self.out);
        }
    }

    /// Whole messages can still be taken: the hub may no longer have them.
    pub(super) fn cut(&mut self, ending: Ending, budget: &mut Budget) {
        let ending = self.ending.get_or_insert(ending);
        for (channel, session) in &mut self.sessions {
            session.cut(ending.clone(), budget);
            session.is_over = true;
            self.changed.push(*channel);
        }
        self.finishing.clear();
    }
}
