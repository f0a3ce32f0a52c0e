//! Commits. Each is made for the version that it was checked against, and only if the next is absent.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use delta_kernel::arrow::array::{AsArray, RecordBatch};
use delta_kernel::committer::FileSystemCommitter;
use delta_kernel::engine::arrow_data::ArrowEngineData;
use delta_kernel::expressions::Scalar;
use delta_kernel::transaction::{CommitResult, Transaction, UpdateTableOperation};
use delta_kernel::{Engine, FileMeta, FilteredEngineData, KernelError, KernelResult};
use delta_kernel_default_engine::build_add_file_metadata;
use delta_kernel_default_engine::parquet::DataFileMetadata;

use super::create::ENGINE;
use super::replay::file_name;
use super::schema::field;
use super::state::{Log, State};
use crate::fault::Fault;
use crate::table::data_file::WrittenFile;
use crate::table::place::Place;
use crate::table::rows::{Column, DATE, PartitionId};

/// Each lost race is another's commit, so this many in a row means that the work is stale.
const MOST_TRIES: usize = 100;

pub(crate) struct Append<'a> {
    /// Of the table that the files were written for.
    pub table_id: &'a str,
    /// All that any of the files has.
    pub columns: &'a [Column],
    pub files: &'a [WrittenFile],
    /// From where each partition's rows begin, to where they end.
    pub moves: &'a BTreeMap<PartitionId, (Place, Place)>,
    /// Of any shard.
    pub found: &'a BTreeSet<PartitionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Landed {
    /// By this version.
    Yes(u64),
    /// There was nothing to say.
    Needless,
    /// Another writer did the same work, or changed what it rested on.
    Superseded,
}

/// What to do with the table as it now is.
enum Attempt {
    Commit(Box<Transaction>),
    End(Landed),
}

impl Log {
    pub fn append(&mut self, append: &Append) -> Result<Landed, Fault> {
        #[cfg(test)]
        let is_unchecked = self.cx.settings.commits_unchecked;
        #[cfg(not(test))]
        let is_unchecked = false;
        self.commit(append.files.first(), |engine, state| {
            // Delta doesn't check that a `txn` rises. This does, and it is why no row is there twice.
            let has_moved = |(id, (from, _)): (_, &(Place, Place))| state.places.of(id) != *from;
            let is_stale =
                state.table_id() != append.table_id || append.moves.iter().any(has_moved);
            let columns = state.shape.lacking(append.columns);
            let Some(columns) = columns.ok().filter(|_| !is_stale || is_unchecked) else {
                return Ok(Attempt::End(Landed::Superseded));
            };
            let partitions = BTreeSet::from_iter(append.found.iter().chain(append.moves.keys()));
            let changes = |id| {
                state
                    .places
                    .changes(id, append.moves.get(id).map(|it| &it.1))
            };
            let txns = Vec::from_iter(partitions.into_iter().flat_map(changes));
            if txns.is_empty() && columns.is_empty() && append.files.is_empty() {
                return Ok(Attempt::End(Landed::Needless));
            }
            let operation = UpdateTableOperation::StreamingUpdate;
            let mut builder = state.snapshot.clone().update_table(operation, ENGINE, true);
            // So that another engine's DELETE or OPTIMIZE doesn't fail on it.
            if columns.is_empty() && !append.files.is_empty() {
                builder = builder.with_blind_append();
            }
            for column in &columns {
                builder = builder.add_column(field(column)?);
            }
            for (id, number) in txns {
                builder = builder.with_transaction_id(id, number);
            }
            let mut transaction = builder.build(engine, Box::new(FileSystemCommitter::new()))?;
            add_files(&mut transaction, append.files)?;
            Ok(Attempt::Commit(transaction.into()))
        })
    }

