//! A Delta table as `tests/python/read_table.py` reads it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::container::Container;
use super::process::Process;
use super::python;

/// Where a table is, as the Python scripts take it.
#[derive(Clone)]
pub struct TablePlace(Vec<String>);

impl TablePlace {
    pub fn folder(path: &Path) -> Self {
        Self(vec!["--path".into(), path.to_str().unwrap().into()])
    }

    pub fn in_container(container: &Container, path: &str) -> Self {
        let storage = container.connection_string();
        let args = ["--path", path, "--container", &storage, &container.name];
        Self(args.map(String::from).into())
    }

    /// Starts one of the scripts on it.
    pub fn spawn(&self, script: &str, args: &[&str]) -> Process {
        let own = self.0.iter().map(String::as_str);
        python::spawn(script, &Vec::from_iter(own.chain(args.iter().copied())))
    }

    /// With delta-rs. The table must exist.
    #[track_caller]
    pub fn read(&self) -> Table {
        Table::printed_by(&mut self.spawn("read_table.py", &[]))
    }

    /// As `read`, once a replay of the log has found it sound and given the same rows.
    #[track_caller]
    pub fn audit(&self) -> Table {
        let mut replay = self.spawn("replay_table.py", &[]);
        let table = self.read();
        let replayed = Table::printed_by(&mut replay);
        assert!(table == replayed, "delta-rs and the replay disagree");
        table
    }

    /// Has delta-rs take the steps, which `rival_table.py` lists.
    #[track_caller]
    pub fn rival(&self, steps: &[&str]) {
        self.spawn("rival_table.py", steps).succeeds();
    }
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Table {
    pub version: u64,
    /// Each one's name and Delta type.
    pub columns: Vec<(String, String)>,
    /// The live data files.
    pub files: Vec<String>,
    /// Objects without their nulls, by hub, partition, enqueued time, sequence number and record.
    /// Bytes are in base64, and timestamps like `2026-01-02T03:00:00.000000Z`.
    pub rows: Vec<Value>,
}

impl Table {
    #[track_caller]
    pub fn printed_by(reader: &mut Process) -> Self {
        serde_json::from_str(&reader.succeeds().stdout()).unwrap()
    }

    /// The first and last of each unbroken run of sequence numbers, under `HUB/PARTITION`.
    /// A gap or a repeat begins a new run. Only an event's first record counts.
    pub fn runs(&self) -> BTreeMap<String, Vec<(i64, i64)>> {
        let mut partitions = BTreeMap::<_, Vec<(i64, i64)>>::new();
        for row in self.rows.iter().filter(|row| row["eh_record"] == 0) {
            let [hub, id] = ["eh_hub", "eh_partition"].map(|name| row[name].as_str().unwrap());
            let runs = partitions.entry(format!("{hub}/{id}")).or_default();
            let sequence = row["eh_sequence"].as_i64().unwrap();
            match runs.last_mut() {
                Some((_, last)) if *last + 1 == sequence => *last = sequence,
                _ => runs.push((sequence, sequence)),
            }
        }
        partitions
    }
}
