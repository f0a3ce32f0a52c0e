//! An archive, a place for its table, and the manifest that joins them.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::files::{File, present_minute};
use super::rows::assert_readings;
use crate::support::azurite::{self, Azurite};
use crate::support::container::Container;
use crate::support::manifest::{Manifest, NAMESPACE};
use crate::support::sandbox::HUB;
use crate::support::storage_proxy::StorageProxy;
use crate::support::table::{Table, TablePlace};
use crate::support::wait::wait_for;
use crate::support::worker::Worker;

pub const TABLE_PATH: &str = "lake/readings";
pub const EACH_FILE_A_COMMIT: [&str; 3] = ["--until-caught-up", "--events-per-commit", "1"];
const EVENTS_PER_FILE: i64 = 5;

pub struct Site {
    pub manifest: Manifest,
    /// Holds the archive and the table unless containers do, and the pods' Secrets.
    folder: TempDir,
    containers: Option<[Container; 2]>,
    /// How often it has grown.
    rounds: i64,
    next_minute: i64,
}

impl Site {
    /// For `--directory`, where storage is not the point.
    pub fn in_folder() -> Self {
        let site = Self::new("", ["archive", "tables"], None);
        for container in ["archive", "tables"] {
            std::fs::create_dir(site.path(container)).unwrap();
        }
        site
    }

    /// Workers reach it through the proxy, and Python directly.
    pub fn in_azurite() -> (Self, StorageProxy) {
        let containers = [(); 2].map(|()| Container::create(Azurite::shared()));
        let proxy = StorageProxy::start(containers[0].azurite.address);
        let [archive, tables] = containers.each_ref().map(|it| it.name.clone());
        let storage = azurite::connection_string(proxy.address);
        let site = Self::new(&storage, [&archive, &tables], Some(containers));
        (site, proxy)
    }

    fn new(
        storage: &str,
        [archive, tables]: [&str; 2],
        containers: Option<[Container; 2]>,
    ) -> Self {
        let resource = json!({
            "apiVersion": "eventhubcapture.dev/v1alpha1",
            "kind": "EventHubTable",
            "metadata": {"name": "readings"},
            "spec": {
                "archive": {
                    "namespace": NAMESPACE,
                    "eventHubs": [HUB],
                    "blobContainer": archive,
                    "connectionStringSecretRef": {"name": "storage", "key": "connectionString"},
                },
                "table": {"blobContainer": tables, "path": TABLE_PATH},
                "commitIntervalInSeconds": 1,
            },
        });
        let manifest = Manifest {
            resource,
            hub: None,
            storage: Some(storage.into()),
            checkpoints: None,
        };
        Self {
            manifest,
            folder: TempDir::new().unwrap(),
            containers,
            rounds: 0,
            next_minute: 0,
        }
    }

    /// Sets a field of the spec, for workers started from now on.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) {
        self.manifest = self.manifest.clone().with(path, value);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn table_folder(&self) -> PathBuf {
        self.path("tables").join(TABLE_PATH)
    }

    pub fn archive(&self) -> &Container {
        &self.containers.as_ref().unwrap()[0]
    }

    pub fn tables(&self) -> &Container {
        &self.containers.as_ref().unwrap()[1]
    }

    pub fn add(&self, file: &File) {
        self.put(&file.name(), &file.content());
    }

    /// Into the archive, where it appears whole.
    pub fn put(&self, name: &str, content: &[u8]) {
        if self.containers.is_some() {
            return self.archive().put(name, content);
        }
        let (draft, path) = (self.path("draft"), self.path("archive").join(name));
        std::fs::write(&draft, content).unwrap();
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::rename(draft, path).unwrap();
    }

    /// Gives partitions 0 and 1 their next file of readings.
    pub fn grow(&mut self) {
        let first = self.rounds * EVENTS_PER_FILE;
        for partition in 0..2 {
            let sequences = first..first + EVENTS_PER_FILE;
            self.add(&File::readings(partition, self.next_minute, sequences));
        }
        self.rounds += 1;
        self.next_minute += 1;
    }

