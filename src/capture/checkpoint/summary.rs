//! Reads a checkpoint for those who only read the archive.

use super::format::Checkpoint;
use crate::archive::ArchiveEnd;
use crate::archive::audit::CheckpointSummary;
use crate::fault::Fault;
use crate::storage::CheckpointStore;

pub(crate) async fn read_summary(
    store: &dyn CheckpointStore,
    partition: &str,
) -> Result<Option<CheckpointSummary>, Fault> {
    let Some((content, _)) = store.read_checkpoint(partition).await? else {
        return Ok(None);
    };
    let checkpoint = Checkpoint::decode(&content, partition)?;
    let pending = checkpoint.pending.into_iter().flat_map(|file| file.losses);
    Ok(Some(CheckpointSummary {
        hub_created: checkpoint.hub_created_time,
        first_sequence: checkpoint.position.first_sequence,
        newest_time: checkpoint.position.newest_time,
        next_sequence: checkpoint.position.next_sequence,
        name_time: checkpoint.position.name_time,
        closed_time: checkpoint.position.closed_time,
        beginning: checkpoint.position.beginning,
        compacted: checkpoint.compacted,
        name_formats: checkpoint.name_formats,
        losses: checkpoint.losses.into_iter().chain(pending).collect(),
    }))
}

pub(crate) async fn read_end(
    store: &dyn CheckpointStore,
    partition: &str,
) -> Result<Option<ArchiveEnd>, Fault> {
    let Some((content, _)) = store.read_checkpoint(partition).await? else {
        return Ok(None);
    };
    let checkpoint = Checkpoint::decode(&content, partition)?;
    let intended = checkpoint.pending.as_ref().map(|file| &file.next);
    Ok(Some(ArchiveEnd {
        next_sequence: checkpoint.position.next_sequence,
        name_time: intended.unwrap_or(&checkpoint.position).name_time,
        is_pending: intended.is_some(),
        compacted: checkpoint.compacted,
        name_formats: checkpoint.name_formats,
    }))
}
