//! One event, with everything that the archive keeps of it.

use std::borrow::Cow;

use bytes::Bytes;
use jiff::Timestamp;

/// The system property that says why an event's body holds its sender's sections as they came.
pub(crate) const UNDECODED: &str = "x-capture-undecoded";

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Event {
    pub sequence: i64,
    /// Opaque: geo-replicated hubs don't use numbers.
    pub offset: String,
    pub enqueued: Timestamp,
    pub system_properties: Properties,
    pub properties: Properties,
    /// Absent and empty are different things: a compacted hub's tombstone has no body.
    pub body: Option<Bytes>,
}

/// In arrival order. The names of AMQP's own properties are borrowed, which saves an allocation each.
pub(crate) type Properties = Vec<(Cow<'static, str>, Value)>;

/// The types that Azure's schema has room for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Null,
    Long(i64),
    Double(f64),
    Text(String),
    Bytes(Vec<u8>),
}

impl Event {
    pub fn is_undecoded(&self) -> bool {
        self.system_properties
            .iter()
            .any(|(key, _)| key == UNDECODED)
    }

    /// About what the event weighs on the wire.
    pub fn size(&self) -> usize {
        let properties = self.system_properties.iter().chain(&self.properties);
        let properties: usize = properties
            .map(|(key, value)| key.len() + value.size())
            .sum();
        properties + self.body.as_ref().map_or(0, Bytes::len)
    }
}

impl Value {
    fn size(&self) -> usize {
        match self {
            Self::Null => 0,
            Self::Long(_) | Self::Double(_) => 8,
            Self::Text(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
        }
    }
}
