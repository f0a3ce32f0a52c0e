//! What becomes one row: a part of an event's body.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::column::ColumnType;
use super::heading::Heading;
use super::limits::Why;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PartitionId {
    /// In lower case, as Azure ignores it.
    pub hub: String,
    pub id: String,
}

/// The types that a body's own schema gives its top-level fields.
pub(super) type StatedTypes = HashMap<String, ColumnType>;

/// An event, with what its records share.
pub(super) struct Opened {
    pub partition: Rc<PartitionId>,
    pub heading: Heading,
    /// Absent if `text` has the same bytes.
    pub body: Option<Vec<u8>>,
    pub text: Option<String>,
    pub types: Option<Rc<StatedTypes>>,
}

impl Opened {
    pub fn body(&self) -> Option<&[u8]> {
        let text = self.text.as_deref().map(str::as_bytes);
        self.body.as_deref().or(text)
    }
}

#[derive(Clone)]
pub(super) enum Content {
    /// Where it is in the text. It may yet prove not to be an object.
    Json(Range<usize>),
    /// An array of no records, which stands for its siblings alone.
    Nothing,
    Text,
    Binary,
    Unparsed(Why),
}

pub(crate) struct Record {
    pub(super) of: Rc<Opened>,
    pub(super) index: usize,
    pub(super) content: Content,
    /// Whether there is nothing else in the body.
    pub(super) is_whole: bool,
    /// Its part of the bytes that the event's records keep alive.
    pub(super) share: usize,
    /// An object of the fields that stood beside the array of records.
    pub(super) siblings: Option<Rc<str>>,
}

impl Record {
    pub(super) fn json(&self) -> Option<&str> {
        match &self.content {
            Content::Json(range) => self.of.text.as_deref()?.get(range.clone()),
            _ => None,
        }
    }

    /// What an unparsed row keeps.
    pub(super) fn bytes(&self) -> Option<&[u8]> {
        let own = self.json().filter(|_| !self.is_whole);
        own.map(str::as_bytes).or(self.of.body())
    }

    /// About what its row takes, and what it keeps alive until then.
    pub(super) fn weight(&self) -> usize {
        let content = self.json().map_or(0, str::len).max(self.share);
        self.of.heading.bytes() + content + self.siblings.as_ref().map_or(0, |it| it.len())
    }
}
