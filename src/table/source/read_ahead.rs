//! Fetches the next files while the present one is decoded, which hides storage's latency.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use bytes::Bytes;
use futures::future::BoxFuture;

use crate::fault::Fault;
use crate::storage::{ArchiveReader, CHUNK_BYTES, Depth, Entry, Page};
use crate::table::blocking::Blocking;

const MOST_CALLS: usize = 16;

type Chunk = (String, u64);
type Fetches = HashMap<Chunk, BoxFuture<'static, Result<Bytes, Fault>>>;

pub(crate) struct ReadAhead {
    reader: Arc<dyn ArchiveReader>,
    blocking: Blocking,
    most_bytes: u64,
    /// The files that are to be read, in order, each with its size.
    plan: Mutex<(Vec<(String, u64)>, Fetches)>,
}

impl ReadAhead {
    pub fn new(reader: Arc<dyn ArchiveReader>, blocking: Blocking, most_bytes: usize) -> Self {
        Self {
            reader,
            blocking,
            most_bytes: most_bytes as u64,
            plan: Mutex::default(),
        }
    }

    fn lock(&self) -> MutexGuard<'_, (Vec<(String, u64)>, Fetches)> {
        self.plan.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn expect<'a>(&self, files: impl Iterator<Item = &'a Entry>) {
        self.lock().0 = files
            .take(MOST_CALLS)
            .map(|it| (it.name.clone(), it.bytes))
            .collect();
    }

    /// Starts what comes from that chunk on, and drops what doesn't.
    fn fetch_from(
        &self,
        name: &str,
        offset: u64,
    ) -> Option<BoxFuture<'static, Result<Bytes, Fault>>> {
        let (files, fetches) = &mut *self.lock();
        let chunks = files
            .iter()
            .skip_while(|(it, _)| it != name)
            .flat_map(|(it, bytes)| {
                let first = if it == name { offset } else { 0 };
                let offsets = (first..*bytes).step_by(CHUNK_BYTES as usize);
                offsets.map(move |offset| ((it.clone(), offset), CHUNK_BYTES.min(bytes - offset)))
            });
        let (mut begun, mut held) = (std::mem::take(fetches), 0);
        for (chunk, bytes) in chunks.take(MOST_CALLS) {
            held += bytes;
            if held > self.most_bytes {
                break;
            }
            let fetch = begun.remove(&chunk).unwrap_or_else(|| {
                let (reader, (name, offset)) = (self.reader.clone(), chunk.clone());
                (self.blocking).start(async move { reader.read(&name, offset).await })
            });
            fetches.insert(chunk, fetch);
        }
        fetches.remove(&(name.into(), offset))
    }
}

#[async_trait]
impl ArchiveReader for ReadAhead {
    async fn list(&self, prefix: &str, depth: Depth, marker: Option<&str>) -> Result<Page, Fault> {
        self.reader.list(prefix, depth, marker).await
    }

    async fn read(&self, name: &str, offset: u64) -> Result<Bytes, Fault> {
        match self.fetch_from(name, offset) {
            Some(fetch) => fetch.await,
            None => self.reader.read(name, offset).await,
        }
    }
}
