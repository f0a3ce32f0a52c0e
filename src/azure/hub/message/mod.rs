//! Makes an event of a message's bytes, whatever its sender put there. `docs/files.md` has the tables.

mod entries;
mod json;
mod scalar;
mod stamp;
#[cfg(test)]
mod tests;
mod undecoded;
mod value;

use std::ops::Range;

use bytes::{Buf, Bytes};

use self::entries::{Entries, Origin};
use self::stamp::{ENQUEUED, OFFSET, SEQUENCE, Stamp, hubs_own};
use self::undecoded::Undecoded;
use self::value::Room;
use crate::amqp::{Cursor, Extent, Item, Section, Token};
use crate::archive::{Event, UNDECODED, Value};

const STANDARD_PROPERTIES: [&str; 13] = [
    "message-id",
    "user-id",
    "to",
    "subject",
    "reply-to",
    "correlation-id",
    "content-type",
    "content-encoding",
    "absolute-expiry-time",
    "creation-time",
    "group-id",
    "group-sequence",
    "reply-to-group-id",
];

const MALFORMED: Undecoded = "a section is not valid AMQP";

/// Fails, with the name of an annotation, only if the hub's own are missing or mistyped.
pub(super) fn event(message: impl Into<Bytes>) -> Result<Event, &'static str> {
    let message: Bytes = message.into();
    let layout = Layout::of(&message).ok_or(SEQUENCE)?;
    let mut draft = Draft::new(message.len());
    let mut stamp = Stamp::default();
    let mut annotated = Ok(());
    Cursor(layout.annotations)
        .entries(Extent::Declared, |key, value| {
            let origin = stamp.note(key.token, value.token);
            if let (Some(origin), Ok(())) = (origin, annotated) {
                annotated = draft.annotate(key, value, origin);
            }
        })
        .ok_or(SEQUENCE)?;
    let mut event = stamp.event()?;

    let (annotations, after) = (draft.system.len(), message.len() - layout.after.len());
    let decoded = annotated
        .and_then(|()| draft.read(layout.before, 0))
        .and_then(|()| draft.read(layout.after, after));
    if let Err(cause) = decoded {
        // Whatever of the sender's is not among the annotations must be in the body.
        if annotated.is_ok() && layout.before.is_empty() {
            draft.give_up(annotations, after..message.len());
        } else {
            draft.give_up(0, 0..message.len());
            let time = Value::Long(event.enqueued.as_millisecond());
            draft.system.insist(ENQUEUED, time);
        }
        draft.system.insist(UNDECODED, Value::Text(cause.into()));
    }
    event.system_properties = draft.system.finish();
    event.properties = draft.application.finish();
    event.body = (draft.body).map(|(_, first)| joined(message, first, draft.more_body));
    Ok(event)
}

/// A single piece stays where it is.
fn joined(mut message: Bytes, first: Range<usize>, more: Vec<Range<usize>>) -> Bytes {
    let mut end = first.end;
    if !more.is_empty() {
        // They are in order, so each moves down to the one before.
        let mut bytes = Vec::from(message);
        for piece in more {
            bytes.copy_within(piece.clone(), end);
            end += piece.len();
        }
        message = bytes.into();
    }
    message.truncate(end);
    message.advance(first.start);
    message
}

/// A message, cut at the first section of annotations, which is the hub's.
struct Layout<'a> {
    /// Empty unless it has a section that is kept.
    before: &'a [u8],
    annotations: &'a [u8],
    after: &'a [u8],
}

impl<'a> Layout<'a> {
    fn of(message: &'a [u8]) -> Option<Self> {
        let (mut cursor, mut before) = (Cursor(message), 0);
        loop {
            let (section, value) = (cursor.section()?, cursor.item(Extent::Declared)?);
            match section {
                Section::Annotations => {
                    return Some(Self {
                        before: &message[..before],
                        annotations: value.encoded,
                        after: cursor.0,
                    });
                }
                Section::Header | Section::DeliveryAnnotations => {}
                _ => before = message.len() - cursor.0.len(),
            }
        }
    }
}

/// The sender's part of an event.
struct Draft {
    room: Room,
    system: Entries,
    application: Entries,
    /// The kind of the body's first section, and where in the message its bytes are.
    body: Option<(Section, Range<usize>)>,
    more_body: Vec<Range<usize>>,
}

