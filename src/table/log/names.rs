//! The names of the log's files, within the table.

pub(crate) const LOG_FOLDER: &str = "_delta_log/";
pub(super) const LAST_CHECKPOINT: &str = "_delta_log/_last_checkpoint";
const DIGITS: usize = 20;

pub(super) fn commit_name(version: u64) -> String {
    format!("{LOG_FOLDER}{version:020}.json")
}

/// What the names of that version and its neighbours, a hundred in all, begin with.
pub(super) fn hundred_of(version: u64) -> String {
    format!("{LOG_FOLDER}{:018}", version / 100)
}

/// Of a commit, a checkpoint or a checksum.
pub(crate) fn version_of(name: &str) -> Option<u64> {
    let (digits, rest) = name.strip_prefix(LOG_FOLDER)?.split_at_checked(DIGITS)?;
    let is_plain = rest.is_empty() || rest.starts_with('.');
    digits.parse().ok().filter(|_| is_plain)
}

/// One that is whole in a single file.
pub(crate) fn is_checkpoint(name: &str) -> bool {
    version_of(name).is_some()
        && name.get(LOG_FOLDER.len() + DIGITS..) == Some(".checkpoint.parquet")
}
