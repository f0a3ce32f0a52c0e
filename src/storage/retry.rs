//! One dropped connection must not end an hour of work.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use backon::{ExponentialBuilder, Retryable};
use bytes::Bytes;
use jiff::Timestamp;

use super::read::{ArchiveReader, Depth, Page};
use super::table::{Object, ObjectPage, TableStore, Upload};
use super::write::Conditional;
use crate::fault::Fault;

/// Tries five times over about four seconds, unless waiting can't help.
pub(crate) async fn with_retries<T, F: Future<Output = Result<T, Fault>>>(
    call: impl FnMut() -> F,
) -> Result<T, Fault> {
    let pauses = ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(250))
        .with_max_times(4);
    let may_pass = |fault: &Fault| !fault.reason.needs_person();
    call.retry(pauses).when(may_pass).await
}

pub(crate) struct Retrying<T: ?Sized>(pub Arc<T>);

#[async_trait]
impl<T: ArchiveReader + ?Sized> ArchiveReader for Retrying<T> {
    async fn list(&self, prefix: &str, depth: Depth, marker: Option<&str>) -> Result<Page, Fault> {
        with_retries(|| self.0.list(prefix, depth, marker)).await
    }

    async fn read(&self, name: &str, offset: u64) -> Result<Bytes, Fault> {
        with_retries(|| self.0.read(name, offset)).await
    }
}

#[async_trait]
impl TableStore for Retrying<dyn TableStore> {
    async fn list(&self, prefix: &str, marker: Option<&str>) -> Result<ObjectPage, Fault> {
        with_retries(|| self.0.list(prefix, marker)).await
    }

    async fn look_up(&self, name: &str) -> Result<Option<Object>, Fault> {
        with_retries(|| self.0.look_up(name)).await
    }

    async fn read(&self, name: &str, range: Option<Range<u64>>) -> Result<Option<Bytes>, Fault> {
        with_retries(|| self.0.read(name, range.clone())).await
    }

    /// After a lost reply it is rejected for its own first try.
    async fn create(&self, name: &str, data: Bytes) -> Result<Conditional, Fault> {
        with_retries(|| self.0.create(name, data.clone())).await
    }

    fn upload(&self, name: &str) -> Box<dyn Upload> {
        Box::new(Retrying::<dyn Upload>(self.0.upload(name).into()))
    }

    async fn delete(&self, name: &str) -> Result<(), Fault> {
        with_retries(|| self.0.delete(name)).await
    }

    fn time(&self) -> Option<Timestamp> {
        self.0.time()
    }

    fn url(&self, name: &str) -> String {
        self.0.url(name)
    }
}

#[async_trait]
impl Upload for Retrying<dyn Upload> {
    async fn add(&self, offset: u64, data: Bytes) -> Result<(), Fault> {
        with_retries(|| self.0.add(offset, data.clone())).await
    }

    async fn finish(&self, offset: u64, last: Bytes) -> Result<(), Fault> {
        with_retries(|| self.0.finish(offset, last.clone())).await
    }
}
