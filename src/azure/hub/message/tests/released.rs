//! The mapping that archives were first written with, over a strict decoder. Whatever it can
//! decode must give the same record for ever.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use fe2o3_amqp_types::messaging::annotations::OwnedKey;
use fe2o3_amqp_types::messaging::{self, AmqpValue, Body, Message, MessageId};
use fe2o3_amqp_types::primitives::Value as Amqp;
use jiff::Timestamp;
use serde_amqp::descriptor::Descriptor;
use serde_json::{Value as Json, json};

use crate::archive::{Event, Properties, Value};

/// `None` if the hub's own annotations are missing.
pub(super) fn event(message: Message<Body<Amqp>>) -> Option<Event> {
    let (mut sequence, mut offset, mut enqueued) = (None, None, None);
    let mut system_properties = Properties::new();
    for (key, annotation) in message.message_annotations?.0 {
        let key = match key {
            OwnedKey::Symbol(symbol) => symbol.0,
            OwnedKey::Ulong(code) => code.to_string(),
        };
        match (key.as_str(), value(annotation)) {
            ("x-opt-sequence-number", Value::Long(number)) => sequence = Some(number),
            ("x-opt-offset", Value::Text(text)) => offset = Some(text),
            ("x-opt-enqueued-time", Value::Long(time)) => {
                enqueued = Timestamp::from_millisecond(time).ok();
                system_properties.push((key.into(), Value::Long(time)));
            }
            (_, value) => system_properties.push((key.into(), value)),
        }
    }
    if let Some(properties) = message.properties {
        system_properties.extend(set_properties(properties));
    }
    let properties = message.application_properties.unwrap_or_default().0;
    Some(Event {
        sequence: sequence?,
        offset: offset?,
        enqueued: enqueued?,
        system_properties,
        properties: properties
            .into_iter()
            .map(|(key, entry)| (key.into(), value(entry.into())))
            .collect(),
        body: body(message.body)?.map(Into::into),
    })
}

fn set_properties(set: messaging::Properties) -> impl Iterator<Item = (Cow<'static, str>, Value)> {
    let all = [
        ("message-id", set.message_id.map(id)),
        ("user-id", set.user_id.map(Amqp::Binary)),
        ("to", set.to.map(Amqp::String)),
        ("subject", set.subject.map(Amqp::String)),
        ("reply-to", set.reply_to.map(Amqp::String)),
        ("correlation-id", set.correlation_id.map(id)),
        ("content-type", set.content_type.map(Amqp::Symbol)),
        ("content-encoding", set.content_encoding.map(Amqp::Symbol)),
        (
            "absolute-expiry-time",
            set.absolute_expiry_time.map(Amqp::Timestamp),
        ),
        ("creation-time", set.creation_time.map(Amqp::Timestamp)),
        ("group-id", set.group_id.map(Amqp::String)),
        ("group-sequence", set.group_sequence.map(Amqp::Uint)),
        ("reply-to-group-id", set.reply_to_group_id.map(Amqp::String)),
    ];
    all.into_iter()
        .filter_map(|(key, entry)| Some((key.into(), value(entry?))))
}

fn id(id: MessageId) -> Amqp {
    match id {
        MessageId::String(text) => Amqp::String(text),
        MessageId::Uuid(uuid) => Amqp::Uuid(uuid),
        MessageId::Binary(bytes) => Amqp::Binary(bytes),
        MessageId::Ulong(number) => Amqp::Ulong(number),
    }
}

