//! A file that is being written: encodes events and stages its blocks, so that no window is ever
//! held in memory.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use tokio_util::task::AbortOnDropHandle;

use crate::archive::{Encoder, Encoding, Event, EventRange};
use crate::capture::context::{Halt, PartitionContext, retry};
use crate::capture::progress::Activity;
use crate::fault::{Fault, Reason};
use crate::storage::{BlockId, Content};

/// Just under storage's limit for one blob.
const MOST_BLOCKS: u32 = 49_990;

pub(crate) struct FileInProgress {
    cx: Arc<PartitionContext>,
    pub name: String,
    pub events: Option<EventRange>,
    pub undecoded_events: u64,
    compresses: bool,
    /// Absent only while it works on another thread.
    encoder: Option<Box<dyn Encoder>>,
    /// The size of the events that are waiting to be compressed.
    uncompressed_bytes: u64,
    block: Vec<u8>,
    block_bytes: usize,
    nonce: u128,
    staged_blocks: u32,
    staged_bytes: u64,
    /// The previous block goes up while the first half of this one fills.
    upload: Option<AbortOnDropHandle<Result<(), Halt>>>,
}

/// All staged, and ready to commit.
pub(crate) struct Sealed {
    pub content: Content,
    pub events: Option<EventRange>,
    pub bytes: u64,
}

impl FileInProgress {
    pub fn new(cx: Arc<PartitionContext>, name: String, encoding: Encoding) -> Self {
        let block_bytes = cx.process.memory.borrow().block_bytes;
        Self {
            name,
            events: None,
            undecoded_events: 0,
            compresses: encoding.is_compressed(),
            encoder: Some(encoding.encoder(cx.nonce().to_le_bytes(), block_bytes)),
            uncompressed_bytes: 0,
            block: Vec::new(),
            block_bytes,
            nonce: cx.nonce(),
            staged_blocks: 0,
            staged_bytes: 0,
            upload: None,
            cx,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.staged_bytes
            + (self.block.len()
                + self
                    .encoder
                    .as_ref()
                    .map_or(0, |encoder| encoder.held_back())) as u64
    }

    /// For people, who would take a file of events and no bytes for a fault.
    pub fn apparent_bytes(&self) -> u64 {
        self.bytes() + self.uncompressed_bytes
    }

    /// Whether it must be closed even if its window has no name left for another.
    pub fn is_out_of_room(&self) -> bool {
        self.staged_blocks >= MOST_BLOCKS
            || self
                .encoder
                .as_ref()
                .is_some_and(|encoder| encoder.is_exhausted())
    }

    /// Waits when storage is slower than the hub, which makes the hub our buffer.
    pub async fn push(&mut self, event: Event) -> Result<(), Halt> {
        let sequence = event.sequence;
        let span = self.events.get_or_insert(EventRange {
            first_sequence: sequence,
            last_sequence: sequence,
            count: 0,
            first_time: event.enqueued,
            last_time: event.enqueued,
        });
        span.last_sequence = sequence;
        span.last_time = event.enqueued;
        span.count += 1;
        self.undecoded_events += u64::from(event.is_undecoded());
        let encoder = self.encoder.as_mut().ok_or(Halt::Recover)?;
        encoder.push(&event);
        if self.compresses {
            self.uncompressed_bytes += event.size() as u64;
        }
        drop(event);
        if encoder.is_full() {
            if self.block.len() >= self.block_bytes / 2 {
                self.await_upload().await?;
            }
            self.encode(|encoder, block| encoder.drain(block)).await?;
            if self.block.len() >= self.block_bytes {
                self.stage().await?;
            }
        }
        Ok(())
    }

    pub async fn seal(mut self) -> Result<Sealed, Halt> {
        self.encode(|encoder, block| encoder.finish(block)).await?;
        let (events, bytes) = (self.events, self.bytes());
        if self.staged_blocks == 0 {
            return Ok(Sealed {
                content: Content::Whole(self.block.into()),
                events,
                bytes,
            });
        }
        if !self.block.is_empty() {
            self.stage().await?;
        }
        self.await_upload().await?;
        let blocks = (0..self.staged_blocks).map(|index| BlockId {
            nonce: self.nonce,
            index,
        });
        Ok(Sealed {
            content: Content::Staged(blocks.collect()),
            events,
            bytes,
        })
    }

    async fn encode(
        &mut self,
        step: fn(&mut dyn Encoder, &mut Vec<u8>) -> io::Result<()>,
    ) -> Result<(), Halt> {
        let mut encoder = self.encoder.take().ok_or(Halt::Recover)?;
        let mut block = std::mem::take(&mut self.block);
        if !block.is_empty() || self.staged_blocks > 0 {
            // Doubling would copy the block again and again, and overshoot the share.
            let is_uploading = self.upload.as_ref().is_some_and(|it| !it.is_finished());
            let room = self.block_bytes / if is_uploading { 2 } else { 1 } + self.block_bytes / 8;
            block.reserve_exact(room.saturating_sub(block.len()));
        }
        let work = move || step(encoder.as_mut(), &mut block).map(|()| (encoder, block));
        let done = if self.compresses && self.cx.process.use_threads {
            tokio::task::spawn_blocking(work)
                .await
                .unwrap_or_else(|error| Err(error.into()))
        } else {
            work()
        };
        let (encoder, block) = done.map_err(|error| {
            let message = format!(
                "{} could not be encoded ({error}). Choose another spec.encoding",
                self.name
            );
            Halt::Stalled(Fault::new(Reason::InvalidSpec, message))
        })?;
        (self.encoder, self.block, self.uncompressed_bytes) = (Some(encoder), block, 0);
        Ok(())
    }

    async fn stage(&mut self) -> Result<(), Halt> {
        self.await_upload().await?;
        let data = Bytes::from(std::mem::take(&mut self.block));
        let id = BlockId {
            nonce: self.nonce,
            index: self.staged_blocks,
        };
        self.staged_blocks += 1;
        self.staged_bytes += data.len() as u64;
        let upload = upload(self.cx.clone(), self.name.clone(), id, data);
        self.upload = Some(AbortOnDropHandle::new(tokio::spawn(upload)));
        Ok(())
    }

    async fn await_upload(&mut self) -> Result<(), Halt> {
        match self.upload.take() {
            Some(upload) => upload.await.unwrap_or(Err(Halt::Recover)),
            None => Ok(()),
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
    staged
        .done()
        .ok_or_else(|| Halt::Stalled(name_conflict(&name)))
}

pub(crate) fn name_conflict(name: &str) -> Fault {
    let message = format!(
        "{name} was written by something else, and is never overwritten. Turn off Azure's Capture or any other \
         writer and move that blob away, or change spec.destination.archiveNameFormat"
    );
    Fault::new(Reason::NameConflict, message)
}
