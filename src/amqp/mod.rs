//! The part of AMQP 1.0 that a reader needs, with no I/O: bytes and time go in, and frames and
//! payloads come out. Payloads stay bytes, so no sender's event can be refused here.
//!
//! Nothing that arrives is read by recursion, or allocated for on the word of a declared size.

mod budget;
mod channels;
mod connection;
mod descriptor;
mod frame;
mod grant;
mod inbox;
mod performative;
mod reply;
mod requests;
mod session;
#[cfg(test)]
mod tests;
mod token;

pub(crate) use budget::Budget;
pub(crate) use channels::Channel;
pub(crate) use connection::{Connection, Greeting, PATIENCE};
pub(crate) use descriptor::Section;
pub(crate) use reply::Reply;
pub(crate) use session::Purpose;
pub(crate) use token::{Cursor, Extent, Item, Token};

/// Azure's largest event is 20 MB. The rest is room for what the hub adds.
pub(crate) const LARGEST_MESSAGE: usize = 22 << 20;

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
}

impl Ending {
    pub fn broken(cause: impl ToString) -> Self {
        Self::Broken(cause.to_string())
    }
}
