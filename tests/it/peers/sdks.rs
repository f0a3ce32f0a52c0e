//! Every kind of body, key and property that Microsoft's SDKs can send, from them to fastavro.
//!
//! Each script lists its events beside the records that `docs/files.md` promises for them.

use serde::Deserialize;

use crate::support::process::Process;
use crate::support::rig::Rig;
use crate::support::{node, python};

/// One line of a script's output. Values are written as in [`crate::support::archive::Record`].
#[derive(Deserialize)]
struct Promise {
    name: String,
    /// In hexadecimal.
    body: Option<String>,
    properties: Vec<(String, String)>,
    /// Apart from the enqueued time.
    system: Vec<(String, String)>,
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn assert_archived_as_promised(send: impl FnOnce(&str) -> Process) {
    let rig = Rig::new(1);
    let output = send(&rig.hub.connection_string).succeeds().stdout();
    let parse = |line| serde_json::from_str::<Promise>(line).unwrap();
    let promises: Vec<_> = output.lines().map(parse).collect();

    rig.catch_up();

    let archive = rig.container.audit();
    assert_eq!(archive.runs(0), [(0, promises.len() as i64 - 1)]);
    for (record, promise) in archive.records(0).zip(promises) {
        let name = promise.name;
        let mut system = record.system.clone();
        system.retain(|(key, _)| key != "x-opt-enqueued-time");
        assert_eq!(system, promise.system, "{name}");
        assert_eq!(record.properties, promise.properties, "{name}");
        assert_eq!(record.body.as_deref().map(hex), promise.body, "{name}");
    }
}

#[test]
fn all_that_the_python_sdk_sends_is_archived() {
    assert_archived_as_promised(|hub| python::spawn("send_every_kind.py", &[hub]));
}

#[test]
fn all_that_the_javascript_sdk_sends_is_archived() {
    assert_archived_as_promised(|hub| node::spawn("send-every-kind.js", &[hub]));
}
