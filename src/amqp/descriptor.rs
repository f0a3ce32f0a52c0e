//! The standard's descriptors. Each may arrive as a number or as a name.

use super::{Cursor, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    Header,
    DeliveryAnnotations,
    Annotations,
    Properties,
    ApplicationProperties,
    Data,
    Sequence,
    Value,
    Footer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Composite {
    Open,
    Begin,
    Attach,
    Flow,
    Transfer,
    Disposition,
    Detach,
    End,
    Close,
    Error,
    Rejected,
    SaslMechanisms,
    SaslOutcome,
}

const SECTIONS: [(u64, &str, Section); 9] = [
    (0x70, "amqp:header:list", Section::Header),
    (
        0x71,
        "amqp:delivery-annotations:map",
        Section::DeliveryAnnotations,
    ),
    (0x72, "amqp:message-annotations:map", Section::Annotations),
    (0x73, "amqp:properties:list", Section::Properties),
    (
        0x74,
        "amqp:application-properties:map",
        Section::ApplicationProperties,
    ),
    (0x75, "amqp:data:binary", Section::Data),
    (0x76, "amqp:amqp-sequence:list", Section::Sequence),
    (0x77, "amqp:amqp-value:*", Section::Value),
    (0x78, "amqp:footer:map", Section::Footer),
];

const COMPOSITES: [(u64, &str, Composite); 13] = [
    (0x14, "amqp:transfer:list", Composite::Transfer),
    (0x10, "amqp:open:list", Composite::Open),
    (0x11, "amqp:begin:list", Composite::Begin),
    (0x12, "amqp:attach:list", Composite::Attach),
    (0x13, "amqp:flow:list", Composite::Flow),
    (0x15, "amqp:disposition:list", Composite::Disposition),
    (0x16, "amqp:detach:list", Composite::Detach),
    (0x17, "amqp:end:list", Composite::End),
    (0x18, "amqp:close:list", Composite::Close),
    (0x1d, "amqp:error:list", Composite::Error),
    (0x25, "amqp:rejected:list", Composite::Rejected),
    (0x40, "amqp:sasl-mechanisms:list", Composite::SaslMechanisms),
    (0x44, "amqp:sasl-outcome:list", Composite::SaslOutcome),
];

impl Cursor<'_> {
    /// Reads as far as the section's value.
    #[inline]
    pub fn section(&mut self) -> Option<Section> {
        self.described(&SECTIONS)
    }

    /// Reads as far as the list of its fields.
    #[inline]
    pub(super) fn composite(&mut self) -> Option<Composite> {
        self.described(&COMPOSITES)
    }

    #[inline(always)]
    fn described<T: Copy>(&mut self, known: &[(u64, &str, T)]) -> Option<T> {
        if self.byte()? != 0 {
            return None;
        }
        let found = match self.token()? {
            Token::Unsigned(code) => known.iter().find(|entry| entry.0 == code),
            Token::Symbol(name) => known.iter().find(|entry| entry.1.as_bytes() == name),
            _ => None,
        };
        found.map(|entry| entry.2)
    }
}
