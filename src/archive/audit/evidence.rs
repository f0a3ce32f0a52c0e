//! What the checkpoint and the hub say that an archive should hold.

use jiff::Timestamp;

use crate::archive::beginning::Beginning;
use crate::archive::loss::Loss;
use crate::archive::partition_state::PartitionState;
use crate::archive::time_range::TimeRange;

#[derive(Default)]
pub(crate) struct Evidence {
    pub span: TimeRange,
    /// From before the files were listed, so that all it speaks of was there.
    pub checkpoint: Option<CheckpointSummary>,
    /// From after they were read, so that every gap in them was known.
    pub losses: Vec<Loss>,
    /// When the hub was created, and what it has of the partition.
    pub hub: Option<(Timestamp, PartitionState)>,
}

/// What a checkpoint tells those who only read the archive.
#[derive(Clone, Default)]
pub(crate) struct CheckpointSummary {
    pub hub_created: Timestamp,
    /// Every event before it is archived, lost, or from before the start.
    pub next_sequence: i64,
    /// The time in the newest file's name.
    pub name_time: Option<Timestamp>,
    /// Every window before this time is closed.
    pub closed_time: Option<Timestamp>,
    /// Present if the archive begins at a time, and the checkpoint says so.
    pub beginning: Option<Beginning>,
    /// Each `archiveNameFormat` that it has been used with, as far as it remembers; oldest first.
    pub name_formats: Vec<String>,
    pub losses: Vec<Loss>,
}
