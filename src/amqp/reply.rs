//! A node's answer to a request, in the form that management and token nodes share.

use super::ending::{Refusal, TRACKING_ID};
use super::performative::words;
use super::{Cursor, Extent, Section};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Reply {
    /// As in HTTP. 0 if it has none.
    pub status: u16,
    pub error: Refusal,
    /// Its value, still encoded.
    pub body: Vec<u8>,
}

impl Reply {
    /// With the number of the request that it answers.
    pub(super) fn read(message: &[u8]) -> Option<(u64, Self)> {
        let (mut cursor, mut reply, mut request) = (Cursor(message), Self::default(), None);
        while !cursor.0.is_empty() {
            match cursor.section()? {
                Section::Properties => {
                    let [.., correlation] = cursor.fields::<6>(Extent::Declared)?;
                    request = correlation.token.number();
                }
                Section::ApplicationProperties => {
                    cursor.entries(Extent::Declared, |key, value| match key.token.text() {
                        Some("status-code" | "statusCode") => {
                            reply.status = value.token.number().unwrap_or(0);
                        }
                        Some("status-description" | "statusDescription") => {
                            reply.error.description = words(value.token);
                        }
                        Some("error-condition" | "errorCondition") => {
                            reply.error.condition = words(value.token);
                        }
                        Some(TRACKING_ID) => reply.error.tracking_id = words(value.token),
                        _ => {}
                    })?;
                }
                Section::Value => reply.body = cursor.item(Extent::Declared)?.encoded.to_vec(),
                _ => drop(cursor.item(Extent::Declared)?),
            }
        }
        Some((request?, reply))
    }
}
