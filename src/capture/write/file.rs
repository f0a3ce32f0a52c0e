//! Encodes a file's events into blocks as they come, so that no window is ever held in memory.

use std::io;
use std::sync::Arc;

use super::blocks::BlockSender;
use crate::archive::{Crc64, Encoder, Encoding, Event, EventRange};
use crate::capture::context::{Halt, PartitionContext};
use crate::fault::{Fault, Reason};
use crate::storage::Content;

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
    /// The previous block goes up while the first half of this one fills.
    sender: BlockSender,
}

/// All staged, and ready to commit.
pub(crate) struct Sealed {
    pub content: Content,
    pub events: Option<EventRange>,
    pub bytes: u64,
    pub crc64: Crc64,
}

impl FileInProgress {
    pub fn new(cx: Arc<PartitionContext>, name: String, encoding: Encoding) -> Self {
        let block_bytes = cx.process.memory.borrow().block_bytes;
        Self {
            events: None,
            undecoded_events: 0,
            compresses: encoding.is_compressed(),
            encoder: Some(encoding.encoder(cx.nonce().to_le_bytes(), block_bytes)),
            uncompressed_bytes: 0,
            block: Vec::new(),
            block_bytes,
            sender: BlockSender::new(cx.clone(), name.clone()),
            name,
            cx,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.sender.bytes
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
        self.sender.is_out_of_room()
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
        let encoder = self.encoder.as_mut().ok_or_else(no_encoder)?;
        encoder.push(&event);
        if self.compresses {
            self.uncompressed_bytes += event.size() as u64;
        }
        drop(event);
        if encoder.is_full() {
            if self.block.len() >= self.block_bytes / 2 {
                self.sender.flush().await?;
            }
            self.encode(|encoder, block| encoder.drain(block)).await?;
            if self.block.len() >= self.block_bytes {
                let block = std::mem::take(&mut self.block);
                self.sender.send(block.into()).await?;
            }
        }
        Ok(())
    }

    pub async fn seal(mut self) -> Result<Sealed, Halt> {
        self.encode(|encoder, block| encoder.finish(block)).await?;
        let (events, bytes) = (self.events, self.bytes());
        let (content, crc64) = self.sender.finish(self.block.into()).await?;
        Ok(Sealed {
            content,
            events,
            bytes,
            crc64,
        })
    }

    async fn encode(
        &mut self,
        step: fn(&mut dyn Encoder, &mut Vec<u8>) -> io::Result<()>,
    ) -> Result<(), Halt> {
        let mut encoder = self.encoder.take().ok_or_else(no_encoder)?;
        let mut block = std::mem::take(&mut self.block);
        if !block.is_empty() || self.sender.bytes > 0 {
            // Doubling would copy the block again and again, and overshoot the budget.
            let is_uploading = self.sender.is_sending();
            let room = self.block_bytes / if is_uploading { 2 } else { 1 } + self.block_bytes / 8;
            block.reserve_exact(room.saturating_sub(block.len()));
        }
        let work = move || step(encoder.as_mut(), &mut block).map(|()| (encoder, block));
        let done = if self.compresses && self.cx.process.use_threads {
            tokio::task::spawn_blocking(work)
                .await
                .map_err(|error| Halt::bug(format!("encoding failed ({error})")))?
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
}

fn no_encoder() -> Halt {
    Halt::bug("a file was used after its encoding had been cut short")
}
