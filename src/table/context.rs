//! What a table's writer is told, and what it works with.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

use super::blocking::Blocking;
use super::folder::TableFolder;
use super::progress::SharedProgress;
use super::rows::{BodyFormat, Column, Growth, PartitionId};
use crate::archive::{ArchiveEnd, NameFormat};
use crate::fault::Fault;
use crate::storage::ArchiveReader;

pub(crate) struct Context {
    pub settings: Settings,
    pub source: Source,
    pub folder: TableFolder,
    pub blocking: Blocking,
    pub clock: Box<dyn Fn() -> Timestamp + Send + Sync>,
    pub progress: SharedProgress,
    /// Whatever is not committed by then is left for the next process.
    pub stop: CancellationToken,
}

#[derive(Clone)]
pub(crate) struct Settings {
    pub format: BodyFormat,
    pub records_field: Option<String>,
    pub columns: Vec<Column>,
    pub growth: Growth,
    pub start: Option<Timestamp>,
    pub shard: u32,
    pub shards: u32,
    pub memory_limit: u64,
    /// Commits as soon as a file brings the events in hand to this number.
    pub events_per_commit: u64,
    /// For the simulation to prove that it would notice.
    #[cfg(test)]
    pub commits_unchecked: bool,
}

type HubMatcher = Arc<dyn Fn(&str) -> bool + Send + Sync>;

/// The archive.
#[derive(Clone)]
pub(crate) struct Source {
    pub reader: Arc<dyn ArchiveReader>,
    /// As it is in file names.
    pub namespace: String,
    /// The hubs that are named in full, as they are spelt in file names.
    pub named_hubs: Vec<String>,
    /// Present if there are patterns: it tells of any hub whether it is wanted.
    pub matcher: Option<HubMatcher>,
    /// Oldest first.
    pub name_formats: Vec<String>,
    pub compacted: bool,
    /// Present if a capture of ours writes it.
    pub checkpoints: Option<Arc<dyn Checkpoints>>,
}

impl Source {
    /// How its files spell a hub, if it is wanted. A pattern gives lower case, as capture's do.
    pub fn spelling(&self, hub: &str) -> Option<String> {
        let named = self
            .named_hubs
            .iter()
            .find(|it| it.eq_ignore_ascii_case(hub));
        let is_matched = || self.matcher.as_ref().is_some_and(|matches| matches(hub));
        named.cloned().or_else(|| is_matched().then(|| hub.into()))
    }

    /// All that a partition's files may be named by, oldest first.
    pub fn formats_of(&self, partition: &PartitionId, end: Option<&ArchiveEnd>) -> Vec<NameFormat> {
        let hub = self.spelling(&partition.hub).unwrap_or_default();
        let (present, earlier) = self.name_formats.split_last().unzip();
        let remembered = end.iter().flat_map(|it| &it.name_formats);
        let texts = earlier.into_iter().flatten().chain(remembered);
        NameFormat::history(texts.chain(present), &self.namespace, &hub)
    }
}

#[async_trait]
pub(crate) trait Checkpoints: Send + Sync {
    async fn partitions(&self) -> Result<Vec<PartitionId>, Fault>;

    /// Leaves out a checkpoint that can't be understood.
    async fn ends(
        &self,
        partitions: Vec<PartitionId>,
    ) -> Result<BTreeMap<PartitionId, ArchiveEnd>, Fault>;
}

impl Context {
    pub(super) fn now(&self) -> Timestamp {
        (self.clock)()
    }

    /// By a fixed rule, so that shards need not agree on which partitions there are.
    pub(super) fn is_ours(&self, partition: &PartitionId) -> bool {
        let numbers = partition.hub.bytes().map(u32::from);
        let turn = numbers
            .chain(partition.id.parse())
            .fold(0, u32::wrapping_add);
        turn % self.settings.shards == self.settings.shard
            && self.source.spelling(&partition.hub).is_some()
    }

    /// A part of the memory limit, up to `most` bytes.
    pub(super) fn memory(&self, parts: u64, most: usize) -> usize {
        (self.settings.memory_limit / parts).min(most as u64) as usize
    }
}
