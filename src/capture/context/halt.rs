//! How a partition's work is cut short.

use crate::fault::{Fault, Reason};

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

impl Halt {
    /// For what can't happen unless the code is wrong. It is reported, and capture goes on from the checkpoint.
    pub fn bug(what: impl std::fmt::Display) -> Self {
        let message = format!(
            "{what}, which is a bug. Nothing is lost, as capture goes on from its checkpoint: please report it, with the log"
        );
        Self::Stalled(Fault::new(Reason::InternalError, message))
    }
}
