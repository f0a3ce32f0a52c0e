//! A partition's checkpoint. Users store these, so every later release must read this format.

use bytes::Bytes;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::outbox::Outbox;
use super::position::Position;
use crate::archive::{Encoding, EventRange, Loss, NameFormat};
use crate::capture::window::{Trigger, Window};
use crate::fault::{Fault, Reason};

const VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Checkpoint {
    version: u64,
    /// Counts the writes, so that a renewal changes the content too.
    pub revision: u64,
    /// Absent once released.
    pub owner: Option<Owner>,
    pub hub_created_time: Timestamp,
    pub position: Position,
    pub pending: Option<Intent>,
    pub losses: Vec<Loss>,
    #[serde(default, skip_serializing_if = "Outbox::is_empty")]
    pub outbox: Outbox,
    /// Every one that files may have been named by, oldest first, so that readers find them all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub name_formats: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Owner {
    /// For people: the pod's name.
    pub name: String,
    /// Random for each claim.
    pub claim: String,
}

/// A file that may or may not have been committed. Whoever owns the partition must settle it first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Intent {
    /// Random, and repeated in the blob's metadata: it tells our blob from any other of that name.
    #[serde(rename = "intent")]
    pub id: String,
    pub name: String,
    pub encoding: Encoding,
    pub window: Window,
    pub trigger: Trigger,
    /// Absent for an empty file.
    pub events: Option<EventRange>,
    /// The position once the file is committed.
    pub next: Position,
    /// Gaps that were met after the file's first event.
    pub losses: Vec<Loss>,
}

impl Checkpoint {
    pub fn new(hub_created_time: Timestamp, position: Position) -> Self {
        Self {
            version: VERSION,
            revision: 0,
            owner: None,
            hub_created_time,
            position,
            pending: None,
            losses: Vec::new(),
            outbox: Outbox::default(),
            name_formats: Vec::new(),
        }
    }

    pub fn remember(&mut self, names: &NameFormat) {
        if !self.name_formats.iter().any(|it| it == names.text()) {
            self.name_formats.push(names.text().into());
        }
    }

    pub fn encode(&self) -> Bytes {
        serde_json::to_vec(self)
            .expect("a checkpoint has no map, so it always serialises")
            .into()
    }

    pub fn decode(content: &[u8], partition: &str) -> Result<Self, Fault> {
        #[derive(Deserialize)]
        struct Header {
            version: std::num::NonZeroU64,
        }
        let damaged = |error: serde_json::Error| {
            damaged_checkpoint(partition, &format!("can't be read ({error})"))
        };
        let Header { version } = serde_json::from_slice(content).map_err(damaged)?;
        if version.get() > VERSION {
            let message = format!(
                "partition {partition}'s checkpoint has format version {version}, and this release reads up to \
                 {VERSION}. Upgrade eventhub-capture to the newer release that wrote it"
            );
            return Err(Fault::new(Reason::CheckpointTooNew, message));
        }
        serde_json::from_slice(content).map_err(damaged)
    }
}

pub(crate) fn damaged_checkpoint(partition: &str, how: &str) -> Fault {
    let message = format!(
        "partition {partition}'s checkpoint {how}. Restore {partition}.json in the checkpoint container, or suspend \
         capture, delete that blob if it is there, and resume with spec.start.from: Archive"
    );
    Fault::new(Reason::CheckpointDamaged, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Never edit this: it stands for what users have stored.
    const VERSION_1: &str = r#"{
        "version": 1, "revision": 9, "owner": {"name": "pod", "claim": "c1"},
        "hubCreatedTime": "2026-01-01T00:00:00.123Z",
        "position": {"nextSequence": 5, "offset": "400", "notBefore": null, "nameTime": "2026-01-02T00:00:00Z",
            "newestTime": "2026-01-02T00:04:00.5Z", "closedTime": "2026-01-02T00:05:00Z", "inGap": false},
        "pending": {"intent": "i1", "name": "a.avro", "encoding": "AvroDeflate", "trigger": "Size",
            "window": {"start": "2026-01-02T00:05:00Z", "end": "2026-01-02T00:10:00Z"},
            "events": {"firstSequence": 5, "lastSequence": 7, "count": 3,
                "firstTime": "2026-01-02T00:05:01Z", "lastTime": "2026-01-02T00:06:00Z"},
            "next": {"nextSequence": 8, "offset": "700", "notBefore": null, "nameTime": "2026-01-02T00:05:00Z",
                "newestTime": "2026-01-02T00:06:00Z", "closedTime": "2026-01-02T00:05:00Z", "inGap": false},
            "losses": []},
        "losses": [{"firstSequence": 0, "lastSequence": 1, "cause": "Expired",
            "detectedTime": "2026-01-02T00:00:00Z", "hubCreatedTime": "2026-01-01T00:00:00.123Z"}],
        "outbox": {"older": {"name": "0.outbox/p1", "count": 16},
            "notices": [{"id": "i0", "name": "b.avro", "bytes": 508, "events": null, "time": "2026-01-02T00:05:02Z"}]}
    }"#;

    #[test]
    fn version_1_is_read_whole() {
        let checkpoint = Checkpoint::decode(VERSION_1.as_bytes(), "0").unwrap();
        let json = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).unwrap();
        assert_eq!(json(&checkpoint.encode()), json(VERSION_1.as_bytes()));
    }

    #[test]
    fn what_cannot_be_read_is_damaged_or_too_new() {
        let reason = |content: &str| {
            Checkpoint::decode(content.as_bytes(), "0")
                .unwrap_err()
                .reason
        };
        let no_sequence = VERSION_1.replace(r#""nextSequence": 5,"#, "");
        for content in [
            "",
            "{}",
            "null",
            r#"{"version":1}"#,
            r#"{"version":0}"#,
            &VERSION_1[..200],
            &no_sequence,
        ] {
            assert_eq!(reason(content), Reason::CheckpointDamaged, "{content}");
        }
        assert_eq!(
            reason(r#"{"version":2,"position":"anything"}"#),
            Reason::CheckpointTooNew
        );
    }
}
