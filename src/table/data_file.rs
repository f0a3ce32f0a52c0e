//! Writes one of the table's Parquet files, uploading it as it grows.

use std::sync::Arc;

use delta_kernel::arrow::array::{ArrayRef, AsArray, RecordBatch, StringArray, StructArray};
use delta_kernel::arrow::datatypes::{DataType, Schema, SchemaRef};
use delta_kernel::engine::arrow_conversion::TryFromArrow;
use delta_kernel::expressions::ColumnName;
use delta_kernel::schema::StructType;
use delta_kernel_default_engine::stats::FileStatsAccumulator;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::{Compression, Encoding};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};

use super::context::Context;
use super::rows::{BATCH_BYTES, DATE, Day, SELDOM_REPEATED};
use super::sink::Sink;
use crate::fault::{Fault, Reason};

/// From this size on, a file is left as it is.
pub(super) const LARGE_FILE: u64 = 128 << 20;
/// In a file's footer: how many of its rows can be read at a time, wherever the widest are.
pub(super) const ROWS_PER_BATCH: &str = "eventhubcapture.rowsPerBatch";
const OUR_NAMES: &str = "part-ehc-";
/// Only a huge row makes a batch so large.
const HUGE_BATCH: usize = 4 * BATCH_BYTES;
/// Delta's default.
const COLUMNS_WITH_STATISTICS: usize = 32;
/// Statistics state at most 64 characters of a string.
const LONGEST_DESCRIBED_TEXT: usize = 1024;

pub(super) struct WrittenFile {
    pub name: String,
    pub day: Day,
    pub bytes: u64,
    pub statistics: StructArray,
}

pub(super) struct DataFile {
    name: String,
    pub day: Day,
    pub schema: SchemaRef,
    writer: ArrowWriter<Sink>,
    statistics: FileStatsAccumulator,
    rows_per_batch: usize,
}

/// Whether a worker wrote the file of that name, in the table's folder.
pub(super) fn is_our_name(name: &str) -> bool {
    let (folder, file) = name.split_once('/').unwrap_or_default();
    let id = file
        .strip_prefix(OUR_NAMES)
        .and_then(|it| it.strip_suffix(".parquet"));
    folder.starts_with(DATE) && id.is_some_and(|id| uuid::Uuid::try_parse(id).is_ok())
}

pub(super) fn row_group_memory(cx: &Context) -> usize {
    cx.memory(8, 128 << 20)
}

pub(super) fn bug(error: impl std::fmt::Display) -> Fault {
    let message = format!("rows could not be written ({error}), which is a bug. Please report it");
    Fault::new(Reason::InternalError, message)
}

fn properties(schema: &Schema) -> WriterProperties {
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
        .set_dictionary_page_size_limit(256 << 10);
    // To look their values up would be time lost.
    for column in SELDOM_REPEATED {
        properties = (properties.set_column_dictionary_enabled(column.into(), false))
            .set_column_encoding(column.into(), Encoding::PLAIN);
    }
    // The writer would keep four whole copies of values that may be megabytes long. The log has the file's.
    let is_text = |kind: &DataType| matches!(kind, DataType::Utf8 | DataType::Binary);
    for column in schema.fields().iter().filter(|it| is_text(it.data_type())) {
        let path = column.name().as_str().into();
        properties = properties.set_column_statistics_enabled(path, EnabledStatistics::None);
    }
    properties.build()
}

/// The kernel keeps each batch's least and greatest strings whole until the file ends.
fn clipped(batch: &RecordBatch) -> Result<RecordBatch, Fault> {
    fn clip(text: &str) -> &str {
        &text[..text.floor_char_boundary(LONGEST_DESCRIBED_TEXT)]
    }
    let is_long = |length| length > LONGEST_DESCRIBED_TEXT;
    let clip_column = |column: &ArrayRef| match column.as_string_opt::<i32>() {
        Some(texts) if texts.offsets().lengths().any(is_long) => {
            Arc::new(StringArray::from_iter(texts.iter().map(|it| it.map(clip))))
        }
        _ => column.clone(),
    };
    let columns = batch.columns().iter().map(clip_column);
    RecordBatch::try_new(batch.schema(), columns.collect()).map_err(bug)
}

impl DataFile {
    pub fn new(cx: &Context, day: Day, schema: SchemaRef) -> Result<Self, Fault> {
        let name = format!("{DATE}={day}/{OUR_NAMES}{}.parquet", uuid::Uuid::new_v4());
        let sink = Sink::new(cx.blocking.clone(), cx.folder.upload(&name));
        let options = ArrowWriterOptions::new().with_properties(properties(&schema));
        let options = options.with_skip_arrow_metadata(true);
        let described = schema.fields().iter().take(COLUMNS_WITH_STATISTICS);
        let described = Vec::from_iter(described.map(|it| ColumnName::new([it.name()])));
        let columns = StructType::try_from_arrow(&*schema).map_err(bug)?;
        Ok(Self {
            name,
            day,
            writer: ArrowWriter::try_new_with_options(sink, schema.clone(), options)
                .map_err(bug)?,
            schema,
            statistics: FileStatsAccumulator::new(&described, &columns),
            rows_per_batch: usize::MAX,
        })
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<(), Fault> {
        let columns = batch.columns().iter();
        let bytes: usize = columns
            .map(|it| it.to_data().get_slice_memory_size().unwrap_or(0))
            .sum();
        let fitting = batch.num_rows() * BATCH_BYTES / bytes.max(1);
        self.rows_per_batch = self.rows_per_batch.min(fitting.max(1));
        self.statistics.merge(&clipped(batch)?).map_err(bug)?;
        let written = self.writer.write(batch);
        self.outcome(written)?;
        // Whoever reads a row group holds a page of each column at once, and a huge value is one page.
        match bytes >= HUGE_BATCH {
            true => self.end_row_group(),
            false => Ok(()),
        }
    }

    /// What its open row group takes.
    pub fn memory(&self) -> usize {
        self.writer.memory_size()
    }

    pub fn end_row_group(&mut self) -> Result<(), Fault> {
        let flushed = self.writer.flush();
        self.outcome(flushed)
    }

    pub fn is_large(&self) -> bool {
        self.writer.bytes_written() as u64 >= LARGE_FILE
    }

    /// `None` if it has no row.
    pub fn finish(mut self) -> Result<Option<WrittenFile>, Fault> {
        let rows = self.rows_per_batch.to_string();
        (self.writer).append_key_value_metadata(KeyValue::new(ROWS_PER_BATCH.into(), rows));
        let finished = self.writer.finish();
        self.outcome(finished.map(drop))?;
        let Some(statistics) = self.statistics.finish().map_err(bug)? else {
            return Ok(None);
        };
        Ok(Some(WrittenFile {
            bytes: self.writer.inner_mut().finish()?,
            name: self.name,
            day: self.day,
            statistics,
        }))
    }

    fn outcome(&mut self, result: parquet::errors::Result<()>) -> Result<(), Fault> {
        let fault = self.writer.inner_mut().fault.clone();
        fault.map_or_else(|| result.map_err(bug), Err)
    }
}
