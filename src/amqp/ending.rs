//! The ways that a session ends, and the limits that end one.

use std::time::Duration;

/// How long an answer may take while no events are arriving ahead of it.
pub(crate) const PATIENCE: Duration = Duration::from_secs(20);

/// Azure's largest event is 20 MB. The rest is room for what the hub adds.
pub(crate) const LARGEST_MESSAGE: usize = 22 << 20;

/// The key under which Azure gives the ID that its support asks for.
pub(super) const TRACKING_ID: &str = "com.microsoft:tracking-id";

/// Why a session, or its whole connection, is over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Refused(Refusal),
    /// The network or the peer failed, in these words.
    Broken(String),
    Unanswered,
    /// The next message is past [`LARGEST_MESSAGE`].
    TooLarge,
    /// We ended it, to free the memory that it held.
    GivenUp,
}

/// An error in the peer's own words, which may quote a token.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Refusal {
    pub condition: String,
    pub description: String,
    /// As in HTTP, if it is the answer to a request. Otherwise 0.
    pub status: u16,
    /// If the peer gave one apart from its description.
    pub tracking_id: String,
}

impl Ending {
    pub fn broken(cause: impl ToString) -> Self {
        Self::Broken(cause.to_string())
    }
}
