//! The owner's hold on a checkpoint. Every write is a compare-and-swap.

use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::{Mutex, Notify};
use tokio::time::Instant;

use super::empty_run::EmptyRun;
use super::format::{Checkpoint, Owner};
use super::outbox::Outbox;
use super::position::Position;
use crate::archive::{Loss, record_loss};
use crate::capture::context::{
    Halt, Notice, PartitionContext, RetryState, ShownClaim, retry, write_rejected,
};
use crate::capture::progress::Activity;
use crate::capture::window::Window;
use crate::fault::Fault;
use crate::storage::{Conditional, Version};

pub(crate) struct OwnedCheckpoint {
    cx: Arc<PartitionContext>,
    owner: Owner,
    held: Mutex<Held>,
    pub advanced: Notify,
    pub(super) deferred: Notify,
    pub(super) knocks_at_claim: u64,
    _shown: ShownClaim,
}

#[derive(Default)]
pub(crate) struct Advance {
    pub position: Position,
    pub losses: Vec<Loss>,
    pub notice: Option<Notice>,
    /// When the hub that `position` is in was created, if it is another than before.
    pub new_hub: Option<Timestamp>,
}

struct Held {
    /// With what was amended since `stored` was written.
    checkpoint: Checkpoint,
    stored: Checkpoint,
    version: Option<Version>,
    written: Instant,
    /// The next empty file that a successor would find without another write.
    run_end: Option<Window>,
    /// The run may have files that the position is not yet past.
    is_run_unsettled: bool,
    deferred: Option<Deferred>,
}

/// A step past a committed file that is still to be stored. Until then no notice or position
/// tells of it: a job that then deleted the file would have a successor write it again.
struct Deferred {
    since: Instant,
    notice: Option<Notice>,
}

impl OwnedCheckpoint {
    /// Takes the checkpoint, unless it has moved on from `version`.
    pub async fn claim(
        cx: Arc<PartitionContext>,
        mut checkpoint: Checkpoint,
        version: Option<Version>,
    ) -> Result<Self, Halt> {
        checkpoint.remember(&cx.hub.settings.names);
        checkpoint.compacted &= cx.hub.cleanup_policy.is_some();
        let presence = cx.process.presence.clone();
        let owner = Owner {
            name: presence.name.clone(),
            claim: format!("{:032x}", cx.nonce()),
            presence: Some(presence.key()),
        };
        let loser = checkpoint.owner.take().and_then(|it| it.presence);
        let is_run_unsettled = checkpoint.empty_run.is_some();
        if !is_run_unsettled {
            checkpoint.empty_run = EmptyRun::begin(&cx);
        }
        let held = Mutex::new(Held {
            stored: checkpoint.clone(),
            checkpoint,
            version,
            written: Instant::now(),
            run_end: None,
            is_run_unsettled,
            deferred: None,
        });
        let owned = Self {
            cx,
            owner: owner.clone(),
            held,
            advanced: Notify::new(),
            deferred: Notify::new(),
            knocks_at_claim: presence.news().borrow().knocks,
            _shown: presence.show(owner.claim.clone()),
        };
        owned
            .write(|checkpoint| checkpoint.owner = Some(owner))
            .await?;
        if let Some(loser) = loser {
            presence.knock(loser);
        }
        Ok(owned)
    }

    pub async fn checkpoint(&self) -> Checkpoint {
        self.held.lock().await.checkpoint.clone()
    }

    pub async fn hub_created(&self) -> Timestamp {
        self.held.lock().await.checkpoint.hub_created_time
    }

    /// Whether a gap is the hub's own doing. It may wait for Azure's word, so ask only about a gap.
    pub async fn is_compacted(&self) -> Result<bool, Halt> {
        let cx = &self.cx;
        let told = match &cx.hub.cleanup_policy {
            Some(policy) => retry(cx, Activity::Asking, || ready(policy.is_compacted())).await?,
            None => None,
        };
        if let Some(told) = told {
            self.held.lock().await.checkpoint.compacted = told;
        }
        Ok(told.unwrap_or(cx.hub.settings.compacted))
    }