impl Draft {
    fn new(message_bytes: usize) -> Self {
        Self {
            room: Room::for_message(message_bytes),
            system: Entries::reserving(&[SEQUENCE, OFFSET, ENQUEUED, UNDECODED]),
            application: Entries::reserving(&[]),
            body: None,
            more_body: Vec::new(),
        }
    }

    fn annotate(&mut self, key: Item, value: Item, origin: Origin) -> Result<(), Undecoded> {
        let key = match key.token {
            Token::Symbol(bytes) if let Some(name) = hubs_own(bytes) => name.into(),
            _ => self.room.key(key)?.into(),
        };
        self.system.add(key, self.room.value(value), origin)
    }

    /// `sections` begin at byte `at` of the message.
    fn read(&mut self, sections: &[u8], at: usize) -> Result<(), Undecoded> {
        let mut cursor = Cursor(sections);
        while !cursor.0.is_empty() {
            let section = cursor.section().ok_or(MALFORMED)?;
            match section {
                Section::Properties => self.read_standard(&mut cursor)?,
                Section::Annotations | Section::ApplicationProperties => {
                    self.read_map(section, &mut cursor)?;
                }
                Section::Header | Section::DeliveryAnnotations | Section::Footer => {
                    cursor.item(Extent::Counted).ok_or(MALFORMED)?;
                }
                Section::Data | Section::Sequence | Section::Value => {
                    let item = cursor.item(Extent::Counted).ok_or(MALFORMED)?;
                    self.add_body(section, item, at + sections.len() - cursor.0.len())?;
                }
            }
        }
        Ok(())
    }

    fn read_standard(&mut self, cursor: &mut Cursor) -> Result<(), Undecoded> {
        let fields = cursor.fields::<13>(Extent::Counted).ok_or(MALFORMED)?;
        let origin = self.system.unless_repeated(Origin::Standard);
        for (key, field) in STANDARD_PROPERTIES.into_iter().zip(fields) {
            if field.token != Token::Null {
                self.system
                    .add(key.into(), self.room.value(field), origin)?;
            }
        }
        Ok(())
    }

    fn read_map(&mut self, section: Section, cursor: &mut Cursor) -> Result<(), Undecoded> {
        let (entries, origin) = match section {
            Section::Annotations => (&mut self.system, Origin::Irregular),
            _ => {
                let origin = self.application.unless_repeated(Origin::Named);
                (&mut self.application, origin)
            }
        };
        let mut added = Ok(());
        let walked = cursor.entries(Extent::Counted, |key, value| {
            let origin = match key.token {
                Token::String(_) if key.token.text().is_some() => origin,
                _ => Origin::Irregular,
            };
            added = added
                .and_then(|()| self.room.key(key))
                .and_then(|key| entries.add(key.into(), self.room.value(value), origin));
        });
        added.and(walked.ok_or(MALFORMED))
    }

    /// `item` ends at byte `end` of the message.
    fn add_body(&mut self, section: Section, item: Item, end: usize) -> Result<(), Undecoded> {
        let (kind, bytes) = match (section, item.token) {
            (_, Token::Null) => return Ok(()),
            (Section::Sequence, _) => (section, item.encoded),
            (_, Token::Binary(bytes)) => (section, bytes),
            (_, Token::String(bytes)) => (Section::Value, bytes),
            _ => (Section::Value, item.encoded),
        };
        let piece = end - bytes.len()..end;
        match &self.body {
            None => self.body = Some((kind, piece)),
            Some((first, _)) if *first != kind || kind == Section::Value => {
                return Err("its body has sections that can't be joined");
            }
            Some(_) if self.more_body.len() + 1 >= entries::MOST => {
                return Err("its body has more than 65,536 sections");
            }
            Some(_) => self.more_body.push(piece),
        }
        Ok(())
    }

    /// Forgets all but the first `annotations`, and makes these bytes of the message the body.
    fn give_up(&mut self, annotations: usize, body: Range<usize>) {
        self.system.truncate(annotations);
        self.application.truncate(0);
        self.body = Some((Section::Data, body));
        self.more_body.clear();
    }
}
