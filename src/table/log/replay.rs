//! Reads what we need of the log's actions: its files, and its `txn`s.

use std::collections::HashMap;
use std::sync::LazyLock;

use delta_kernel::engine_data::{GetData, RowVisitor, TypedGetData};
use delta_kernel::expressions::ColumnName;
use delta_kernel::schema::{DataType, MapType, SchemaRef, StructField, StructType};
use delta_kernel::{EngineData, KernelResult};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::Value;

use crate::table::rows::{DATE, Day, ENQUEUED, ERROR, RESCUED};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LiveFile {
    pub day: Option<Day>,
    pub bytes: u64,
    pub rows: Option<u64>,
    pub rescued_rows: Option<u64>,
    pub unparsed_rows: Option<u64>,
    /// As text that sorts by time.
    pub first_enqueued: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Live(LiveFile),
    /// In milliseconds.
    Removed(Option<i64>),
}

/// What some actions come to. They are given from the newest on, so the first word on anything stands.
#[derive(Default)]
pub(super) struct Replay {
    pub txns: HashMap<String, i64>,
    pub files: HashMap<String, Fate>,
    /// A checkpoint holds a week of them, which hide no file.
    skips_removals: bool,
}

/// The log has them as URLs.
pub(super) fn file_name(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().into()
}

type Leaf = (&'static str, &'static str, DataType);

static LEAVES: LazyLock<[Leaf; 8]> = LazyLock::new(|| {
    let map = MapType::new(DataType::STRING, DataType::STRING, true);
    [
        ("add", "path", DataType::STRING),
        ("add", "partitionValues", map.into()),
        ("add", "size", DataType::LONG),
        ("add", "stats", DataType::STRING),
        ("remove", "path", DataType::STRING),
        ("remove", "deletionTimestamp", DataType::LONG),
        ("txn", "appId", DataType::STRING),
        ("txn", "version", DataType::LONG),
    ]
});

impl Replay {
    pub fn schema() -> KernelResult<SchemaRef> {
        let actions = LEAVES.chunk_by(|a, b| a.0 == b.0).map(|leaves| {
            let fields = leaves
                .iter()
                .map(|(_, name, kind)| StructField::nullable(*name, kind.clone()));
            StructType::try_new(fields).map(|it| StructField::nullable(leaves[0].0, it))
        });
        Ok(StructType::try_from_results(actions)?.into())
    }

    pub fn read(&mut self, actions: &dyn EngineData, skips_removals: bool) -> KernelResult<()> {
        self.skips_removals = skips_removals;
        self.visit_rows_of(actions)
    }
}

impl RowVisitor for Replay {
    fn selected_column_names_and_types(&self) -> (&'static [ColumnName], &'static [DataType]) {
        static COLUMNS: LazyLock<(Vec<ColumnName>, Vec<DataType>)> = LazyLock::new(|| {
            let column =
                |(action, name, kind): &Leaf| (ColumnName::new([*action, *name]), kind.clone());
            LEAVES.iter().map(column).unzip()
        });
        (&COLUMNS.0, &COLUMNS.1)
    }

    fn visit<'a>(&mut self, rows: usize, leaves: &[&'a dyn GetData<'a>]) -> KernelResult<()> {
        for row in 0..rows {
            if let Some(path) = leaves[0].get_str(row, "add.path")? {
                let values: HashMap<String, String> = leaves[1].get(row, "add.partitionValues")?;
                let bytes: i64 = leaves[2].get(row, "add.size")?;
                let day = values.get(DATE).and_then(|it| it.parse().ok());
                let statistics = leaves[3].get_str(row, "add.stats")?;
                let file = || Fate::Live(live_file(day, bytes.unsigned_abs(), statistics));
                self.files.entry(file_name(path)).or_insert_with(file);
            } else if let Some(id) = leaves[6].get_str(row, "txn.appId")? {
                let number = leaves[7].get(row, "txn.version")?;
                self.txns.entry(id.into()).or_insert(number);
            } else if !self.skips_removals
                && let Some(path) = leaves[4].get_str(row, "remove.path")?
            {
                let time = leaves[5].get_long(row, "remove.deletionTimestamp")?;
                self.files
                    .entry(file_name(path))
                    .or_insert(Fate::Removed(time));
            }
        }
        Ok(())
    }
}

fn live_file(day: Option<Day>, bytes: u64, statistics: Option<&str>) -> LiveFile {
    #[derive(Default, Deserialize)]
    #[serde(rename_all = "camelCase", default)]
    struct Statistics {
        num_records: Option<u64>,
        null_count: Value,
        min_values: Value,
    }
    let statistics = statistics.and_then(|text| serde_json::from_str::<Statistics>(text).ok());
    let statistics = statistics.unwrap_or_default();
    let rows = statistics.num_records;
    let with = |column: &str| rows?.checked_sub(statistics.null_count[column].as_u64()?);
    LiveFile {
        day,
        bytes,
        rows,
        rescued_rows: with(RESCUED),
        unparsed_rows: with(ERROR),
        first_enqueued: statistics.min_values[ENQUEUED].as_str().map(Into::into),
    }
}
