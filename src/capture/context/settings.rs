//! What the user asked for.

use jiff::Timestamp;

use crate::archive::{Encoding, NameFormat};

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub interval_seconds: i64,
    pub size_limit: u64,
    pub skip_empty: bool,
    pub encoding: Encoding,
    pub names: NameFormat,
    pub checkpoint_name: String,
    /// Gaps in sequence numbers are the hub's own doing, and no loss.
    pub compacted: bool,
    pub until: Until,
}

/// Where a partition with no checkpoint begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Start {
    /// The oldest event that the hub retains.
    Earliest,
    Time(Timestamp),
    /// Sequence number 0, so that whatever has expired since is a loss.
    FirstEvent,
    /// After the newest event in the archive's files.
    Archive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Until {
    Stopped,
    /// Every event that the partition held at the start is archived.
    CaughtUp,
    /// Every event enqueued before this time is archived, and none after it.
    Time(Timestamp),
}
