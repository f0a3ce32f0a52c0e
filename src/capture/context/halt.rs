//! How a partition's work is cut short.

use crate::fault::Fault;

/// Why a partition drops what it holds in memory. That is always safe: the checkpoint knows the rest.
#[derive(Debug)]
pub(crate) enum Halt {
    /// Another process has claimed the partition.
    Fenced,
    /// The hub or the archive is not as we thought: begin again from the checkpoint.
    Recover,
    /// Likewise, but report this and wait first.
    Stalled(Fault),
    /// We were told to stop, and a call keeps failing.
    Abandoned,
}
