//! The owner's hold on a checkpoint. Every write is a compare-and-swap.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::{Mutex, Notify};
use tokio::time::Instant;

use super::format::{Checkpoint, Owner};
use super::outbox::Outbox;
use super::position::Position;
use crate::archive::{Loss, record_loss};
use crate::capture::context::{Halt, Notice, PartitionContext, RetryState};
use crate::capture::progress::Activity;
use crate::fault::{Fault, Reason};
use crate::storage::{Conditional, Version};

pub(crate) const RENEWAL: Duration = Duration::from_secs(20);

pub(crate) struct OwnedCheckpoint {
    cx: Arc<PartitionContext>,
    owner: Owner,
    held: Mutex<Held>,
    pub advanced: Notify,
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
    checkpoint: Checkpoint,
    version: Option<Version>,
    written: Instant,
}

impl OwnedCheckpoint {
    /// Takes the checkpoint, unless it has moved on from `version`.
    pub async fn claim(
        cx: Arc<PartitionContext>,
        mut checkpoint: Checkpoint,
        version: Option<Version>,
    ) -> Result<Self, Halt> {
        checkpoint.remember(&cx.hub.settings.names);
        let owner = Owner {
            name: cx.process.name.clone(),
            claim: format!("{:032x}", cx.nonce()),
        };
        let held = Mutex::new(Held {
            checkpoint,
            version,
            written: Instant::now(),
        });
        let owned = Self {
            cx,
            owner: owner.clone(),
            held,
            advanced: Notify::new(),
        };
        owned
            .write(|checkpoint| checkpoint.owner = Some(owner))
            .await?;
        Ok(owned)
    }

    pub async fn checkpoint(&self) -> Checkpoint {
        self.held.lock().await.checkpoint.clone()
    }

    pub async fn hub_created(&self) -> Timestamp {
        self.held.lock().await.checkpoint.hub_created_time
    }

    /// Notes progress that is harmless to forget. The next write carries it.
    pub async fn amend(&self, position: &Position) {
        let mut held = self.held.lock().await;
        held.checkpoint.position.clone_from(position);
        self.publish(&held.checkpoint);
    }

    pub async fn outbox(&self) -> Outbox {
        self.held.lock().await.checkpoint.outbox.clone()
    }

    /// Like [`amend`](Self::amend): forgetting it only repeats a notice.
    pub async fn amend_outbox(&self, change: impl FnOnce(&mut Outbox)) {
        let mut held = self.held.lock().await;
        change(&mut held.checkpoint.outbox);
        self.publish(&held.checkpoint);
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
            checkpoint.position = position;
            checkpoint.pending = None;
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

    /// Shows that we are alive, for as long as we own the partition.
    pub async fn keep_renewing(&self) -> Halt {
        loop {
            let due = self.held.lock().await.written + RENEWAL;
            if Instant::now() < due {
                tokio::time::sleep_until(due).await;
            } else if let Err(halt) = self.write(|_| ()).await {
                return halt;
            }
        }
    }

    pub async fn release(&self) -> Result<(), Halt> {
        self.write(|checkpoint| checkpoint.owner = None).await
    }

    /// Returns only once the outcome is known.
    pub async fn write(&self, change: impl FnOnce(&mut Checkpoint)) -> Result<(), Halt> {
        let mut held = self.held.lock().await;
        let mut next = held.checkpoint.clone();
        change(&mut next);
        next.revision = next.revision.wrapping_add(1);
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
            checkpoint: next,
            written: Instant::now(),
        };
        self.publish(&held.checkpoint);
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
            Ok(Conditional::Rejected) => Fault::new(
                Reason::StorageUnreachable,
                "storage rejected a checkpoint's write. Check that the checkpoint container has no lease or \
                 immutability policy",
            ),
        };
        let (stored, version) = store.read_checkpoint(partition).await?.unzip();
        if stored.as_ref() == Some(&content) {
            return Ok(version);
        }
        let owner = stored.and_then(|stored| Checkpoint::decode(&stored, partition).ok()?.owner);
        // Still ours but changed: a renewal that we had stopped waiting for has landed.
        if version == *expected || owner.as_ref() == Some(&self.owner) {
            *expected = version;
            return Err(fault);
        }
        Ok(None)
    }

    fn publish(&self, checkpoint: &Checkpoint) {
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