    /// Notes progress that is harmless to forget. The next write carries it.
    pub async fn amend(&self, position: &Position) {
        let mut held = self.held.lock().await;
        held.checkpoint.position.clone_from(position);
        self.publish(&held);
    }

    pub async fn outbox(&self) -> Outbox {
        self.held.lock().await.checkpoint.outbox.clone()
    }

    /// Like [`amend`](Self::amend): forgetting it only repeats a notice.
    pub async fn amend_outbox(&self, change: impl FnOnce(&mut Outbox)) {
        let mut held = self.held.lock().await;
        change(&mut held.checkpoint.outbox);
        self.publish(&held);
    }

    /// Moves on, with nothing pending.
    pub async fn advance(&self, advance: Advance) -> Result<(), Halt> {
        let Advance {
            position,
            losses,
            notice,
            new_hub,
        } = advance;
        self.write(|checkpoint| {
            checkpoint.hub_created_time = new_hub.unwrap_or(checkpoint.hub_created_time);
            checkpoint.compacted &= new_hub.is_none();
            checkpoint.position = position;
            checkpoint.pending = None;
            checkpoint.empty_run = EmptyRun::begin(&self.cx);
            checkpoint.outbox.notices.extend(notice);
            for lost in &losses {
                record_loss(&mut checkpoint.losses, lost.clone());
            }
        })
        .await?;
        self.advanced.notify_one();
        for lost in &losses {
            self.cx.hub.observer.lost(&self.cx.partition, lost);
        }
        Ok(())
    }

    /// Like [`advance`](Self::advance), with the next write. Till then a successor finds the intent
    /// and its file, and takes this same step.
    pub async fn advance_later(&self, position: Position, notice: Option<Notice>) {
        let mut held = self.held.lock().await;
        held.checkpoint.position = position;
        held.checkpoint.pending = None;
        held.checkpoint.empty_run = EmptyRun::begin(&self.cx);
        held.run_end = None;
        let since = Instant::now();
        held.deferred = Some(Deferred { since, notice });
        self.deferred.notify_one();
    }

    pub(super) async fn deferred_since(&self) -> Option<Instant> {
        Some(self.held.lock().await.deferred.as_ref()?.since)
    }

    pub async fn store_deferred(&self) -> Result<(), Halt> {
        let mut held = self.held.lock().await;
        match held.deferred {
            Some(_) => self.write_held(&mut held, |_| ()).await,
            None => Ok(()),
        }
    }

    /// The ID under which the window's empty file may be written with no intent, if it may.
    pub async fn begin_empty_file(&self, window: Window) -> Result<Option<String>, Halt> {
        let mut held = self.held.lock().await;
        let Some(id) = held.checkpoint.empty_run.as_ref().map(|run| run.id.clone()) else {
            return Ok(None);
        };
        if held.run_end != Some(window) {
            self.write_held(&mut held, |_| ()).await?;
        }
        held.is_run_unsettled = held.run_end == Some(window);
        Ok(held.is_run_unsettled.then_some(id))
    }

    /// `position` is past the file if it was written.
    pub async fn end_empty_file(&self, position: &Position) {
        let mut held = self.held.lock().await;
        held.checkpoint.position.clone_from(position);
        held.run_end = run_end(&held.checkpoint);
        held.is_run_unsettled = false;
        self.publish(&held);
    }

    /// With the position that it goes on from.
    pub async fn unsettled_run(&self) -> Option<(EmptyRun, Position)> {
        let held = self.held.lock().await;
        let run = held.checkpoint.empty_run.clone();
        let run = run.filter(|_| held.is_run_unsettled)?;
        Some((run, held.checkpoint.position.clone()))
    }

    /// Ends that run at `position`. Ours is stored before its first file.
    pub async fn settle_run(&self, position: &Position) {
        let mut held = self.held.lock().await;
        held.checkpoint.position.clone_from(position);
        held.checkpoint.empty_run = EmptyRun::begin(&self.cx);
        (held.run_end, held.is_run_unsettled) = (None, false);
        self.publish(&held);
    }

