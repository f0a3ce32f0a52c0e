//! Picks the hub's own annotations from among the sender's.

use jiff::Timestamp;

use super::entries::Origin;
use crate::amqp::Token;
use crate::archive::{Event, UNDECODED};

pub(super) const SEQUENCE: &str = "x-opt-sequence-number";
pub(super) const OFFSET: &str = "x-opt-offset";
pub(super) const ENQUEUED: &str = "x-opt-enqueued-time";
/// An offset goes back to the hub in a filter, and into every checkpoint.
const LONGEST_OFFSET: usize = 256;

/// Every event has these, and comparing is quicker than checking that they are text.
#[inline]
pub(super) fn hubs_own(key: &[u8]) -> Option<&'static str> {
    let names = [SEQUENCE, OFFSET, ENQUEUED];
    names.into_iter().find(|name| name.as_bytes() == key)
}

#[derive(Default)]
pub(super) struct Stamp<'a> {
    sequence: Option<i64>,
    offset: Option<&'a str>,
    enqueued: Option<Timestamp>,
}

impl<'a> Stamp<'a> {
    /// Returns how the annotation is kept among the system properties, if it is.
    #[inline]
    pub fn note(&mut self, key: Token, value: Token<'a>) -> Option<Origin> {
        let name = match key {
            Token::Symbol(bytes) => hubs_own(bytes).or_else(|| key.text()),
            Token::Unsigned(_) => return Some(Origin::Numbered),
            _ => None,
        };
        let number = match value {
            Token::Timestamp(milliseconds) => Some(milliseconds),
            other => other.number(),
        };
        match name {
            Some(SEQUENCE) if let Some(sequence) = number.filter(|number| *number >= 0) => {
                self.sequence = Some(sequence);
                None
            }
            Some(OFFSET)
                if let Some(offset) = value.text().filter(|text| text.len() <= LONGEST_OFFSET) =>
            {
                self.offset = Some(offset);
                None
            }
            Some(ENQUEUED) if let Some(Ok(time)) = number.map(Timestamp::from_millisecond) => {
                self.enqueued = Some(time);
                Some(Origin::Named)
            }
            Some(SEQUENCE | OFFSET | ENQUEUED | UNDECODED) | None => Some(Origin::Irregular),
            Some(_) => Some(Origin::Named),
        }
    }

    pub fn event(self) -> Result<Event, &'static str> {
        Ok(Event {
            sequence: self.sequence.ok_or(SEQUENCE)?,
            offset: self.offset.ok_or(OFFSET)?.into(),
            enqueued: self.enqueued.ok_or(ENQUEUED)?,
            ..Event::default()
        })
    }
}
