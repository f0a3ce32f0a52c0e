//! Asks the checkpoints, and the hub, what the archive should hold.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::archive::Span;
use crate::archive::audit::{Evidence, HubEnd, Recorded, RecordedLoss};
use crate::capture::{Source, Summary};
use crate::cli::reading::{Archive, with_retries};
use crate::storage::CheckpointStore;

#[derive(Default)]
pub(super) struct Witnesses {
    store: Option<Arc<dyn CheckpointStore>>,
    answers: BTreeMap<String, (Option<Recorded>, Option<HubEnd>)>,
}

impl Witnesses {
    /// To be called before any file is listed.
    pub async fn ask(archive: &mut Archive, ask_hub: bool) -> anyhow::Result<Self> {
        let Some((plan, manifest)) = &mut archive.capture else {
            return Ok(Self::default());
        };
        let mut witnesses = Self {
            store: Some(plan.store()?),
            answers: BTreeMap::new(),
        };
        let wanted = &archive.partitions;
        if ask_hub {
            plan.source_secret = manifest.secret(&plan.spec.source.connection_string_secret_ref)?;
            let hub = plan.source(1, "verify")?;
            let asked = witnesses.ask_hub(&hub, wanted).await;
            hub.close().await;
            asked?;
        }
        for id in wanted {
            witnesses.ask_checkpoint(id).await?;
        }
        // Partitions are numbered from 0, and each has a checkpoint before it has a file.
        let mut index = 0;
        while wanted.is_empty() && witnesses.ask_checkpoint(&index.to_string()).await? {
            index += 1;
        }
        Ok(witnesses)
    }

    pub fn partitions(&self) -> impl Iterator<Item = &String> {
        self.answers.keys()
    }

    /// To be called after the partition's files were read.
    pub async fn evidence(&self, partition: &str, span: Span) -> anyhow::Result<Evidence> {
        let (checkpoint, hub) = self.answers.get(partition).copied().unwrap_or_default();
        let summary = self.summary(partition).await?;
        let losses = summary.into_iter().flat_map(|summary| summary.losses);
        let losses = losses.map(|loss| RecordedLoss {
            hub_created: loss.hub_created_time,
            first: loss.first_sequence,
            last: loss.last_sequence,
            description: format!("capture recorded at {:.0} that {loss}", loss.detected_time),
        });
        Ok(Evidence {
            span,
            checkpoint,
            losses: losses.collect(),
            hub,
        })
    }

    async fn ask_hub(&mut self, source: &dyn Source, wanted: &[String]) -> anyhow::Result<()> {
        let hub = with_retries(|| source.hub()).await?;
        let ids = hub.partitions.iter();
        for id in ids.filter(|id| wanted.is_empty() || wanted.contains(id)) {
            let state = with_retries(|| source.partition(id)).await?;
            self.answers.entry(id.clone()).or_default().1 = Some(HubEnd {
                created: hub.created,
                first: state.first,
                end: state.end,
                last_time: state.last_time,
            });
        }
        Ok(())
    }

    /// Whether there is one.
    async fn ask_checkpoint(&mut self, partition: &str) -> anyhow::Result<bool> {
        let Some(summary) = self.summary(partition).await? else {
            return Ok(false);
        };
        self.answers.entry(partition.into()).or_default().0 = Some(Recorded {
            hub_created: summary.hub_created,
            next_sequence: summary.next_sequence,
            name_time: summary.name_time,
        });
        Ok(true)
    }

    async fn summary(&self, partition: &str) -> anyhow::Result<Option<Summary>> {
        let Some(store) = self.store.as_deref() else {
            return Ok(None);
        };
        Ok(with_retries(|| Summary::read(store, partition)).await?)
    }
}
