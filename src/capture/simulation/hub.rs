//! A hub of one partition, whose links break, fall silent and replay.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use rand::RngExt;
use tokio::sync::Notify;
use tokio::time::Instant;

use super::process::Process;
use super::world::World;
use crate::archive::{Event, PartitionState};
use crate::capture::{HubState, Link, LinkEnd, ReadFrom, Source};
use crate::fault::{Fault, Reason};

pub(super) struct Hub {
    /// Each hub that has had this name. The last is the present one.
    pub lives: Vec<Life>,
    /// A `watch` would wake its receivers in a random order, which no seed could replay.
    changed: Arc<Notify>,
    /// The next link that looks for events falls silent instead.
    pub silences_a_link: bool,
    /// It said that all its events had expired, but not how late they were, which capture must guess.
    pub has_withheld_last_time: bool,
}

pub(super) struct Life {
    pub created: Timestamp,
    /// Expired ones too, for the audit.
    pub events: Vec<Sent>,
    pub first: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Sent {
    pub time: Timestamp,
    /// Stamped earlier than it arrived.
    pub is_late: bool,
    pub size: usize,
}

/// Says whose it is, so that the audit needs nothing else.
pub(super) fn body(life: usize, sequence: usize, size: usize) -> Vec<u8> {
    let mut body = vec![sequence as u8; 1 + size];
    body[0] = life as u8;
    body
}

impl Hub {
    pub fn new(created: Timestamp) -> Self {
        Self {
            lives: vec![Life {
                created,
                events: Vec::new(),
                first: 0,
            }],
            changed: Arc::default(),
            silences_a_link: false,
            has_withheld_last_time: false,
        }
    }

    pub fn present(&mut self) -> &mut Life {
        self.lives.last_mut().unwrap()
    }

    pub fn append(&mut self, event: Sent) {
        self.present().events.push(event);
        self.changed.notify_waiters();
    }

    pub fn recreate(&mut self, created: Timestamp) {
        self.lives.push(Life {
            created,
            events: Vec::new(),
            first: 0,
        });
        self.changed.notify_waiters();
    }
}

#[async_trait]
impl Source for Process {
    async fn hub(&self) -> Result<HubState, Fault> {
        let describe = |world: &mut World| HubState {
            created: world.hub.present().created,
            partitions: vec!["0".into()],
        };
        self.call(Reason::HubUnreachable, describe).await
    }

    async fn partition_in_turn(&self, _: &str) -> Result<(PartitionState, Duration), Fault> {
        let wanted = Instant::now();
        self.call(Reason::HubUnreachable, move |world| {
            world.note("probe", ());
            let forgets = world.profile.forgets_last_time;
            let Life { events, first, .. } = world.hub.present();
            let last_time = events
                .last()
                .filter(|_| *first < events.len() || !forgets)
                .map(|event| event.time);
            let state = PartitionState {
                first: *first as i64,
                end: events.len() as i64,
                last_time,
            };
            world.hub.has_withheld_last_time |= state.end > 0 && last_time.is_none();
            (state, wanted.elapsed())
        })
        .await
    }

    fn attach(&self, _: &str, from: ReadFrom) -> Box<dyn Link> {
        let changed = self.world.lock().hub.changed.clone();
        Box::new(HubLink {
            process: self.clone(),
            from,
            changed,
            cursor: None,
            is_silent: false,
            ready: None,
        })
    }

    async fn close(&self) {}
}

type Delivery = Result<Vec<Event>, LinkEnd>;

struct HubLink {
    process: Process,
    from: ReadFrom,
    changed: Arc<Notify>,
    /// Once attached: which hub, and the next event.
    cursor: Option<(usize, usize)>,
    is_silent: bool,
    /// On its way to the process.
    ready: Option<Delivery>,
}

#[async_trait]
impl Link for HubLink {
    async fn next(&mut self) -> Delivery {
        let world = self.process.world.clone();
        while self.ready.is_none() {
            self.ready = self.poll(&mut world.lock());
            if self.ready.is_none() {
                self.changed.notified().await;
            }
        }
        self.process.cross_network().await;
        self.ready.take().unwrap()
    }

    fn excused_at(&self) -> Option<Instant> {
        None
    }
}

impl HubLink {
    fn poll(&mut self, world: &mut World) -> Option<Delivery> {
        let cut = Some(Err(LinkEnd::Fault(Fault::new(
            Reason::HubUnreachable,
            "simulated",
        ))));
        self.is_silent |= std::mem::take(&mut world.hub.silences_a_link);
        if self.is_silent {
            return None;
        }
        let Some((life, mut next)) = self.cursor else {
            return self.attach(world);
        };
        if life + 1 < world.hub.lives.len() {
            self.is_silent = world.dice.random_bool(0.5);
            return cut.filter(|_| !self.is_silent);
        }
        if world.strikes(world.profile.link_faults) {
            match world.dice.random_range(0..5) {
                0 => return cut,
                1 => {
                    return Some(Err(LinkEnd::Fault(Fault::new(
                        Reason::HubNotFound,
                        "simulated",
                    ))));
                }
                2 => return Some(Err(LinkEnd::Retired)),
                // As a client that recovers by itself would, once it has delivered something.
                3 if !matches!(self.from, ReadFrom::Time(_)) => next = next.saturating_sub(2),
                _ => {
                    world.note("silent link", ());
                    self.is_silent = true;
                    return None;
                }
            }
        }
        let most = world.dice.random_range(1..=6);
        let Life { events, first, .. } = world.hub.present();
        let mut unread = events.iter().enumerate().skip(next.max(*first)).peekable();
        if let ReadFrom::Time(start) = self.from {
            while unread.next_if(|(_, sent)| sent.time < start).is_some() {}
        }
        let batch = unread.take(most).map(|(sequence, sent)| Event {
            sequence: sequence as i64,
            offset: (10 * sequence).to_string(),
            enqueued: sent.time,
            body: Some(body(life, sequence, sent.size).into()),
            ..Event::default()
        });
        let batch: Vec<Event> = batch.collect();
        let last = batch.last()?;
        self.from = ReadFrom::AfterOffset(last.offset.clone());
        self.cursor = Some((life, last.sequence as usize + 1));
        Some(Ok(batch))
    }

    fn attach(&mut self, world: &mut World) -> Option<Delivery> {
        world.note("attach", ());
        let next = match &self.from {
            ReadFrom::AfterOffset(_) if world.profile.refuses_offsets => usize::MAX,
            ReadFrom::AfterOffset(offset) => offset.parse::<usize>().unwrap() / 10 + 1,
            ReadFrom::Sequence(sequence) => *sequence as usize,
            ReadFrom::Time(_) => 0,
        };
        if next > world.hub.present().events.len() {
            return Some(Err(LinkEnd::StartRefused));
        }
        self.cursor = Some((world.hub.lives.len() - 1, next));
        Some(Ok(Vec::new()))
    }
}
