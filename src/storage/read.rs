//! Where files are read from: a container or a folder.

use std::collections::BTreeMap;

use async_trait::async_trait;
use bytes::Bytes;
use futures::stream::{self, BoxStream, StreamExt};

use crate::fault::Fault;

/// How much of a file is fetched, and held, at a time.
pub(crate) const CHUNK_BYTES: u64 = 4 << 20;

#[async_trait]
pub(crate) trait ArchiveReader: Send + Sync {
    /// What has a name that begins with `prefix`, in no promised order. `marker` is an earlier
    /// page's `more`.
    async fn list(&self, prefix: &str, depth: Depth, marker: Option<&str>) -> Result<Page, Fault>;

    /// [`CHUNK_BYTES`] from `offset`, which is inside the file, or as many as there are.
    async fn read(&self, name: &str, offset: u64) -> Result<Bytes, Fault>;
}

/// A whole listing. Each page is fetched only when it is asked for.
pub(crate) fn pages<'a>(
    reader: &'a dyn ArchiveReader,
    prefix: &'a str,
    depth: Depth,
) -> BoxStream<'a, Result<Page, Fault>> {
    let fetch = move |next: Option<Option<String>>| async move {
        let Some(marker) = next else {
            return Ok(None);
        };
        let page = reader.list(prefix, depth, marker.as_deref()).await?;
        let next = page.more.clone().map(Some);
        Ok(Some((page, next)))
    };
    stream::try_unfold(Some(None), fetch).boxed()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Depth {
    /// Up to the next slash: what lies deeper shows as folders.
    Level,
    All,
}

#[derive(Debug, Default)]
pub(crate) struct Page {
    pub files: Vec<Entry>,
    /// Whole prefixes, each ending in a slash.
    pub folders: Vec<String>,
    pub more: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Entry {
    pub name: String,
    pub bytes: u64,
    /// Storage keeps one for a file that was written in a single call.
    pub md5: Option<[u8; 16]>,
    pub metadata: Metadata,
}

/// Keys are of a to z only, and values ASCII.
pub(crate) type Metadata = BTreeMap<String, String>;
