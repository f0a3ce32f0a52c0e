//! Asks the checkpoints, and the hub, what the archive should hold.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::archive::TimeRange;
use crate::archive::audit::{CheckpointSummary, Evidence};
use crate::capture::{Source, read_summary};
use crate::cli::reading::{Archive, with_retries};
use crate::storage::CheckpointStore;

#[derive(Default)]
pub(super) struct EvidenceSources {
    store: Option<Arc<dyn CheckpointStore>>,
    answers: BTreeMap<String, Evidence>,
}

impl EvidenceSources {
    /// To be called before any file is listed.
    pub async fn ask(archive: &Archive, ask_hub: bool) -> anyhow::Result<Self> {
        let Some(capture) = &archive.capture else {
            return Ok(Self::default());
        };
        let mut sources = Self {
            store: Some(capture.storage()?),
            answers: BTreeMap::new(),
        };
        let wanted = &archive.partitions;
        if ask_hub {
            let hub = capture.hub("verify")?;
            let asked = sources.ask_hub(&hub, wanted).await;
            hub.close().await;
            asked?;
        }
        for id in wanted {
            sources.ask_checkpoint(id).await?;
        }
        // Partitions are numbered from 0, and each has a checkpoint before it has a file.
        let mut index = 0;
        while wanted.is_empty() && sources.ask_checkpoint(&index.to_string()).await? {
            index += 1;
        }
        Ok(sources)
    }

    pub fn partitions(&self) -> impl Iterator<Item = &String> {
        self.answers.keys()
    }

    /// To be called after the partition's files were read.
    pub async fn evidence(&mut self, partition: &str, span: TimeRange) -> anyhow::Result<Evidence> {
        let summary = self.summary(partition).await?;
        Ok(Evidence {
            span,
            losses: summary.map(|summary| summary.losses).unwrap_or_default(),
            ..self.answers.remove(partition).unwrap_or_default()
        })
    }

    async fn ask_hub(&mut self, source: &dyn Source, wanted: &[String]) -> anyhow::Result<()> {
        let hub = with_retries(|| source.hub()).await?;
        let ids = hub.partitions.iter();
        for id in ids.filter(|id| wanted.is_empty() || wanted.contains(id)) {
            let state = with_retries(|| source.partition(id)).await?;
            self.answers.entry(id.clone()).or_default().hub = Some((hub.created, state));
        }
        Ok(())
    }

    /// Whether there is one.
    async fn ask_checkpoint(&mut self, partition: &str) -> anyhow::Result<bool> {
        let Some(summary) = self.summary(partition).await? else {
            return Ok(false);
        };
        self.answers.entry(partition.into()).or_default().checkpoint = Some(summary);
        Ok(true)
    }

    async fn summary(&self, partition: &str) -> anyhow::Result<Option<CheckpointSummary>> {
        let Some(store) = self.store.as_deref() else {
            return Ok(None);
        };
        Ok(with_retries(|| read_summary(store, partition)).await?)
    }
}
