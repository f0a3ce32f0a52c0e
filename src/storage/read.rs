//! Where files are read from: a container or a folder.

use std::collections::BTreeMap;

use async_trait::async_trait;
use bytes::Bytes;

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
