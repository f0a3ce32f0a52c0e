//! Which hub to reach, and how.

use crate::azure::Access;
use std::time::Duration;

pub(crate) struct HubSettings {
    pub event_hub: String,
    pub consumer_group: String,
    pub access: Access,
    /// AMQP inside a WebSocket, on the port of HTTPS.
    pub web_sockets: bool,
    /// Of the tokens that we sign with a key.
    pub token_lifetime: Duration,
    /// How many workers share the hub's allowance of management calls.
    pub shards: u32,
    pub memory_limit: u64,
}
