//! Makes the names of files, and reads partition and time back from them.

mod format;
mod pattern;

pub(crate) use format::NameFormat;
pub(super) use pattern::{ParsedName, Pattern, Stamp, stamp};