    /// Judges what is stored, what we hold, and how long ago the one was written.
    pub(super) async fn compare(
        &self,
        judge: fn(&Checkpoint, &Checkpoint, Duration) -> bool,
    ) -> bool {
        let held = self.held.lock().await;
        judge(&held.stored, &held.checkpoint, held.written.elapsed())
    }

    /// Whether anything has been written since our last write.
    pub(super) async fn has_changed(&self) -> Result<bool, Halt> {
        let (cx, held) = (&self.cx, self.held.lock().await);
        let read = || cx.hub.storage.read_checkpoint(&cx.partition);
        let (_, version) = retry(cx, Activity::Checkpointing, read).await?.unzip();
        Ok(version != held.version)
    }

    /// Leaves a checkpoint that the first release can go on from, unless an empty file is in doubt.
    pub async fn release(&self) -> Result<(), Halt> {
        let mut held = self.held.lock().await;
        let is_settled = !held.is_run_unsettled;
        self.write_held(&mut held, |checkpoint| {
            checkpoint.owner = None;
            checkpoint.empty_run.take_if(|_| is_settled);
        })
        .await
    }

    /// Returns only once the outcome is known.
    pub async fn write(&self, change: impl FnOnce(&mut Checkpoint)) -> Result<(), Halt> {
        self.write_held(&mut *self.held.lock().await, change).await
    }

    async fn write_held(
        &self,
        held: &mut Held,
        change: impl FnOnce(&mut Checkpoint),
    ) -> Result<(), Halt> {
        let mut next = held.checkpoint.clone();
        let notice = held.deferred.as_ref().and_then(|it| it.notice.clone());
        let has_notice = notice.is_some();
        next.outbox.notices.extend(notice);
        change(&mut next);
        next.stamp();
        let mut retries = RetryState::new(Activity::Checkpointing);
        let version = loop {
            match self.try_swap(&next, &mut held.version).await {
                Ok(outcome) => break outcome,
                Err(fault) => retries.pause(&self.cx, fault).await?,
            }
        };
        retries.clear(&self.cx);
        *held = Held {
            version: Some(version.ok_or(Halt::Fenced)?),
            run_end: run_end(&next),
            stored: next.clone(),
            checkpoint: next,
            written: Instant::now(),
            is_run_unsettled: held.is_run_unsettled,
            deferred: None,
        };
        if has_notice {
            self.advanced.notify_one();
        }
        self.publish(held);
        Ok(())
    }

    /// `None` means fenced. After a fault the swap can be sent again, at `expected`.
    async fn try_swap(
        &self,
        next: &Checkpoint,
        expected: &mut Option<Version>,
    ) -> Result<Option<Version>, Fault> {
        let (store, partition) = (&self.cx.hub.storage, &self.cx.partition);
        let content = next.encode();
        let fault = match store
            .swap_checkpoint(partition, content.clone(), expected.as_ref())
            .await
        {
            Ok(Conditional::Done(version)) => return Ok(Some(version)),
            Err(fault) => fault,
            Ok(Conditional::Rejected) => write_rejected(),
        };
        let (stored, version) = store.read_checkpoint(partition).await?.unzip();
        if stored.as_ref() == Some(&content) {
            return Ok(version);
        }
        let owner = stored.and_then(|stored| Checkpoint::decode(&stored, partition).ok()?.owner);
        // Still ours but changed: a write that we had stopped waiting for has landed.
        if version == *expected || owner.as_ref() == Some(&self.owner) {
            *expected = version;
            return Err(fault);
        }
        Ok(None)
    }

    fn publish(&self, held: &Held) {
        if held.deferred.is_some() {
            return;
        }
        let checkpoint = &held.checkpoint;
        let (position, progress) = (&checkpoint.position, &self.cx.progress);
        progress.checkpointed(
            position.next_sequence,
            checkpoint.outbox.count(),
            &checkpoint.losses,
        );
        progress.begins_at(position.beginning);
        if let Some(time) = position.closed_time {
            progress.complete_through(time);
        }
    }
}

fn run_end(checkpoint: &Checkpoint) -> Option<Window> {
    let run = checkpoint.empty_run.as_ref()?;
    checkpoint.position.next_blank_window(run.interval())
}
