//! The hub of `tests/node/hub`, a container, and a manifest that joins them.

use std::ops::Range;

use reqwest::Method;
use serde_json::{Value, json};

use super::journal::Journal;
use crate::support::archive::Archive;
use crate::support::azurite::Azurite;
use crate::support::container::Container;
use crate::support::manifest::Manifest;
use crate::support::process::Process;
use crate::support::sandbox::{HUB, announced};
use crate::support::wait::wait_for;
use crate::support::worker::{self, Worker};
use crate::support::{http, node};

const BODY_PERIOD: usize = 251;
/// Short enough to wait out, and long enough that a busy machine holds no worker up for so long.
pub const IDLE_TIME_OUT_MS: u32 = 6000;

pub struct Rhea {
    pub container: Container,
    pub manifest: Manifest,
    /// Of each event of each partition.
    body_sizes: Vec<Vec<usize>>,
    control: String,
    _process: Process,
}

pub fn events(count: usize, body_bytes: usize) -> Vec<Value> {
    vec![json!({"bodyBytes": body_bytes}); count]
}

impl Rhea {
    /// Windows last an hour, so that the worker has little to ask the hub or storage.
    pub fn start(settings: Value) -> Self {
        let mut process = node::spawn("hub/main.js", &[&settings.to_string()]);
        let container = Container::create(Azurite::shared());
        let control = wait_for("the hub to listen", || {
            process.assert_running();
            announced(&process, "control")
        });
        let hub = format!(
            "Endpoint=sb://{};SharedAccessKeyName=listen;SharedAccessKey=any;\
             UseDevelopmentEmulator=true;EntityPath={HUB}",
            announced(&process, "amqp").unwrap()
        );
        let manifest = Manifest::new(&hub, &container.connection_string(), &container.name)
            .with("intervalInSeconds", 3600)
            .with("skipEmptyArchives", true);
        Self {
            container,
            manifest,
            body_sizes: vec![Vec::new(); settings["partitions"].as_u64().unwrap() as usize],
            control,
            _process: process,
        }
    }

    pub fn partitions(&self) -> Range<usize> {
        0..self.body_sizes.len()
    }

    pub fn append(&mut self, partition: usize, events: &[Value]) {
        let size = |event: &Value| event["bodyBytes"].as_u64().unwrap() as usize;
        self.body_sizes[partition].extend(events.iter().map(size));
        self.post("/events", json!({"partition": partition, "events": events}));
    }

    pub fn append_to_all(&mut self, events: &[Value]) {
        for partition in self.partitions() {
            self.append(partition, events);
        }
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) {
        let request = http::request(Method::POST, &format!("{}{path}", self.control));
        http::send(request.json(&body)).ok();
    }

    /// Fails if a client has broken the protocol.
    #[track_caller]
    pub fn journal(&self) -> Journal {
        let reply = http::get(&self.control).ok();
        let journal: Journal = serde_json::from_slice(&reply.body).unwrap();
        assert!(journal.breaches.is_empty(), "{:#?}", journal.breaches);
        journal.without_checks()
    }

    /// Gives the first journal that meets the condition.
    #[track_caller]
    pub fn wait_journal(&self, what: &str, condition: impl Fn(&Journal) -> bool) -> Journal {
        wait_for(what, || Some(self.journal()).filter(&condition))
    }

    /// Waits for that many more on the connection of the only link.
    #[track_caller]
    pub fn wait_heartbeats(&self, count: u32) -> Journal {
        let wanted = self.journal().heartbeats() + count;
        self.wait_journal("heartbeats", |journal| journal.heartbeats() >= wanted)
    }

    pub fn start_worker(&self) -> Worker {
        Worker::run(self.manifest.yaml(), &[], &[])
    }

    /// Waits until what those partitions hold is archived or in an open file.
    #[track_caller]
    pub fn wait_read(&self, worker: &mut Worker, partitions: Range<usize>) {
        worker.wait_status("the hub's events to be read", |status| {
            self.journal();
            let is_read = |id| events_taken(status, id) >= self.body_sizes[id].len();
            partitions.clone().all(is_read)
        });
    }

    /// Lets the worker read everything, stops it, and checks the archive.
    #[track_caller]
    pub fn finish(&self, mut worker: Worker) -> Journal {
        self.wait_read(&mut worker, self.partitions());
        worker.stop();
        let archive = self.container.audit();
        for partition in self.partitions() {
            self.assert_holds(&archive, partition, self.body_sizes[partition].len());
        }
        self.wait_journal("the worker's sockets to close", |journal| {
            journal.connections.iter().all(|entry| !entry.is_open)
        })
    }

    /// The archive has the partition's first `count` events, once each and unchanged, and no more.
    #[track_caller]
    pub fn assert_holds(&self, archive: &Archive, partition: usize, count: usize) {
        let runs = archive.runs(partition as u32);
        assert_eq!(runs, [(0, count as i64 - 1)], "in partition {partition}");
        let records = archive.records(partition as u32);
        for (record, &size) in records.zip(&self.body_sizes[partition]) {
            let label = format!("{partition}:{}:", record.sequence);
            let body = format!("{label:.<BODY_PERIOD$}").repeat(size.div_ceil(BODY_PERIOD));
            let is_unchanged = record.body.as_deref() == Some(&body.as_bytes()[..size]);
            assert!(is_unchanged, "the body of {label}");
        }
    }
}

/// Archived, or in the open file.
pub fn events_taken(status: &Value, id: usize) -> usize {
    let partition = worker::partition(status, id);
    let archived = partition["archivedSequence"].as_u64();
    let open = partition["window"]["events"].as_u64().unwrap_or(0);
    (archived.map_or(0, |last| last + 1) + open) as usize
}