    /// Between its hourly searches, a standing worker looks only for files with recent names.
    pub fn skip_to_the_present(&mut self) {
        self.next_minute = present_minute() - 10;
    }

    /// Of each partition that has grown.
    pub fn last_sequence(&self) -> i64 {
        self.rounds * EVENTS_PER_FILE - 1
    }

    /// How many events it has grown by.
    pub fn events(&self) -> i64 {
        2 * self.rounds * EVENTS_PER_FILE
    }

    /// What `run` and `check` need to find it.
    pub fn flags(&self) -> Vec<&str> {
        match self.containers {
            Some(_) => Vec::new(),
            None => vec!["--directory", self.folder.path().to_str().unwrap()],
        }
    }

    pub fn run(&self, flags: &[&str]) -> Worker {
        Worker::run(self.manifest.yaml(), &[flags, &self.flags()].concat(), &[])
    }

    pub fn start_catching_up(&self) -> Worker {
        self.run(&["--until-caught-up"])
    }

    /// Expects success, and gives stderr.
    #[track_caller]
    pub fn catch_up(&self) -> String {
        self.start_catching_up().succeeds().stderr()
    }

    /// Expects catching up to fail for that reason, and gives the error.
    #[track_caller]
    pub fn fails_with(&self, reason: &str) -> String {
        let error = self.start_catching_up().fails();
        assert!(error.starts_with(&format!("error: {reason}: ")), "{error}");
        error
    }

    /// One of two shards, as a pod runs it.
    pub fn start_shard(&self, shard: u32) -> Worker {
        let secrets = self.path(&format!("secrets-{shard}"));
        std::fs::create_dir_all(secrets.join("archive")).unwrap();
        let storage = self.manifest.storage.as_ref().unwrap();
        std::fs::write(secrets.join("archive/connectionString"), storage).unwrap();
        let config = json!({"name": "readings", "spec": self.manifest.resource["spec"]});
        let (secrets, shard) = (secrets.to_str().unwrap(), shard.to_string());
        let flags = ["--secrets", secrets, "--shard", &shard, "--shards", "2"];
        Worker::table_pod(&config.to_string(), &flags)
    }

    pub fn table(&self) -> TablePlace {
        match self.containers {
            Some(_) => TablePlace::in_container(self.tables(), TABLE_PATH),
            None => TablePlace::folder(&self.table_folder()),
        }
    }

    /// Catches up, and gives the table.
    #[track_caller]
    pub fn load(&self) -> Table {
        self.catch_up();
        self.table().audit()
    }

    /// The table has once each event that the archive has grown by.
    #[track_caller]
    pub fn assert_complete(&self) -> Table {
        let (table, all) = (self.table().audit(), [(0, self.last_sequence())]);
        assert_readings(&table, &[("telemetry/0", &all), ("telemetry/1", &all)]);
        table
    }

    /// Python gets each record of the folder's archive back from its row.
    #[track_caller]
    pub fn assert_gives_back_records(&self) {
        let archive = self.path("archive");
        let mut args = vec![archive.to_str().unwrap()];
        let field = self.manifest.resource["spec"]["body"]["recordsField"].as_str();
        args.extend(field.iter().flat_map(|field| ["--records-field", field]));
        self.table().spawn("restore_records.py", &args).succeeds();
    }
}

/// Gives the first status that counts at least that many rows.
#[track_caller]
pub fn wait_rows(worker: &mut Worker, rows: i64) -> Value {
    worker.wait_status(&format!("{rows} rows"), |status| {
        status["table"]["rows"].as_i64() >= Some(rows)
    })
}

#[track_caller]
pub fn wait_problem(worker: &mut Worker, reason: &str) -> Value {
    wait_for(reason, || {
        let status = worker.status();
        let mut problems = status["problems"].as_array()?.iter();
        problems.find(|it| it["reason"] == reason).cloned()
    })
}

/// Every file under the folder, with its content.
pub fn snapshot(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name();
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: PathBuf| (path.clone(), std::fs::read(path).unwrap());
    paths.filter(|path| path.is_file()).map(read).collect()
}
