//! The part of AMQP 1.0 that a reader needs, with no I/O: bytes and time go in, and frames and
//! payloads come out. Payloads stay bytes, so no sender's event can be refused here.
//!
//! Nothing that arrives is read by recursion, or allocated for on the word of a declared size.

mod budget;
mod channels;
mod connection;
mod descriptor;
mod ending;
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
pub(crate) use connection::{Connection, Greeting};
pub(crate) use descriptor::Section;
pub(crate) use ending::{Ending, LARGEST_MESSAGE, PATIENCE, Refusal};
pub(crate) use reply::Reply;
pub(crate) use session::Purpose;
pub(crate) use token::{Cursor, Extent, Item, Token};
