//! What is wrong with an archive.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub(crate) enum Kind {
    Gap,
    /// A gap that the checkpoint records.
    DataLoss,
    Duplicate,
    Disorder,
    /// Sequence numbers begin again, and the checkpoint does not say why.
    Restart,
    MissingWindow,
    Damaged,
    /// Of a schema or codec that is not Capture's.
    Foreign,
    Stray,
    Unarchived,
    /// Nothing speaks for a partition over a time that others have files for.
    Uncovered,
}

/// Public: `verify` prints these names.
impl From<Kind> for &str {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Gap => "Gap",
            Kind::DataLoss => "DataLoss",
            Kind::Duplicate => "Duplicate",
            Kind::Disorder => "Disorder",
            Kind::Restart => "Restart",
            Kind::MissingWindow => "MissingWindow",
            Kind::Damaged => "Damaged",
            Kind::Foreign => "Foreign",
            Kind::Stray => "Stray",
            Kind::Unarchived => "Unarchived",
            Kind::Uncovered => "Uncovered",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Finding {
    pub kind: Kind,
    pub partition: Option<String>,
    pub first_sequence: Option<i64>,
    pub last_sequence: Option<i64>,
    /// The file at fault or, where something is absent, the one beside it.
    pub blob: Option<String>,
    pub message: String,
}

impl Finding {
    pub fn new(kind: Kind, blob: Option<&str>, message: impl Into<String>) -> Self {
        Self {
            kind,
            partition: None,
            first_sequence: None,
            last_sequence: None,
            blob: blob.map(Into::into),
            message: message.into(),
        }
    }

    pub(super) fn over(self, first: i64, last: impl Into<Option<i64>>) -> Self {
        Self {
            first_sequence: Some(first),
            last_sequence: last.into(),
            ..self
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sequences = self.first_sequence.map(|first| match self.last_sequence {
            Some(last) => format!("sequence numbers {first} to {last}"),
            None => format!("sequence numbers from {first}"),
        });
        let place = [
            self.partition.as_ref().map(|id| format!("partition {id}")),
            sequences,
            (self.blob.as_ref()).map(|name| name.escape_debug().to_string()),
        ];
        let place: Vec<_> = place.into_iter().flatten().collect();
        let kind: &str = self.kind.into();
        write!(f, "{kind}: {}: {}", place.join(", "), self.message)
    }
}
