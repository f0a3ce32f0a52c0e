//! The container that holds a table.

use std::ops::Range;

use async_trait::async_trait;
use bytes::Bytes;
use jiff::Timestamp;

use super::write::Conditional;
use crate::fault::Fault;

#[async_trait]
pub(crate) trait TableStore: Send + Sync {
    /// Every file whose name begins with `prefix`, in no promised order. `marker` is an earlier page's `more`.
    async fn list(&self, prefix: &str, marker: Option<&str>) -> Result<ObjectPage, Fault>;

    async fn look_up(&self, name: &str) -> Result<Option<Object>, Fault>;

    /// All of it, or a range inside it.
    async fn read(&self, name: &str, range: Option<Range<u64>>) -> Result<Option<Bytes>, Fault>;

    /// Rejected if the name is taken.
    async fn create(&self, name: &str, data: Bytes) -> Result<Conditional, Fault>;

    /// Of a file that appears whole, in place of any other of that name.
    fn upload(&self, name: &str) -> Box<dyn Upload>;

    /// Done if it is absent.
    async fn delete(&self, name: &str) -> Result<(), Fault>;

    /// By storage's clock, once it has answered any call. A folder has none of its own.
    fn time(&self) -> Option<Timestamp> {
        None
    }

    /// Where a user finds it. Never carries a secret.
    fn url(&self, name: &str) -> String;
}

/// A call that failed may be made again with the same bytes.
#[async_trait]
pub(crate) trait Upload: Send + Sync {
    /// Stores the part that begins at `offset` out of sight. Parts come in order.
    async fn add(&self, offset: u64, data: Bytes) -> Result<(), Fault>;

    async fn finish(&self, offset: u64, last: Bytes) -> Result<(), Fault>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Object {
    pub name: String,
    pub bytes: u64,
    pub modified: Timestamp,
}

#[derive(Debug, Default)]
pub(crate) struct ObjectPage {
    pub objects: Vec<Object>,
    pub more: Option<String>,
}
