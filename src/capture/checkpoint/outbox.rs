//! The notices that are still to be announced, as they are stored.

use serde::{Deserialize, Serialize};

use crate::capture::context::Notice;

/// In the checkpoint, and also the content of a page.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Outbox {
    pub notices: Vec<Notice>,
    pub older: Option<OutboxPage>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct OutboxPage {
    /// Stored like a partition's checkpoint, under this name. It never changes.
    pub name: String,
    /// In it and in all older pages.
    pub count: u64,
}

impl Outbox {
    pub fn count(&self) -> u64 {
        self.older
            .as_ref()
            .map_or(0, |page| page.count)
            .saturating_add(self.notices.len() as u64)
    }

    pub fn is_empty(&self) -> bool {
        self.notices.is_empty() && self.older.is_none()
    }
}
