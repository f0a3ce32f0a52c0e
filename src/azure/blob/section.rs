//! The parts of a spec that name a container or an account, for messages.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    Destination,
    Checkpoint,
    /// The archive that a table is loaded from.
    Archive,
    Table,
}

impl Section {
    pub(super) fn path(self) -> &'static str {
        match self {
            Self::Destination => "spec.destination",
            Self::Checkpoint => "spec.checkpoint",
            Self::Archive => "spec.archive",
            Self::Table => "spec.table",
        }
    }
}
