//! What the hub's token and management nodes are asked, and what their answers mean.

use fe2o3_amqp_types::messaging::ApplicationProperties;
use fe2o3_amqp_types::primitives::{SimpleValue, Value};
use jiff::Timestamp;

use super::login;
use crate::amqp::{Cursor, Ending, Extent, Purpose, Refusal, Reply, Token};
use crate::archive::PartitionState;
use crate::capture::HubState;

// The addresses for replies are those of Microsoft's Rust client.
pub(super) const AUTHORITY: Purpose = Purpose::Ask {
    node: "$cbs",
    reply_to: "rust_amqp_cbs",
};
pub(super) const MANAGEMENT: Purpose = Purpose::Ask {
    node: "$management",
    reply_to: "eventhubs_management",
};

/// Azure allows a hub 2,000 partitions.
const MOST_PARTITIONS: usize = 1 << 16;

type Request = (ApplicationProperties, Value);

pub(super) fn put_token(node: &str, token: &login::Token) -> Request {
    let expiration = token.expires.map_or(SimpleValue::Null, |time| {
        SimpleValue::Timestamp((time.as_second() * 1000).into())
    });
    let properties = ApplicationProperties::builder()
        .insert("name", node)
        .insert("expiration", expiration)
        .insert("operation", "put-token")
        .insert("type", token.kind.name());
    (properties.build(), Value::from(token.secret.as_str()))
}

/// Without a `partition`, the question is about the hub.
pub(super) fn describe(hub: &str, partition: Option<&str>, token: &login::Token) -> Request {
    let named = ApplicationProperties::builder().insert("name", hub);
    let (named, kind) = match partition {
        Some(id) => (named.insert("partition", id), "com.microsoft:partition"),
        None => (named, "com.microsoft:eventhub"),
    };
    let properties = named
        .insert("security_token", token.secret.as_str())
        .insert("operation", "READ")
        .insert("type", kind);
    (properties.build(), Value::Null)
}

/// A reply's body, or the refusal that its status stands for.
pub(super) fn answer(reply: Reply) -> Result<Vec<u8>, Ending> {
    let condition = reply.error.condition.clone();
    let condition = match reply.status {
        200..300 => return Ok(reply.body),
        _ if !condition.is_empty() => condition,
        401 => "amqp:unauthorized-access".into(),
        403 => "amqp:resource-limit-exceeded".into(),
        404 => "amqp:not-found".into(),
        503 => "com.microsoft:server-busy".into(),
        _ => condition,
    };
    Err(Ending::Refused(Refusal {
        condition,
        status: reply.status,
        ..reply.error
    }))
}

pub(super) fn hub_state(description: &[u8]) -> Option<HubState> {
    let [ids, created] = values(description, ["partition_ids", "created_at"])?;
    let Token::Array {
        count: count @ 1..=MOST_PARTITIONS,
        elements,
    } = ids
    else {
        return None;
    };
    let mut elements = Cursor(elements);
    let code = elements.byte()?;
    // The IDs become parts of paths.
    let is_plain = |id: &&str| !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric());
    let ids = (0..count).map(|_| Some(elements.token_of(code)?.text().filter(is_plain)?.into()));
    let mut partitions: Vec<String> = ids.collect::<Option<_>>()?;
    partitions.sort_by_key(|id| (id.len(), id.clone()));
    Some(HubState {
        created: time(created).unwrap_or(Timestamp::UNIX_EPOCH),
        partitions,
    })
}

pub(super) fn partition_state(description: &[u8]) -> Option<PartitionState> {
    let keys = [
        "begin_sequence_number",
        "last_enqueued_sequence_number",
        "is_partition_empty",
        "last_enqueued_time_utc",
    ];
    let [first, last, Token::Bool(is_empty), last_time] = values(description, keys)? else {
        return None;
    };
    let (first, last): (i64, i64) = (first.number()?, last.number()?);
    let end = last.saturating_add(1).max(0);
    Some(PartitionState {
        first: if is_empty { end } else { first.clamp(0, end) },
        end,
        last_time: time(last_time).filter(|_| end > 0),
    })
}

/// `None` unless the map has all of these keys.
fn values<'a, const N: usize>(map: &'a [u8], keys: [&str; N]) -> Option<[Token<'a>; N]> {
    let mut found = [None; N];
    Cursor(map).entries(Extent::Declared, |key, value| {
        let wanted = keys.iter().position(|name| key.token.text() == Some(name));
        if let Some(index) = wanted {
            found[index] = Some(value.token);
        }
    })?;
    (!found.contains(&None)).then(|| found.map(Option::unwrap_or_default))
}

/// The hub says "unknown" with the year 1 or the epoch.
fn time(value: Token) -> Option<Timestamp> {
    let Token::Timestamp(milliseconds) = value else {
        return None;
    };
    Timestamp::from_millisecond(milliseconds)
        .ok()
        .filter(|time| *time > Timestamp::UNIX_EPOCH)
}
