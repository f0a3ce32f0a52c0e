//! Why a file can't be decoded, and the limits that keep a damaged one from exhausting memory.

use crate::fault::Fault;

/// Above the 20 MB of the largest event that any hub takes.
pub(super) const LARGEST_EVENT: usize = 32 << 20;

/// A property can take two bytes in a file, and thirty times that in memory.
pub(super) const MOST_PROPERTIES: usize = 1 << 20;

/// The reader adds the file's name.
pub(crate) enum DecodeError {
    Damaged(String),
    /// Some other program's file, which may well be sound.
    Foreign(String),
    Storage(Fault),
}

impl DecodeError {
    /// `subject` is what has these fields. A long list is cut short.
    pub fn foreign<'a>(subject: &str, fields: impl IntoIterator<Item = &'a str>) -> Self {
        let mut fields = fields.into_iter().map(|name| format!("{name:.40}"));
        let mut shown: Vec<_> = fields.by_ref().take(8).collect();
        shown.extend(fields.next().map(|_| "and more".into()));
        Self::Foreign(match &shown[..] {
            [] => format!("{subject} is not Capture's"),
            _ => format!("{subject} ({}) is not Capture's", shown.join(", ")),
        })
    }

    pub fn cut_short() -> Self {
        "it is cut short".into()
    }

    pub fn too_large() -> Self {
        "it declares an event larger than any hub takes".into()
    }
}

impl From<&str> for DecodeError {
    fn from(how: &str) -> Self {
        Self::Damaged(how.into())
    }
}
