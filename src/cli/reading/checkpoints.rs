//! What a capture's checkpoints tell those who read its archive.

use std::collections::BTreeMap;

use futures::future::join_all;

use crate::archive::NameFormat;
use crate::archive::audit::CheckpointSummary;
use crate::capture::read_summary;
use crate::fault::Fault;
use crate::storage::{CheckpointStore, with_retries};

/// Partitions are numbered from 0, and this many in a row with no checkpoint end the search.
const AT_ONCE: usize = 8;

#[derive(Default)]
pub(in crate::cli) struct Checkpoints {
    /// By partition.
    pub found: BTreeMap<String, CheckpointSummary>,
    /// Why one or more could not be read.
    pub failure: Option<Fault>,
}

impl Checkpoints {
    /// Those of the partitions that are wanted, or of all if none is named. Needs no right to list.
    pub async fn read(store: &dyn CheckpointStore, wanted: &[String]) -> Self {
        let mut checkpoints = Self::default();
        for ids in wanted.chunks(AT_ONCE) {
            checkpoints.add(store, ids).await;
        }
        let (mut first, mut may_be_more) = (0, wanted.is_empty());
        while may_be_more {
            let ids = Vec::from_iter((first..first + AT_ONCE).map(|index| index.to_string()));
            may_be_more = checkpoints.add(store, &ids).await;
            first += AT_ONCE;
        }
        checkpoints
    }

    /// Whether any was found.
    async fn add(&mut self, store: &dyn CheckpointStore, ids: &[String]) -> bool {
        let before = self.found.len();
        let reads = ids
            .iter()
            .map(|id| with_retries(|| read_summary(store, id)));
        for (id, read) in ids.iter().zip(join_all(reads).await) {
            match read {
                Ok(summary) => self.found.extend(summary.map(|it| (id.clone(), it))),
                Err(fault) => drop(self.failure.get_or_insert(fault)),
            }
        }
        self.found.len() > before
    }

    /// Every format that a checkpoint remembers, oldest first, and `present`.
    pub fn name_formats(&self, present: &NameFormat) -> Vec<NameFormat> {
        present.after(self.found.values().flat_map(|it| &it.name_formats))
    }

    /// For a command that can go on without them.
    pub fn warn_of_unknown_history(&self) {
        let risk = "files under an earlier archiveNameFormat, if there was one, may be left out";
        match &self.failure {
            Some(fault) => tracing::warn!("a checkpoint can't be read, so {risk}. {fault}"),
            None if self.found.is_empty() => tracing::warn!(
                "no checkpoint was found, so {risk}. If eventhub-capture wrote this archive, check spec.checkpoint"
            ),
            None => {}
        }
    }
}
