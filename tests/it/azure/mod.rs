//! Identities, TLS and Resource Manager, through `run`. Every endpoint is a server of the test's own.

mod check;
mod event_grid;
mod identity;
pub mod mock;
mod namespace;
mod table;
mod transport;

use std::path::Path;

use serde_json::{Value, json};

use crate::support::archive::Archive;
use crate::support::manifest::Manifest;
use crate::support::sandbox::{HUB, Sandbox};

const EVENTS: i64 = 20;

/// Two partitions with [`EVENTS`] each.
fn filled_sandbox(flags: &[&str]) -> Sandbox {
    let sandbox = Sandbox::start(&[&["--partitions", "2"], flags].concat());
    sandbox.post(&format!("/hubs/{HUB}/backlog"), json!({"count": EVENTS}));
    sandbox
}

/// For `--directory`.
fn manifest(hub: &str) -> Manifest {
    Manifest::new(hub, "unused", "archive")
}

fn without_secret(mut manifest: Manifest, side: &str) -> Manifest {
    let side = manifest.resource["spec"][side].as_object_mut().unwrap();
    side.remove("connectionStringSecretRef");
    manifest
}

#[track_caller]
fn assert_holds_all(folder: &Path, sandbox: &Sandbox) {
    let archive = Archive::at(&folder.join("archive"));
    let stats = sandbox.stats();
    let partitions: &Vec<Value> = stats["hubs"][HUB]["partitions"].as_array().unwrap();
    for (id, partition) in (0..).zip(partitions) {
        let sequences = Vec::from_iter(archive.records(id).map(|record| record.sequence));
        assert_eq!(
            sequences,
            Vec::from_iter(0..partition["events"].as_i64().unwrap())
        );
    }
}
