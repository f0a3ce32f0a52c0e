//! Sends a file's blocks to storage while the next one fills.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::Bytes;
use tokio_util::task::AbortOnDropHandle;

use crate::archive::{Crc64, Crc64Digest, Stated};
use crate::capture::context::{Halt, PartitionContext, retry};
use crate::capture::progress::Activity;
use crate::fault::{Fault, Reason};
use crate::storage::{BlockId, Conditional, Content};

/// Just under storage's limit for one blob.
const MOST_BLOCKS: u32 = 49_990;
/// With blocks of 4 MiB and calls of 150 ms, this is over 100 MB/s for a partition.
const MOST_IN_FLIGHT: usize = 4;

pub(super) struct BlockSender {
    cx: Arc<PartitionContext>,
    name: String,
    nonce: u128,
    blocks: u32,
    pub bytes: u64,
    digest: Crc64Digest,
    /// Oldest first.
    uploads: VecDeque<AbortOnDropHandle<Result<(), Halt>>>,
}

impl BlockSender {
    pub fn new(cx: Arc<PartitionContext>, name: String) -> Self {
        Self {
            nonce: cx.nonce(),
            cx,
            name,
            blocks: 0,
            bytes: 0,
            digest: Crc64Digest::default(),
            uploads: VecDeque::new(),
        }
    }

    pub fn is_out_of_room(&self) -> bool {
        self.blocks >= MOST_BLOCKS
    }

    /// May wait for earlier blocks, but not for this one.
    pub async fn send(&mut self, block: Bytes) -> Result<(), Halt> {
        while self.must_await_oldest() {
            self.await_oldest().await?;
        }
        let id = self.id(self.blocks);
        self.blocks += 1;
        self.bytes += block.len() as u64;
        self.digest.update(&block);
        let upload = upload(self.cx.clone(), self.name.clone(), id, block);
        let upload = AbortOnDropHandle::new(tokio::spawn(upload));
        self.uploads.push_back(upload);
        Ok(())
    }

    /// A partition has several in flight only with memory that no other needs.
    fn must_await_oldest(&self) -> bool {
        self.uploads.front().is_some_and(|oldest| {
            oldest.is_finished()
                || self.uploads.len() >= MOST_IN_FLIGHT
                || !self.cx.memory.pool.is_half_free()
        })
    }

    async fn await_oldest(&mut self) -> Result<(), Halt> {
        match self.uploads.pop_front() {
            Some(upload) => upload
                .await
                .map_err(|error| Halt::bug(format!("an upload failed ({error})")))?,
            None => Ok(()),
        }
    }

    /// What to commit. A file of one block is not staged, which saves a call.
    pub async fn finish(mut self, last: Bytes) -> Result<(Content, Crc64), Halt> {
        if self.blocks == 0 {
            self.digest.update(&last);
            return Ok((Content::Whole(last), self.digest.value()));
        }
        if !last.is_empty() {
            self.send(last).await?;
        }
        while !self.uploads.is_empty() {
            self.await_oldest().await?;
        }
        let ids = (0..self.blocks).map(|index| self.id(index)).collect();
        Ok((Content::Staged(ids), self.digest.value()))
    }

    fn id(&self, index: u32) -> BlockId {
        BlockId {
            nonce: self.nonce,
            index,
        }
    }
}

async fn upload(
    cx: Arc<PartitionContext>,
    name: String,
    id: BlockId,
    data: Bytes,
) -> Result<(), Halt> {
    let attempt = || cx.hub.storage.stage(&name, id, data.clone());
    let staged = retry(&cx, Activity::Uploading, attempt).await?;
    if staged == Conditional::Done(()) {
        return Ok(());
    }
    // An immutable blob takes no blocks. The commit will be rejected too, and the name moved on.
    match retry(&cx, Activity::Uploading, || cx.hub.storage.look_up(&name)).await? {
        Some(blob) if is_own_empty_file(&cx, Stated(&blob.metadata)) => Ok(()),
        _ => Err(Halt::Stalled(name_conflict(&name))),
    }
}

pub(crate) fn is_own_empty_file(cx: &PartitionContext, stated: Stated) -> bool {
    stated.checkpoint_name() == Some(&cx.hub.settings.checkpoint_name)
        && stated.event_count() == Some(0)
}

pub(crate) fn name_conflict(name: &str) -> Fault {
    let message = format!(
        "{name} was written by something else, and is never overwritten. Turn off Azure's Capture or any other \
         writer and move that blob away, or change spec.destination.archiveNameFormat"
    );
    Fault::new(Reason::NameConflict, message)
}