    /// Puts one file in the place of others that have the same rows, if they are all still there.
    pub fn replace(
        &mut self,
        inputs: &[String],
        output: Option<WrittenFile>,
    ) -> Result<Landed, Fault> {
        let inputs = BTreeSet::from_iter(inputs);
        self.commit(output.as_ref(), |engine, state| {
            if !inputs.iter().all(|name| state.files.contains_key(*name)) {
                return Ok(Attempt::End(Landed::Superseded));
            }
            let builder = (state.snapshot.clone()).update_table(
                UpdateTableOperation::Optimize,
                ENGINE,
                false,
            );
            let mut transaction = builder.build(engine, Box::new(FileSystemCommitter::new()))?;
            let scan = state.snapshot.clone().scan_builder().build()?;
            let mut removed = 0;
            for files in scan.scan_metadata(engine)? {
                let files = narrowed(files?.scan_files, &inputs)?;
                removed += files.selection_vector().iter().filter(|it| **it).count();
                transaction.remove_files(files);
            }
            if removed != inputs.len() {
                return Err(KernelError::generic("a file is in it under two names"));
            }
            add_files(&mut transaction, output.as_slice())?;
            Ok(Attempt::Commit(transaction.into()))
        })
    }

    /// After an error it may have landed, or may still. The next look at the log tells.
    fn commit(
        &mut self,
        own_file: Option<&WrittenFile>,
        plan: impl Fn(&dyn Engine, &State) -> KernelResult<Attempt>,
    ) -> Result<Landed, Fault> {
        for _ in 0..MOST_TRIES {
            // A stale writer could commit a version that was trimmed, which no reader would see.
            self.refresh()?;
            let Some(state) = self.state.take() else {
                continue;
            };
            let version = state.snapshot.version();
            // After a lost reply, our own commit is the conflict.
            let attempt = match own_file.is_some_and(|it| state.files.contains_key(&it.name)) {
                true => Attempt::End(Landed::Yes(version)),
                false => self.kernel.run(|engine| plan(engine, &state))?,
            };
            let transaction = match attempt {
                Attempt::Commit(transaction) => transaction,
                Attempt::End(landed) => {
                    self.state = Some(state);
                    return Ok(landed);
                }
            };
            let result = self.kernel.run(|engine| transaction.commit(engine))?;
            self.state = Some(state);
            if let CommitResult::Committed(committed) = result {
                self.adopt(committed.post_commit_snapshot().cloned());
                return Ok(Landed::Yes(version + 1));
            }
            self.cx.progress.lock().conflicts += 1;
        }
        Ok(Landed::Superseded)
    }
}

fn add_files(transaction: &mut Transaction, files: &[WrittenFile]) -> KernelResult<()> {
    for file in files {
        let day = HashMap::from([(DATE.into(), Scalar::Date(file.day.0))]);
        let context = transaction.write_state()?.write_context_builder();
        let context = context.with_partition_values(day).build()?;
        let described = FileMeta {
            location: context
                .table_root_dir()
                .join(&file.name)
                .map_err(KernelError::generic)?,
            last_modified: jiff::Timestamp::now().as_millisecond(),
            size: file.bytes,
        };
        let metadata = DataFileMetadata::new(described, file.statistics.clone());
        transaction.add_files(build_add_file_metadata(metadata, &context)?);
    }
    Ok(())
}

/// The kernel takes a removal only as a row of its own scan.
fn narrowed(
    files: FilteredEngineData,
    names: &BTreeSet<&String>,
) -> KernelResult<FilteredEngineData> {
    let (rows, selected) = files.into_parts();
    let rows = ArrowEngineData::try_from_engine_data(rows)?;
    let batch: &RecordBatch = rows.record_batch();
    let paths = batch
        .column_by_name("path")
        .and_then(|it| it.as_string_opt::<i32>());
    let paths = paths.ok_or_else(|| KernelError::missing_column("path"))?;
    let is_wanted = |(row, path): (usize, Option<&str>)| {
        selected.get(row) != Some(&false) && path.is_some_and(|it| names.contains(&file_name(it)))
    };
    let selected = paths.iter().enumerate().map(is_wanted).collect();
    FilteredEngineData::try_new(rows, selected)
}
