//! What a hub has of a partition, which is what its archive is measured against.

use jiff::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PartitionState {
    /// The oldest retained event. Equal to `end` when there is none.
    pub first: i64,
    /// The number that the next event will get.
    pub end: i64,
    /// When event `end - 1` was enqueued, if the hub still knows.
    pub last_time: Option<Timestamp>,
}
