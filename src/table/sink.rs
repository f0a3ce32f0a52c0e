//! An upload as the `io::Write` that Parquet's writer wants. It sends one part while the next is filled.

use std::io;
use std::sync::Arc;

use futures::future::BoxFuture;

use super::blocking::Blocking;
use crate::fault::Fault;
use crate::storage::Upload;

const PART_BYTES: usize = 8 << 20;

pub(super) struct Sink {
    blocking: Blocking,
    upload: Arc<dyn Upload>,
    offset: u64,
    part: Vec<u8>,
    sending: Option<BoxFuture<'static, Result<(), Fault>>>,
    /// The writer would pass on only its text.
    pub fault: Option<Fault>,
}

impl Sink {
    pub fn new(blocking: Blocking, upload: Box<dyn Upload>) -> Self {
        Self {
            blocking,
            upload: upload.into(),
            offset: 0,
            part: Vec::new(),
            sending: None,
            fault: None,
        }
    }

    fn settle(&mut self) -> Result<(), Fault> {
        let sending = self.sending.take();
        sending.map_or(Ok(()), |it| self.blocking.wait(it))
    }

    /// Gives the file's size.
    pub fn finish(&mut self) -> Result<u64, Fault> {
        self.settle()?;
        let last = std::mem::take(&mut self.part);
        let bytes = self.offset + last.len() as u64;
        (self.blocking).wait(self.upload.finish(self.offset, last.into()))?;
        Ok(bytes)
    }
}

impl io::Write for Sink {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        if self.part.len() == PART_BYTES {
            self.fault = self.fault.take().or_else(|| self.settle().err());
            if let Some(fault) = &self.fault {
                return Err(io::Error::other(fault.clone()));
            }
            let part = std::mem::replace(&mut self.part, Vec::with_capacity(PART_BYTES));
            let (upload, offset) = (self.upload.clone(), self.offset);
            let send = async move { upload.add(offset, part.into()).await };
            self.sending = Some(self.blocking.start(send));
            self.offset += PART_BYTES as u64;
        }
        let taken = data.len().min(PART_BYTES - self.part.len());
        self.part.extend_from_slice(&data[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
