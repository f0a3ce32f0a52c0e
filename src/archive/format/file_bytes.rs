//! A file's bytes, fetched a chunk at a time and checked against its checksums.

use std::sync::Arc;

use bytes::Bytes;

use super::decode_error::DecodeError;
use crate::archive::crc64::Crc64Digest;
use crate::archive::metadata::Stated;
use crate::archive::metadata::has_checksum;
use crate::storage::{ArchiveReader, CHUNK_BYTES, Entry};

pub(crate) struct FileBytes {
    archive: Arc<dyn ArchiveReader>,
    pub entry: Entry,
    /// With its offset.
    chunk: Option<(u64, Bytes)>,
    md5: fast_md5::Md5,
    crc64: Crc64Digest,
    /// How many bytes, from the first on, the checksums have taken in.
    digested: u64,
    /// Where [`take`](Self::take) goes on.
    pub position: u64,
}

impl FileBytes {
    pub fn new(archive: Arc<dyn ArchiveReader>, entry: Entry) -> Self {
        Self {
            archive,
            entry,
            chunk: None,
            md5: fast_md5::Md5::new(),
            crc64: Crc64Digest::default(),
            digested: 0,
            position: 0,
        }
    }

    pub fn remaining(&self) -> u64 {
        self.entry.bytes.saturating_sub(self.position)
    }

    /// Some of what comes next, and nothing only at the end.
    pub async fn peek(&mut self) -> Result<Bytes, DecodeError> {
        if self.remaining() == 0 {
            return Ok(Bytes::new());
        }
        let start = self.position - self.position % CHUNK_BYTES;
        let chunk = match self.chunk.take().filter(|(known, _)| *known == start) {
            Some((_, chunk)) => chunk,
            None => self.fetch(start).await?,
        };
        let rest = chunk.slice((self.position - start) as usize..);
        self.chunk = Some((start, chunk));
        Ok(rest)
    }

    /// Exactly `count` bytes. The caller bounds it.
    pub async fn take(&mut self, count: usize) -> Result<Bytes, DecodeError> {
        if count as u64 > self.remaining() {
            return Err(DecodeError::cut_short());
        }
        let mut joined = Vec::new();
        while joined.len() < count {
            let mut piece = self.peek().await?;
            piece.truncate(count - joined.len());
            self.position += piece.len() as u64;
            if piece.len() == count {
                return Ok(piece);
            }
            joined.extend_from_slice(&piece);
        }
        Ok(joined.into())
    }

    /// Checks whatever a decoder passed over or read out of order, as Parquet's does its footer.
    pub async fn finish(&mut self) -> Result<(), DecodeError> {
        if self.entry.bytes == 0 {
            return self.compare();
        }
        while has_checksum(&self.entry) && self.digested < self.entry.bytes {
            self.chunk = None;
            self.fetch(self.digested).await?;
        }
        Ok(())
    }

    async fn fetch(&mut self, start: u64) -> Result<Bytes, DecodeError> {
        let chunk = self.archive.read(&self.entry.name, start).await;
        let chunk = chunk.map_err(DecodeError::Storage)?;
        if chunk.len() as u64 != CHUNK_BYTES.min(self.entry.bytes - start) {
            return Err("its size changed while it was read".into());
        }
        if start == self.digested {
            if self.entry.md5.is_some() {
                self.md5.update(&chunk);
            }
            self.crc64.update(&chunk);
            self.digested += chunk.len() as u64;
            if self.digested == self.entry.bytes {
                self.compare()?;
            }
        }
        Ok(chunk)
    }

    fn compare(&mut self) -> Result<(), DecodeError> {
        let stated = Stated(&self.entry.metadata).crc64();
        if stated.is_some_and(|stated| stated != self.crc64.value()) {
            return Err("it does not match the CRC-64 in its metadata".into());
        }
        let md5 = std::mem::replace(&mut self.md5, fast_md5::Md5::new()).finalize();
        if self.entry.md5.is_some_and(|stated| stated != md5) {
            return Err("it does not match its Content-MD5".into());
        }
        Ok(())
    }
}
