//! AMQP's single values, as the types that the archive has.

use std::fmt::Write;

use crate::amqp::Token;
use crate::archive::Value;

/// `None` for a value that has parts, or is of no known type.
pub(super) fn scalar(token: Token) -> Option<Value> {
    Some(match token {
        Token::Null => Value::Null,
        Token::Bool(flag) => Value::Text(flag.to_string()),
        Token::Unsigned(number) => {
            i64::try_from(number).map_or_else(|_| Value::Text(number.to_string()), Value::Long)
        }
        Token::Signed(number) | Token::Timestamp(number) => Value::Long(number),
        Token::Float(number) => Value::Double(number),
        Token::Char(character) => Value::Text(character.into()),
        Token::Uuid(bytes) => Value::Text(uuid::Uuid::from_bytes(bytes).to_string()),
        Token::Decimal(bits) => Value::Text(hexadecimal(bits)),
        Token::Binary(bytes) => Value::Bytes(bytes.into()),
        Token::String(bytes) | Token::Symbol(bytes) => match token.text() {
            Some(text) => Value::Text(text.into()),
            None => Value::Bytes(bytes.into()),
        },
        Token::List { .. }
        | Token::Map { .. }
        | Token::Array { .. }
        | Token::Described
        | Token::Unknown => return None,
    })
}

pub(super) fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().fold("0x".into(), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}
