//! Another engine at work on the table. But for its checkpoints it shares no code with ours.

use std::sync::Arc;

use delta_kernel::arrow::array::{RecordBatch, new_null_array};
use delta_kernel::arrow::datatypes::Schema;
use jiff::SignedDuration;
use parquet::arrow::ArrowWriter;
use rand::RngExt;
use serde_json::{Value, json};

use super::history::{batches, ids};
use super::store::Store;
use super::world::{Shared, TABLE, World, Write};
use crate::table::log::{Log, version_of};

/// It outlasts any commit, since the clock leaps only between rounds.
const RETENTION: SignedDuration = SignedDuration::from_hours(1);

pub fn act(shared: &Shared) {
    let mut world = shared.lock();
    let Some(metadata) = world.history.metadata() else {
        return;
    };
    match world.dice.random_range(0..10) {
        0..3 => world.compact(),
        3..5 => world.vacuum(),
        5 => world.delete_rows(),
        6..8 => world.alter(metadata),
        _ => {
            drop(world);
            trim_log(shared);
        }
    }
}

/// At once, where a real engine would wait a month.
fn trim_log(shared: &Shared) {
    let mut log = Log::new(super::scenario::context(Store::reliable(shared), 0, 1));
    let Ok(version) = log.refresh().map(|it| it.snapshot.version()) else {
        return;
    };
    log.write_checkpoint().unwrap();
    let mut world = shared.lock();
    world.meet("the rival trims the log");
    world.trims += 1;
    (world.objects)
        .retain(|name, _| version_of(&name[TABLE.len() + 1..]).is_none_or(|it| it >= version));
}

fn removal(add: &Value, changes_data: bool) -> Value {
    let now = jiff::Timestamp::now().as_millisecond();
    json!({"remove": {"path": add["path"], "deletionTimestamp": now, "dataChange": changes_data}})
}

fn path(add: &Value) -> &str {
    add["path"].as_str().unwrap()
}

impl World {
    fn commit(&mut self, actions: &[Value]) {
        let write = Write {
            name: format!(
                "{TABLE}/_delta_log/{:020}.json",
                self.history.next_version()
            ),
            data: String::from_iter(actions.iter().map(|it| format!("{it}\n"))).into(),
            only_if_absent: true,
        };
        assert!(self.land(write));
    }

    fn compact(&mut self) {
        let mut files = self.history.live();
        let day = files.last().map(|it| it["partitionValues"].clone());
        files.retain(|it| Some(&it["partitionValues"]) == day.as_ref());
        let read: Option<Vec<_>> = files
            .iter()
            .map(|it| batches(&self.objects, path(it)))
            .collect();
        let Some(read) = read.filter(|it| it.len() > 1).map(|it| it.concat()) else {
            return;
        };
        let Ok(schema) = Schema::try_merge(read.iter().map(|it| Schema::clone(&it.schema())))
        else {
            return self.violate("the table's files disagree about a column's type".into());
        };
        self.meet("the rival compacts");
        let schema = Arc::new(schema);
        let mut writer = ArrowWriter::try_new(Vec::new(), schema.clone(), None).unwrap();
        for batch in &read {
            let columns = schema.fields().iter().map(|field| {
                let absent = || new_null_array(field.data_type(), batch.num_rows());
                batch
                    .column_by_name(field.name())
                    .cloned()
                    .unwrap_or_else(absent)
            });
            writer
                .write(&RecordBatch::try_new(schema.clone(), columns.collect()).unwrap())
                .unwrap();
        }
        let (data, day) = (writer.into_inner().unwrap(), day.unwrap());
        let name = format!(
            "eh_date={}/rival-{}.parquet",
            day["eh_date"].as_str().unwrap(),
            self.history.next_version()
        );
        let add = json!({"add": {"path": name, "partitionValues": day, "size": data.len(), "modificationTime": 0, "dataChange": false}});
        self.objects
            .insert(format!("{TABLE}/{name}"), (data.into(), self.now));
        self.commit(&Vec::from_iter(
            files.iter().map(|it| removal(it, false)).chain([add]),
        ));
    }

    fn vacuum(&mut self) {
        self.meet("the rival vacuums");
        let (live, removed) = (self.history.live(), self.history.removed());
        self.objects.retain(|name, (_, written)| {
            let name = &name[TABLE.len() + 1..];
            let is_young = self.now.duration_since(*written) < RETENTION && !removed.contains(name);
            name.starts_with('_') || is_young || live.iter().any(|it| path(it) == name)
        });
    }

    fn delete_rows(&mut self) {
        if let Some(file) = self.history.live().first() {
            self.meet("the rival deletes rows");
            for id in ids(&self.objects, path(file)).into_iter().flatten() {
                self.archive.expected.remove(&id);
            }
            self.commit(&[removal(file, true)]);
        }
    }

    fn alter(&mut self, mut metadata: Value) {
        let mut schema: Value =
            serde_json::from_str(metadata["schemaString"].as_str().unwrap()).unwrap();
        let fields = schema["fields"].as_array_mut().unwrap();
        let name = format!("f{}", self.dice.random_range(2..6));
        if fields.iter().all(|it| it["name"] != name) {
            self.meet("the rival adds a column");
            let kind = ["long", "string", "integer"][self.dice.random_range(0..3)];
            fields.push(json!({"name": name, "type": kind, "nullable": true, "metadata": {}}));
        }
        metadata["schemaString"] = schema.to_string().into();
        metadata["configuration"]["delta.checkpointInterval"] = "4".into();
        self.commit(&[json!({"metaData": metadata})]);
    }
}
