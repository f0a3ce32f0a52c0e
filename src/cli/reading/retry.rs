//! One dropped connection must not end an hour of reading.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use backon::{ExponentialBuilder, Retryable};
use bytes::Bytes;

use crate::fault::Fault;
use crate::storage::{ArchiveReader, Depth, Page};

/// Tries five times over about four seconds, unless waiting can't help.
pub(in crate::cli) async fn with_retries<T, F: Future<Output = Result<T, Fault>>>(
    call: impl FnMut() -> F,
) -> Result<T, Fault> {
    let pauses = ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(250))
        .with_max_times(4);
    let may_pass = |fault: &Fault| !fault.reason.needs_person();
    call.retry(pauses).when(may_pass).await
}

pub(super) struct Retrying(pub Arc<dyn ArchiveReader>);

#[async_trait]
impl ArchiveReader for Retrying {
    async fn list(&self, prefix: &str, depth: Depth, marker: Option<&str>) -> Result<Page, Fault> {
        with_retries(|| self.0.list(prefix, depth, marker)).await
    }

    async fn read(&self, name: &str, offset: u64) -> Result<Bytes, Fault> {
        with_retries(|| self.0.read(name, offset)).await
    }
}
