//! Writes an AMQP value that has parts as JSON, with a stack of its own in place of recursion.

use std::collections::BTreeMap;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use super::entries;
use super::scalar::{hexadecimal, scalar};
use crate::amqp::{Cursor, Token};
use crate::archive::Value;

/// Common JSON parsers stop at 128.
const DEEPEST: usize = 100;

/// `None` if the value is malformed, past a limit, or has more bytes than are `left`.
pub(super) fn text(encoded: &[u8], left: &mut usize) -> Option<String> {
    let mut walk = Walk {
        cursor: Cursor(encoded),
        open: Vec::new(),
        entries: 0,
        out: Bounded {
            bytes: Vec::new(),
            left,
        },
    };
    walk.begin_value()?;
    while let Some(innermost) = walk.open.last_mut() {
        innermost.after_part(&mut walk.out)?;
        if innermost.begun < innermost.parts {
            walk.begin_value()?;
        } else {
            walk.close()?;
        }
    }
    let is_all = walk.cursor.0.is_empty();
    String::from_utf8(walk.out.bytes).ok().filter(|_| is_all)
}

struct Walk<'a> {
    cursor: Cursor<'a>,
    open: Vec<Open<'a>>,
    /// Of all maps together.
    entries: usize,
    out: Bounded<'a>,
}

/// A value whose parts are being written.
struct Open<'a> {
    kind: Kind<'a>,
    parts: usize,
    begun: usize,
}

enum Kind<'a> {
    List,
    Described,
    Array {
        code: u8,
        after: Cursor<'a>,
    },
    /// Each part is written at `start` and then taken away, so that the keys can be sorted.
    Map {
        start: usize,
        key: String,
        entries: BTreeMap<String, Vec<u8>>,
    },
}

impl Open<'_> {
    /// Follows the part that has just been written, if there is one.
    fn after_part(&mut self, out: &mut Bounded) -> Option<()> {
        match &mut self.kind {
            _ if self.begun == 0 => {}
            Kind::Map {
                start,
                key,
                entries,
            } => {
                let part = out.bytes.split_off(*start);
                if self.begun.is_multiple_of(2) {
                    entries.insert(std::mem::take(key), part);
                } else if part.starts_with(b"\"") {
                    *key = serde_json::from_slice(&part).ok()?;
                } else {
                    *key = String::from_utf8(part).ok()?;
                }
            }
            _ if self.begun == self.parts => {}
            Kind::Described => out.raw(b",\"value\":")?,
            Kind::List | Kind::Array { .. } => out.raw(b",")?,
        }
        Some(())
    }
}

impl<'a> Walk<'a> {
    fn begin_value(&mut self) -> Option<()> {
        let (token, is_key) = match self.open.last_mut() {
            Some(open) => {
                open.begun += 1;
                match open.kind {
                    Kind::Array { code, .. } => (self.cursor.token_of(code)?, false),
                    Kind::Map { .. } => (self.cursor.token()?, open.begun % 2 == 1),
                    Kind::List | Kind::Described => (self.cursor.token()?, false),
                }
            }
            None => (self.cursor.token()?, false),
        };
        let (opening, kind, parts): (&[u8], _, _) = match token {
            Token::List { count, .. } => (b"[", Kind::List, count),
            Token::Array { count: 0, .. } => (b"[", Kind::List, 0),
            Token::Array { count, elements } => (b"[", self.enter_array(elements)?, count),
            Token::Described => (b"{\"descriptor\":", Kind::Described, 2),
            Token::Map { count, .. } => (b"", self.enter_map(count)?, count),
            scalar => return self.out.scalar(scalar, is_key),
        };
        let begun = 0;
        self.open.push(Open { kind, parts, begun });
        self.out
            .raw(opening)
            .filter(|()| self.open.len() <= DEEPEST)
    }

    /// Not one of described values, whose code is 0.
    fn enter_array(&mut self, elements: &'a [u8]) -> Option<Kind<'a>> {
        let after = std::mem::replace(&mut self.cursor, Cursor(elements));
        let code = self.cursor.byte().filter(|code| *code != 0)?;
        Some(Kind::Array { code, after })
    }

    fn enter_map(&mut self, parts: usize) -> Option<Kind<'a>> {
        self.entries += parts / 2;
        (parts.is_multiple_of(2) && self.entries <= entries::MOST).then(|| Kind::Map {
            start: self.out.bytes.len(),
            key: String::new(),
            entries: BTreeMap::new(),
        })
    }

    fn close(&mut self) -> Option<()> {
        let out = &mut self.out;
        match self.open.pop()?.kind {
            Kind::List => out.raw(b"]"),
            Kind::Described => out.raw(b"}"),
            Kind::Array { after, .. } => {
                let unread = std::mem::replace(&mut self.cursor, after);
                out.raw(b"]").filter(|()| unread.0.is_empty())
            }
            Kind::Map { entries, .. } => {
                out.raw(b"{")?;
                for (index, (key, value)) in entries.into_iter().enumerate() {
                    // These were paid for when they were first written.
                    *out.left += key.len() + value.len();
                    out.raw(if index > 0 { b"," } else { b"" })?;
                    out.json(key)?;
                    out.raw(b":")?;
                    out.raw(&value)?;
                }
                out.raw(b"}")
            }
        }
    }
}

struct Bounded<'a> {
    bytes: Vec<u8>,
    left: &'a mut usize,
}

impl Bounded<'_> {
    fn raw(&mut self, text: &[u8]) -> Option<()> {
        self.write_all(text).ok()
    }

    fn json(&mut self, value: impl Serialize) -> Option<()> {
        serde_json::to_writer(self, &value).ok()
    }

    fn scalar(&mut self, token: Token, is_key: bool) -> Option<()> {
        match token {
            Token::Bool(flag) => self.json(flag),
            Token::Unsigned(number) => self.json(number),
            Token::String(bytes) | Token::Symbol(bytes) if is_key && token.text().is_none() => {
                self.json((2 * bytes.len() <= *self.left).then(|| hexadecimal(bytes))?)
            }
            _ => match scalar(token)? {
                Value::Null => self.json(()),
                Value::Long(number) => self.json(number),
                Value::Double(number) if number.is_finite() => self.json(number),
                Value::Double(number) => self.json(number.to_string()),
                Value::Text(text) => self.json(text),
                Value::Bytes(bytes) => self.json(BASE64_STANDARD.encode(bytes)),
            },
        }
    }
}

impl Write for Bounded<'_> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        let taken = text.len().min(*self.left);
        self.bytes.extend_from_slice(&text[..taken]);
        *self.left -= taken;
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
