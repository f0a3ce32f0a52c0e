//! Encodes a file's events into blocks as they come, so that no window is ever held in memory.

use std::io;
use std::sync::Arc;

use super::blocks::BlockSender;
use super::open_block::OpenBlock;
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
    /// Earlier blocks go up while this one fills.
    block: OpenBlock,
    sender: BlockSender,
    /// Whether closing it is a way to free memory.
    may_close: bool,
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
        let block_bytes = cx.memory.pool.block_bytes;
        Self {
            events: None,
            undecoded_events: 0,
            compresses: encoding.is_compressed(),
            encoder: Some(encoding.encoder(cx.nonce().to_le_bytes(), block_bytes)),
            uncompressed_bytes: 0,
            block: OpenBlock::new(cx.clone()),
            may_close: true,
            sender: BlockSender::new(cx.clone(), name.clone()),
            name,
            cx,
        }
    }

    /// For a file whose events are fixed by an intent.
    pub fn must_stay_whole(&mut self) {
        self.may_close = false;
    }

    pub fn bytes(&self) -> u64 {
        self.sender.bytes
            + (self.block.bytes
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
            self.encode(|encoder, block| encoder.drain(block)).await?;
            if self.block.is_full() {
                self.stage().await?;
            } else if let Some(encoder) = self.encoder.as_mut().filter(|_| self.block.must_save()) {
                encoder.free_buffer();
            }
        }
        self.account();
        Ok(())
    }

    /// Whether staging would free less than closing.
    pub fn is_mostly_footer(&self) -> bool {
        self.footer_bytes() > self.block.capacity + self.buffer_bytes()
    }

    /// Stages what it holds, however little.
    pub async fn stage_early(&mut self) -> Result<(), Halt> {
        self.encode(|encoder, block| {
            encoder.drain(block)?;
            encoder.free_buffer();
            Ok(())
        })
        .await?;
        self.stage().await
    }

    pub async fn seal(mut self) -> Result<Sealed, Halt> {
        self.encode(|encoder, block| encoder.finish(block)).await?;
        let (events, bytes) = (self.events, self.bytes());
        self.encoder = None;
        let last = self.block.take();
        self.account();
        let (content, crc64) = self.sender.finish(last).await?;
        Ok(Sealed {
            content,
            events,
            bytes,
            crc64,
        })
    }

    async fn stage(&mut self) -> Result<(), Halt> {
        let block = self.block.take();
        self.account();
        if block.is_empty() {
            return Ok(());
        }
        self.sender.send(block).await
    }

    fn buffer_bytes(&self) -> usize {
        self.encoder.as_ref().map_or(0, |it| it.buffer_bytes())
    }

    fn footer_bytes(&self) -> usize {
        let encoder = self.encoder.as_ref().filter(|_| self.may_close);
        encoder.map_or(0, |it| it.footer_bytes())
    }

    fn account(&mut self) {
        let in_encoder = self.buffer_bytes() + self.footer_bytes();
        self.block.account_with(in_encoder);
    }

    async fn encode(
        &mut self,
        step: fn(&mut dyn Encoder, &mut Vec<u8>) -> io::Result<()>,
    ) -> Result<(), Halt> {
        self.account();
        let process = self.cx.process.clone();
        let turn = if self.compresses && process.use_threads {
            process.compressors.acquire().await.ok()
        } else {
            None
        };
        let mut encoder = self.encoder.take().ok_or_else(no_encoder)?;
        let mut block = self.block.lend();
        let work = move || step(encoder.as_mut(), &mut block).map(|()| (encoder, block));
        let done = if turn.is_some() {
            tokio::task::spawn_blocking(work)
                .await
                .map_err(|error| Halt::bug(format!("encoding failed ({error})")))?
        } else {
            work()
        };
        drop(turn);
        let (encoder, block) = done.map_err(|error| {
            let message = format!(
                "{} could not be encoded ({error}). Choose another spec.encoding",
                self.name
            );
            Halt::Stalled(Fault::new(Reason::InvalidSpec, message))
        })?;
        self.block.take_back(block);
        (self.encoder, self.uncompressed_bytes) = (Some(encoder), 0);
        Ok(())
    }
}

fn no_encoder() -> Halt {
    Halt::bug("a file was used after its encoding had been cut short")
}
