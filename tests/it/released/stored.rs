//! Puts what the release stored back in storage, beside a hub that has the same events.

use std::path::Path;
use std::process::Command;

use jiff::Timestamp;
use serde_json::Value;
use tempfile::NamedTempFile;

use super::fixtures;
use crate::support::BINARY;
use crate::support::container::Container;
use crate::support::process::Process;
use crate::support::rig::Rig;
use crate::support::sandbox::HUB;

const CHECKPOINT: &str = "eventhub-capture-state/default/archive/sandbox/telemetry/0.json";
pub const LAST_SEQUENCE: i64 = 39;

pub struct Stored {
    pub rig: Rig,
    /// As the release wrote it.
    pub checkpoint: Value,
    folder: String,
}

/// With the spec that the release ran, and storage that is still empty.
pub fn rig_with_the_same_hub() -> Rig {
    let mut rig = Rig::new(1);
    rig.set("intervalInSeconds", 60);
    rig.hub.append(0, fixtures::json("stored/hub.json"));
    rig
}

impl Stored {
    fn open(name: &str) -> Self {
        let folder = format!("stored/{name}");
        Self {
            rig: rig_with_the_same_hub(),
            checkpoint: fixtures::json(format!("{folder}/{CHECKPOINT}")),
            folder,
        }
    }

    pub fn in_azurite(name: &str) -> Self {
        let mut it = Self::open(name);
        let state = Container::create(it.rig.container.azurite.clone());
        it.rig.set("checkpoint.container", &*state.name);
        for (path, properties) in it.blobs() {
            let content = it.content(&fixtures::path(&it.folder).join(&path));
            match path.split_once('/').unwrap() {
                ("archive", name) => it.put_file(name, &content, &properties),
                (_, name) => {
                    let own = format!("/{}/", it.rig.container.name);
                    state.put(&name.replacen("/archive/", &own, 1), &content);
                }
            }
        }
        it
    }

    /// As `run --directory` left it.
    pub fn in_folder(name: &str, root: &Path) -> Self {
        let mut it = Self::open(name);
        it.rig.set("destination.blobContainer", "archive");
        for file in fixtures::files_in(&it.folder) {
            let copy = root.join(file.strip_prefix(fixtures::path(&it.folder)).unwrap());
            std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
            std::fs::write(copy, it.content(&file)).unwrap();
        }
        it
    }

    /// The content type and metadata of each `container/name`.
    pub fn blobs(&self) -> serde_json::Map<String, Value> {
        let text = fixtures::text(format!("{}/blobs.json", self.folder));
        serde_json::from_str(&self.for_todays_hub(&text)).unwrap()
    }

    pub fn put_file(&self, name: &str, content: &[u8], properties: &Value) {
        let metadata = properties["metadata"].as_object().unwrap().iter();
        let headers = metadata
            .map(|(key, value)| (format!("x-ms-meta-{key}"), value))
            .chain([("content-type".into(), &properties["contentType"])])
            .map(|(name, value)| (name, value.as_str().unwrap()));
        self.rig.container.put_with(name, content, headers);
    }

    /// `cat` or `verify`, on the container.
    pub fn read_with(&self, verb: &str, flags: &[&str]) -> Process {
        let manifest = NamedTempFile::new().unwrap();
        std::fs::write(&manifest, self.rig.manifest.yaml()).unwrap();
        let mut command = Command::new(BINARY);
        command.args([verb, "-f"]).arg(manifest.path());
        let mut process = Process::spawn(verb, command.args(flags).env_clear());
        process.wait();
        process
    }

    fn content(&self, file: &Path) -> Vec<u8> {
        match String::from_utf8(std::fs::read(file).unwrap()) {
            Ok(text) => self.for_todays_hub(&text).into_bytes(),
            Err(binary) => binary.into_bytes(),
        }
    }

    /// The one edit: a sandbox is created as it starts, and would count as a recreated hub.
    fn for_todays_hub(&self, text: &str) -> String {
        let created = self.rig.hub.stats()["hubs"][HUB]["createdTimeMs"].as_i64();
        let created = Timestamp::from_millisecond(created.unwrap()).unwrap();
        let released = self.checkpoint["hubCreatedTime"].as_str().unwrap();
        text.replace(released, &created.to_string())
    }
}
