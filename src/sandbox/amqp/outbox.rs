//! Bytes on their way to the socket. Writing may be interrupted at any point, to read.

use std::io;

use tokio::io::{AsyncWrite, AsyncWriteExt};

use super::settings::WRITE_BYTES;

#[derive(Default)]
pub(super) struct Outbox {
    bytes: Vec<u8>,
    written: usize,
}

impl Outbox {
    pub(super) fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Takes the frames if all earlier ones are gone, and leaves a spare buffer in their place.
    pub(super) fn refill(&mut self, frames: &mut Vec<u8>) {
        if self.is_empty() {
            std::mem::swap(&mut self.bytes, frames);
        }
    }

    /// Safe to cancel: the next call goes on where this one stopped.
    pub(super) async fn write(&mut self, socket: &mut (impl AsyncWrite + Unpin)) -> io::Result<()> {
        while self.written < self.bytes.len() {
            // In pieces, since over WebSockets each write is a message and clients limit its size.
            let end = self.bytes.len().min(self.written + 2 * WRITE_BYTES);
            match socket.write(&self.bytes[self.written..end]).await? {
                0 => return Err(io::ErrorKind::WriteZero.into()),
                count => self.written += count,
            }
        }
        socket.flush().await?;
        self.bytes.clear();
        self.bytes.shrink_to(4 * WRITE_BYTES);
        self.written = 0;
        Ok(())
    }
}
