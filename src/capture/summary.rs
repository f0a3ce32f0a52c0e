//! What a checkpoint tells those who only read the archive.

use jiff::Timestamp;

use super::Loss;
use super::checkpoint::Checkpoint;
use crate::fault::Fault;
use crate::storage::CheckpointStore;

pub(crate) struct Summary {
    pub hub_created: Timestamp,
    pub next_sequence: i64,
    pub name_time: Option<Timestamp>,
    pub losses: Vec<Loss>,
}

impl Summary {
    pub async fn read(store: &dyn CheckpointStore, partition: &str) -> Result<Option<Self>, Fault> {
        let Some((content, _)) = store.read_checkpoint(partition).await? else {
            return Ok(None);
        };
        let checkpoint = Checkpoint::decode(&content, partition)?;
        let pending = checkpoint.pending.into_iter().flat_map(|file| file.losses);
        Ok(Some(Self {
            hub_created: checkpoint.hub_created_time,
            next_sequence: checkpoint.position.next_sequence,
            name_time: checkpoint.position.name_time,
            losses: checkpoint.losses.into_iter().chain(pending).collect(),
        }))
    }
}
