//! A capture's checkpoints, which tell a table where its archive ends.

use std::collections::BTreeMap;

use async_trait::async_trait;
use futures::{StreamExt, TryStreamExt, stream};

use crate::archive::ArchiveEnd;
use crate::capture::read_end;
use crate::fault::{Fault, Reason};
use crate::storage::with_retries;
use crate::table::{Checkpoints, PartitionId};
use crate::worker::destination::Stores;

const READS_AT_ONCE: usize = 16;

#[async_trait]
impl Checkpoints for Stores {
    async fn partitions(&self) -> Result<Vec<PartitionId>, Fault> {
        let found = with_retries(|| self.partitions_with_checkpoints()).await?;
        Ok(Vec::from_iter(
            found.into_iter().map(|(hub, id)| PartitionId { hub, id }),
        ))
    }

    async fn ends(
        &self,
        partitions: Vec<PartitionId>,
    ) -> Result<BTreeMap<PartitionId, ArchiveEnd>, Fault> {
        let reads = stream::iter(partitions).map(|partition| async {
            let store = self.hub(&partition.hub);
            match with_retries(|| read_end(&*store, &partition.id)).await {
                // The capture reports these, and its files can be found without.
                Err(fault)
                    if matches!(
                        fault.reason,
                        Reason::CheckpointDamaged | Reason::CheckpointTooNew
                    ) =>
                {
                    Ok(None)
                }
                end => end.map(|end| end.map(|end| (partition, end))),
            }
        });
        let ends: Vec<_> = reads.buffered(READS_AT_ONCE).try_collect().await?;
        Ok(ends.into_iter().flatten().collect())
    }
}
