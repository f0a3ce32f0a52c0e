//! Reads one hub's partition in order and without replays, through any number of links.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::time::{Instant, sleep_until};

use super::probe::{ProbeResult, ProbeResults};
use crate::archive::{Event, PartitionState};
use crate::capture::context::{
    Admitted, Charge, Halt, Link, LinkEnd, PartitionContext, ReadFrom, RetryState, retry,
};
use crate::capture::progress::Activity;
use crate::fault::{Fault, Reason};

/// How long a link may deliver nothing while the hub has events for it. It doubles with each link
/// that fails so, because a throttled hub can be this slow over one large event.
const PATIENCE: Duration = Duration::from_secs(20);
const MOST_PATIENCE: Duration = Duration::from_secs(320);
/// After a link that was retired before it had delivered anything.
const FRUITLESS_PAUSE: Duration = Duration::from_millis(500);

pub(crate) enum Read {
    Attached,
    /// Never empty.
    Events(Vec<Event>),
    /// It may be of a recreated hub: call [`Reader::confirm_hub`] before acting on it.
    Probed(ProbeResult),
    /// The hub is gone, so what we hold may be the only copy.
    HubMissing,
    /// Memory is short, and the open file must stage what it holds.
    MakeRoom,
}

enum Wake {
    Link(Admitted<Result<Vec<Event>, LinkEnd>>),
    Probed(ProbeResult),
    Deadline,
}

struct Attached {
    link: Box<dyn Link>,
    /// The hub was still ours after this link had begun to deliver.
    confirmed: bool,
}

pub(crate) struct Reader {
    cx: Arc<PartitionContext>,
    hub_created: Timestamp,
    from: ReadFrom,
    next_sequence: i64,
    attached: Option<Attached>,
    attach_at: Instant,
    retries: RetryState,
    answers: ProbeResults,
    /// The highest end of the partition that we have heard of.
    hub_end: i64,
    owed_since: Option<Instant>,
    patience: Duration,
    /// For the events that were last handed out.
    in_hand: Option<Charge>,
}

impl Reader {
    pub fn new(
        cx: Arc<PartitionContext>,
        hub_created: Timestamp,
        from: ReadFrom,
        next_sequence: i64,
        answers: ProbeResults,
    ) -> Self {
        Self {
            cx,
            hub_created,
            from,
            next_sequence,
            attached: None,
            attach_at: Instant::now(),
            retries: RetryState::new(Activity::Reading),
            answers,
            hub_end: 0,
            owed_since: None,
            patience: PATIENCE,
            in_hand: None,
        }
    }

    /// Once cancelled, the reader must not be used again.
    pub async fn next(&mut self) -> Result<Read, Halt> {
        loop {
            self.in_hand = None;
            let read = match self.wait().await {
                Wake::Link(Admitted::Delivery(Ok(events))) => self.on_events(events).await?,
                Wake::Link(Admitted::Delivery(Err(end))) => self.on_end(end).await?,
                Wake::Link(Admitted::MakeRoom) => Some(Read::MakeRoom),
                // What has expired may yet lie on the link.
                Wake::Probed(answer)
                    if answer.state.first > self.next_sequence && self.cx.memory.is_held_up() =>
                {
                    None
                }
                Wake::Probed(answer) => Some(self.on_answer(answer).await?),
                Wake::Deadline => self.on_deadline(),
            };
            if let Some(read) = read {
                return Ok(read);
            }
        }
    }

    /// Our hub is known to have had this event.
    pub fn expect_through(&mut self, sequence: i64) {
        self.hub_end = self.hub_end.max(sequence.saturating_add(1));
    }

    /// Passes over events that are accounted for in another way.
    pub fn skip_to(&mut self, sequence: i64) {
        self.next_sequence = self.next_sequence.max(sequence);
        self.owed_since
            .take_if(|_| self.hub_end <= self.next_sequence);
    }

    /// Halts if the hub has been recreated. Otherwise all that was heard before was of our hub.
    pub async fn confirm_hub(&mut self) -> Result<(), Halt> {
        let cx = &self.cx;
        let hub = retry(cx, Activity::Asking, || cx.hub.source.hub()).await?;
        if hub.created == self.hub_created {
            Ok(())
        } else {
            Err(Halt::Recover)
        }
    }

    pub async fn partition_state(&mut self) -> Result<PartitionState, Halt> {
        let cx = &self.cx;
        let state = retry(cx, Activity::Asking, || {
            cx.hub.source.partition(&cx.partition)
        })
        .await?;
        self.confirm_hub().await?;
        Ok(state)
    }

