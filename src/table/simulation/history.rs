//! The log as a reader that shares no code with the kernel sees it.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use delta_kernel::arrow::array::{AsArray, RecordBatch};
use jiff::Timestamp;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use serde_json::Value;

use super::world::{TABLE, Write};

pub type Objects = BTreeMap<String, (Bytes, Timestamp)>;

#[derive(Default)]
pub struct History {
    /// By version, trimmed or not.
    commits: Vec<Vec<Value>>,
    /// Of the records that any commit has added.
    pub added: BTreeSet<String>,
    /// Those that landed at a version that was trimmed, where no reader sees them.
    pub unseen_commits: u32,
}

pub fn batches(objects: &Objects, path: &str) -> Option<Vec<RecordBatch>> {
    let (data, _) = objects.get(&format!("{TABLE}/{path}"))?;
    let reader = ParquetRecordBatchReader::try_new(data.clone(), 1024).unwrap();
    Some(reader.map(Result::unwrap).collect())
}

/// Every record has a field `id` of its own.
pub fn ids(objects: &Objects, path: &str) -> Option<Vec<String>> {
    let of_batch = |batch: RecordBatch| {
        let ids = batch.column_by_name("id").unwrap().as_string::<i32>();
        Vec::from_iter(ids.iter().map(|it| it.unwrap().to_owned()))
    };
    Some(
        batches(objects, path)?
            .into_iter()
            .flat_map(of_batch)
            .collect(),
    )
}

impl History {
    pub fn next_version(&self) -> usize {
        self.commits.len()
    }

    /// Returns what is wrong with a commit.
    pub fn note(&mut self, write: &Write, is_new: bool, objects: &Objects) -> Vec<String> {
        let digits = write
            .name
            .strip_suffix(".json")
            .and_then(|it| it.rsplit('/').next());
        let Some(version) = digits.map(|it| it.parse::<usize>().unwrap()) else {
            return Vec::new();
        };
        let lines = str::from_utf8(&write.data).unwrap().lines();
        let actions = Vec::from_iter(lines.map(|it| serde_json::from_str::<Value>(it).unwrap()));
        if version < self.commits.len() {
            if is_new {
                self.unseen_commits += 1;
            } else {
                self.commits[version] = actions;
            }
            return Vec::new();
        }
        assert_eq!(version, self.commits.len());
        let mut violations = Vec::new();
        for add in actions
            .iter()
            .map(|it| &it["add"])
            .filter(|it| it["dataChange"] == true)
        {
            let ids = ids(objects, add["path"].as_str().unwrap());
            violations.extend(
                ids.is_none()
                    .then(|| format!("version {version} of the table adds a file that is gone")),
            );
            let repeated = ids
                .into_iter()
                .flatten()
                .filter(|id| !self.added.insert(id.clone()));
            violations.extend(
                repeated
                    .map(|id| format!("version {version} adds {id}, which is then there twice")),
            );
        }
        self.commits.push(actions);
        violations
    }

    fn actions(&self, kind: &'static str) -> impl Iterator<Item = &Value> {
        self.commits
            .iter()
            .flatten()
            .filter_map(move |it| it.get(kind))
    }

    /// Their `add` actions, oldest first.
    pub fn live(&self) -> Vec<Value> {
        let removed = self.removed();
        let is_live = |add: &&Value| !removed.contains(add["path"].as_str().unwrap());
        self.actions("add").filter(is_live).cloned().collect()
    }

    pub fn removed(&self) -> BTreeSet<&str> {
        self.actions("remove")
            .map(|it| it["path"].as_str().unwrap())
            .collect()
    }

    pub fn metadata(&self) -> Option<Value> {
        self.actions("metaData").last().cloned()
    }
}
