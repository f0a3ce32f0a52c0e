//! Makes a message of an archived event: `message.rs` backwards, as far as the archive's types allow.

use std::time::{Duration, UNIX_EPOCH};

use azure_core_amqp::message::{
    AmqpApplicationProperties, AmqpMessageBody, AmqpMessageId, AmqpMessageProperties,
};
use azure_core_amqp::{AmqpMessage, AmqpSimpleValue, AmqpSymbol, AmqpTimestamp, AmqpValue};

use crate::archive::{Event, Value};

const PARTITION_KEY: &str = "x-opt-partition-key";
const KAFKA_KEY: &str = "x-opt-kafka-key";

pub(super) fn partition_key(event: &Event) -> Option<&str> {
    event
        .system_properties
        .iter()
        .find_map(|entry| match entry {
            (name, Value::Text(key)) if name == PARTITION_KEY => Some(&**key),
            _ => None,
        })
}

pub(super) fn message(event: &Event) -> AmqpMessage {
    let mut message = AmqpMessage::default();
    if let Some(body) = &event.body {
        message.body = AmqpMessageBody::Binary(vec![body.to_vec()]);
    }
    let mut properties = AmqpMessageProperties::default();
    for (name, value) in &event.system_properties {
        // The other annotations of that prefix are the hub's to set.
        let is_senders =
            !name.starts_with("x-opt-") || [PARTITION_KEY, KAFKA_KEY].contains(&&**name);
        if !set_property(&mut properties, name, value) && is_senders {
            message.add_message_annotation(AmqpSymbol(name.to_string()), annotation(value));
        }
    }
    message.properties = Some(properties);
    for (name, value) in &event.properties {
        let all = message
            .application_properties
            .get_or_insert_with(AmqpApplicationProperties::new);
        all.insert(name.to_string(), simple(value));
    }
    message
}

/// Whether the name and type are those of one of AMQP's own properties.
fn set_property(properties: &mut AmqpMessageProperties, name: &str, value: &Value) -> bool {
    let symbol = |text: &String| Some(AmqpSymbol(text.clone()));
    match (name, value.clone()) {
        ("message-id", id) => properties.message_id = message_id(id),
        ("correlation-id", id) => properties.correlation_id = message_id(id),
        ("user-id", Value::Bytes(id)) => properties.user_id = Some(id),
        ("to", Value::Text(text)) => properties.to = Some(text),
        ("subject", Value::Text(text)) => properties.subject = Some(text),
        ("reply-to", Value::Text(text)) => properties.reply_to = Some(text),
        ("content-type", Value::Text(text)) => properties.content_type = symbol(&text),
        ("content-encoding", Value::Text(text)) => properties.content_encoding = symbol(&text),
        ("group-id", Value::Text(text)) => properties.group_id = Some(text),
        ("reply-to-group-id", Value::Text(text)) => properties.reply_to_group_id = Some(text),
        ("group-sequence", Value::Long(number)) => {
            properties.group_sequence = number.try_into().ok();
        }
        ("creation-time", Value::Long(time)) => properties.creation_time = timestamp(time),
        // It has most likely passed.
        ("absolute-expiry-time", Value::Long(_)) => {}
        _ => return false,
    }
    true
}

fn message_id(value: Value) -> Option<AmqpMessageId> {
    match value {
        Value::Text(text) => Some(AmqpMessageId::String(text)),
        Value::Bytes(bytes) => Some(AmqpMessageId::Binary(bytes)),
        Value::Long(number) => number.try_into().ok().map(AmqpMessageId::Ulong),
        Value::Null | Value::Double(_) => None,
    }
}

/// The SDK can't encode a time before 1970.
fn timestamp(milliseconds: i64) -> Option<AmqpTimestamp> {
    let time = UNIX_EPOCH.checked_add(Duration::from_millis(milliseconds.try_into().ok()?))?;
    Some(AmqpTimestamp(Some(time)))
}

fn simple(value: &Value) -> AmqpSimpleValue {
    match value.clone() {
        Value::Null => AmqpSimpleValue::Null,
        Value::Long(number) => AmqpSimpleValue::Long(number),
        Value::Double(number) => AmqpSimpleValue::Double(number),
        Value::Text(text) => AmqpSimpleValue::String(text),
        Value::Bytes(bytes) => AmqpSimpleValue::Binary(bytes),
    }
}

fn annotation(value: &Value) -> AmqpValue {
    match value.clone() {
        Value::Null => AmqpValue::Null,
        Value::Long(number) => AmqpValue::Long(number),
        Value::Double(number) => AmqpValue::Double(number),
        Value::Text(text) => AmqpValue::String(text),
        Value::Bytes(bytes) => AmqpValue::Binary(bytes),
    }
}
