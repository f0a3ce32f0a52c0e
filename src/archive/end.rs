//! Where a partition's archive ends, as its checkpoint tells one who follows it.

use jiff::Timestamp;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ArchiveEnd {
    pub next_sequence: i64,
    /// No file of ours with events is named after it. Absent until there has been a file.
    pub name_time: Option<Timestamp>,
    /// A file may or may not have been committed yet.
    pub is_pending: bool,
    pub compacted: bool,
    /// Oldest first.
    pub name_formats: Vec<String>,
}
