//! Fits an AMQP key or value into the few types of a record.

use super::json;
use super::scalar::{hexadecimal, scalar};
use super::undecoded::Undecoded;
use crate::amqp::{Cursor, Extent, Item, Token};
use crate::archive::Value;

const MOST_GROWTH: usize = 4 << 20;

/// How much longer than its AMQP bytes an event's JSON and hexadecimal may yet become. Ten bytes
/// can declare an array of four billion nulls.
pub(super) struct Room(usize);

impl Room {
    pub fn for_message(bytes: usize) -> Self {
        Self(MOST_GROWTH.min(16 * bytes + 1024))
    }

    pub fn value(&mut self, item: Item) -> Value {
        scalar(item.token)
            .or_else(|| self.json(item).map(Value::Text))
            .unwrap_or_else(|| Value::Bytes(item.encoded.into()))
    }

    pub fn key(&mut self, item: Item) -> Result<String, Undecoded> {
        let item = pythons_key(item).unwrap_or(item);
        Ok(match self.value(item) {
            Value::Text(text) => text,
            Value::Null => "null".into(),
            Value::Long(number) => number.to_string(),
            Value::Double(number) => format!("{number:?}"),
            Value::Bytes(bytes) => match str::from_utf8(&bytes) {
                Ok(text) if matches!(item.token, Token::Binary(_)) => text.into(),
                _ => {
                    let left = self.0.checked_sub(bytes.len());
                    self.0 = left.ok_or("its keys are too long to write as text")?;
                    hexadecimal(&bytes)
                }
            },
        })
    }

    /// A failed attempt uses room too, which bounds the time that an event can take.
    fn json(&mut self, item: Item) -> Option<String> {
        let mut left = self.0 + item.encoded.len();
        let text = json::text(item.encoded, &mut left);
        self.0 = self.0.min(left);
        text
    }
}

/// The Python SDK sends a key that is no string as the map `{"TYPE": "STRING", "VALUE": key}`.
fn pythons_key(item: Item) -> Option<Item> {
    let Token::Map { count: 4, .. } = item.token else {
        return None;
    };
    let mut parts = Cursor(item.encoded);
    parts.token()?;
    for word in ["TYPE", "STRING", "VALUE"] {
        parts.token()?.text().filter(|text| *text == word)?;
    }
    parts.item(Extent::Counted)
}