    async fn wait(&mut self) -> Wake {
        let deadline = match self.attached {
            Some(_) => self.owed_since.map(|since| since + self.patience),
            None => Some(self.attach_at),
        };
        let delivery = async {
            match &mut self.attached {
                Some(attached) => attached.link.next().await,
                None => std::future::pending().await,
            }
        };
        // Events first: what has already arrived is not lost, whatever the hub says has expired.
        tokio::select! {
            biased;
            delivery = self.cx.memory.admit(delivery) => Wake::Link(delivery),
            answer = self.answers.next() => Wake::Probed(answer),
            Some(()) = async { sleep_until(deadline?).await; Some(()) } => Wake::Deadline,
        }
    }

    fn on_deadline(&mut self) -> Option<Read> {
        let excused_at = self
            .attached
            .as_ref()
            .and_then(|it| it.link.excused_at().max(self.cx.memory.last_held_up()));
        if excused_at > self.owed_since {
            self.owed_since = excused_at;
        } else if self.attached.take().is_some() {
            self.patience = MOST_PATIENCE.min(2 * self.patience);
            let message = "the hub has events but its link delivers none, so it is being replaced. If this lasts, \
                           check the namespace's throughput units and the network between it and the worker";
            self.attach_at = self
                .retries
                .note(&self.cx, Fault::new(Reason::HubUnreachable, message));
        } else {
            let link = self
                .cx
                .hub
                .source
                .attach(&self.cx.partition, self.from.clone());
            self.attached = Some(Attached {
                link,
                confirmed: false,
            });
            self.expect_events();
        }
        None
    }

    fn expect_events(&mut self) {
        self.owed_since = (self.hub_end > self.next_sequence).then(Instant::now);
    }

    async fn on_answer(&mut self, answer: ProbeResult) -> Result<Read, Halt> {
        if answer.state.end < self.hub_end {
            self.confirm_hub().await?;
        }
        self.hub_end = self.hub_end.max(answer.state.end);
        if self.owed_since.is_none() {
            self.expect_events();
        }
        Ok(Read::Probed(answer))
    }

    async fn on_events(&mut self, mut events: Vec<Event>) -> Result<Option<Read>, Halt> {
        let bytes = events.iter().map(Event::size).sum();
        let places = events.capacity() * size_of::<Event>();
        self.in_hand = Some(self.cx.memory.pool.charge(bytes + places));
        self.cx.progress.link_attached();
        self.cx.progress.events_read(events.len(), bytes);
        if events.is_empty() {
            // A link that replaces a silent one has proved nothing by attaching.
            if self.patience == PATIENCE || self.owed_since.is_none() {
                self.retries.clear(&self.cx);
            }
            return Ok(Some(Read::Attached));
        }
        if self
            .attached
            .as_mut()
            .is_some_and(|attached| !std::mem::replace(&mut attached.confirmed, true))
        {
            self.retries.clear(&self.cx);
            self.confirm_hub().await?;
            self.cx.hub.active_since.get_or_init(|| self.cx.now());
        }
        events.retain(|event| {
            let is_new = event.sequence >= self.next_sequence;
            self.next_sequence = self.next_sequence.max(event.sequence.saturating_add(1));
            is_new
        });
        self.patience = PATIENCE;
        self.expect_events();
        let Some(last) = events.last() else {
            return Ok(None);
        };
        self.from = ReadFrom::AfterOffset(last.offset.clone());
        Ok(Some(Read::Events(events)))
    }

    async fn on_end(&mut self, end: LinkEnd) -> Result<Option<Read>, Halt> {
        let has_delivered = self
            .attached
            .take()
            .is_some_and(|attached| attached.confirmed);
        let from_sequence = ReadFrom::Sequence(self.next_sequence);
        match end {
            LinkEnd::Retired if has_delivered => {}
            LinkEnd::Retired => self.attach_at = Instant::now() + FRUITLESS_PAUSE,
            LinkEnd::StartRefused if has_delivered || self.from != from_sequence => {
                self.from = from_sequence;
            }
            LinkEnd::StartRefused => {
                self.confirm_hub().await?;
                self.attach_at = self.retries.note(&self.cx, self.position_refused());
            }
            LinkEnd::Fault(fault) => {
                let is_missing = fault.reason == Reason::HubNotFound;
                self.attach_at = self.retries.note(&self.cx, fault);
                return Ok(is_missing.then_some(Read::HubMissing));
            }
        }
        Ok(None)
    }

    fn position_refused(&self) -> Fault {
        let message = format!(
            "the hub refuses to read partition {} from sequence number {}, as after a forced failover to a replica \
             that was behind. Suspend capture, delete that partition's checkpoint, and resume with spec.start after \
             the last archived event",
            self.cx.partition, self.next_sequence
        );
        Fault::new(Reason::PositionRefused, message)
    }
}
