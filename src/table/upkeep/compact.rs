//! Rewrites several files as one, a batch of rows at a time.

use std::sync::Arc;

use delta_kernel::arrow::array::{RecordBatch, new_null_array};
use delta_kernel::arrow::compute::{CastOptions, cast_with_options, concat_batches};
use delta_kernel::arrow::datatypes::{Schema, SchemaRef};
use delta_kernel::arrow::error::ArrowError;
use delta_kernel::engine::arrow_conversion::TryIntoArrow;
use futures::{StreamExt, TryStreamExt, stream};

use super::input::{Input, damaged, explain};
use super::merges::Merge;
use crate::fault::Fault;
use crate::table::context::Context;
use crate::table::data_file::{DataFile, WrittenFile, bug, row_group_memory};
use crate::table::log::State;
use crate::table::rows::{BATCH_BYTES, DATE};

const FETCHES_AT_ONCE: usize = 8;
const JOINED_BYTES: usize = BATCH_BYTES / 2;

/// The outer `None` is for a stop, and the inner for files that had no row.
pub(super) fn compact(
    cx: &Context,
    state: &State,
    merge: &Merge,
) -> Result<Option<Option<WrittenFile>>, Fault> {
    let table: Schema = state
        .snapshot
        .schema()
        .as_ref()
        .try_into_arrow()
        .map_err(bug)?;
    let stored = table.fields().iter().filter(|it| it.name() != DATE);
    let schema = Arc::new(Schema::new(Vec::from_iter(stored.cloned())));
    let mut output = Output {
        file: DataFile::new(cx, merge.day, schema.clone())?,
        waiting: Vec::new(),
        waiting_bytes: 0,
    };
    let inputs = stream::iter(&merge.files).map(|(name, file)| {
        (cx.blocking).start(Input::open(cx.folder.clone(), name.clone(), file.bytes))
    });
    let mut inputs = inputs.buffered(FETCHES_AT_ONCE);
    for (name, file) in &merge.files {
        let Some(input) = cx.blocking.wait(inputs.try_next())? else {
            return Err(bug("a file was left out"));
        };
        let unreadable = |error| explain(error, name);
        let (mut batches, mut rows) = (
            cx.blocking.wait(input.rows(&schema)).map_err(unreadable)?,
            0,
        );
        while let Some(batch) = cx.blocking.wait(batches.try_next()).map_err(unreadable)? {
            if cx.stop.is_cancelled() {
                return Ok(None);
            }
            rows += batch.num_rows() as u64;
            let batch = conform(&batch, &schema).map_err(|error| unreadable(error.into()))?;
            output.push(cx, batch)?;
        }
        if file.rows.is_some_and(|stated| stated != rows) {
            return Err(damaged(
                name,
                "it has another number of rows than the log says",
            ));
        }
    }
    output.flush(cx)?;
    output.file.finish().map(Some)
}

struct Output {
    file: DataFile,
    /// Each batch costs statistics of its own, so tiny ones are joined.
    waiting: Vec<RecordBatch>,
    waiting_bytes: usize,
}

impl Output {
    fn push(&mut self, cx: &Context, batch: RecordBatch) -> Result<(), Fault> {
        let bytes = batch.get_array_memory_size();
        if bytes >= JOINED_BYTES {
            self.flush(cx)?;
        }
        self.waiting.push(batch);
        self.waiting_bytes += bytes;
        match self.waiting_bytes >= JOINED_BYTES {
            true => self.flush(cx),
            false => Ok(()),
        }
    }

    fn flush(&mut self, cx: &Context) -> Result<(), Fault> {
        self.waiting_bytes = 0;
        match &std::mem::take(&mut self.waiting)[..] {
            [] => {}
            [only] => self.file.write(only)?,
            several => {
                (self.file).write(&concat_batches(&self.file.schema, several).map_err(bug)?)?
            }
        }
        match self.file.memory() >= row_group_memory(cx) {
            true => self.file.end_row_group(),
            false => Ok(()),
        }
    }
}

/// A column that is newer than the file is null.
fn conform(batch: &RecordBatch, schema: &SchemaRef) -> Result<RecordBatch, ArrowError> {
    let exact = CastOptions {
        safe: false,
        ..CastOptions::default()
    };
    let columns = schema
        .fields()
        .iter()
        .map(|field| match batch.column_by_name(field.name()) {
            Some(column) => cast_with_options(column, field.data_type(), &exact),
            None => Ok(new_null_array(field.data_type(), batch.num_rows())),
        });
    RecordBatch::try_new(schema.clone(), columns.collect::<Result<_, _>>()?)
}