/// The outer `None` is a body that can't be encoded again.
fn body(body: Body<Amqp>) -> Option<Option<Vec<u8>>> {
    let encode = |value: Amqp| serde_amqp::to_vec(&value).ok();
    Some(Some(match body {
        Body::Empty | Body::Value(AmqpValue(Amqp::Null)) => return Some(None),
        Body::Data(sections) => {
            // The usual lone section is not copied.
            let mut sections = sections.into_iter().map(|data| data.0.into_vec());
            let mut joined = sections.next().unwrap_or_default();
            sections.for_each(|section| joined.extend(section));
            joined
        }
        Body::Value(AmqpValue(Amqp::Binary(bytes))) => bytes.into_vec(),
        Body::Value(AmqpValue(Amqp::String(text))) => text.into_bytes(),
        Body::Value(AmqpValue(other)) => encode(other)?,
        Body::Sequence(sections) => sections
            .into_iter()
            .map(|list| encode(Amqp::List(list.0)))
            .collect::<Option<Vec<_>>>()?
            .concat(),
    }))
}

fn value(amqp: Amqp) -> Value {
    match amqp {
        Amqp::Null => Value::Null,
        Amqp::Bool(flag) => Value::Text(flag.to_string()),
        Amqp::Ubyte(number) => Value::Long(number.into()),
        Amqp::Ushort(number) => Value::Long(number.into()),
        Amqp::Uint(number) => Value::Long(number.into()),
        Amqp::Ulong(number) => {
            i64::try_from(number).map_or_else(|_| Value::Text(number.to_string()), Value::Long)
        }
        Amqp::Byte(number) => Value::Long(number.into()),
        Amqp::Short(number) => Value::Long(number.into()),
        Amqp::Int(number) => Value::Long(number.into()),
        Amqp::Long(number) => Value::Long(number),
        Amqp::Float(number) => Value::Double(number.0.into()),
        Amqp::Double(number) => Value::Double(number.0),
        Amqp::Char(character) => Value::Text(character.to_string()),
        Amqp::Timestamp(time) => Value::Long(time.milliseconds()),
        Amqp::Uuid(uuid) => Value::Text(uuid::Uuid::from_bytes(uuid.into_inner()).to_string()),
        Amqp::Binary(bytes) => Value::Bytes(bytes.into_vec()),
        Amqp::String(text) => Value::Text(text),
        Amqp::Symbol(symbol) => Value::Text(symbol.0),
        Amqp::Decimal32(bits) => decimal(&bits.into_inner()),
        Amqp::Decimal64(bits) => decimal(&bits.into_inner()),
        Amqp::Decimal128(bits) => decimal(&bits.into_inner()),
        Amqp::Described(_) | Amqp::List(_) | Amqp::Map(_) | Amqp::Array(_) => {
            Value::Text(to_json(amqp).to_string())
        }
    }
}

fn to_json(amqp: Amqp) -> Json {
    match amqp {
        Amqp::Bool(flag) => json!(flag),
        Amqp::Ulong(number) => json!(number),
        Amqp::List(items) => items.into_iter().map(to_json).collect(),
        Amqp::Array(items) => items.0.into_iter().map(to_json).collect(),
        Amqp::Map(map) => {
            let key = |key| match to_json(key) {
                Json::String(text) => text,
                other => other.to_string(),
            };
            map.into_iter()
                .map(|(name, entry)| (key(name), to_json(entry)))
                .collect()
        }
        Amqp::Described(described) => {
            let descriptor = match described.descriptor {
                Descriptor::Code(code) => json!(code),
                Descriptor::Name(name) => json!(name.0),
            };
            json!({"descriptor": descriptor, "value": to_json(described.value)})
        }
        scalar => match value(scalar) {
            Value::Null => Json::Null,
            Value::Long(number) => json!(number),
            Value::Double(number) if number.is_finite() => json!(number),
            Value::Double(number) => json!(number.to_string()),
            Value::Text(text) => json!(text),
            Value::Bytes(bytes) => json!(BASE64_STANDARD.encode(bytes)),
        },
    }
}

/// The IEEE 754 bits, in hexadecimal.
fn decimal(bits: &[u8]) -> Value {
    Value::Text(
        bits.iter()
            .fold("0x".to_owned(), |text, byte| format!("{text}{byte:02x}")),
    )
}
