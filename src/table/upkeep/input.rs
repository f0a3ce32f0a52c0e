//! Reads a file that is to be compacted, in batches of bounded size. Any engine may have written it.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use delta_kernel::arrow::array::RecordBatch;
use delta_kernel::arrow::datatypes::{DataType, Field, Schema, TimeUnit};
use futures::FutureExt;
use futures::future::BoxFuture;
use parquet::arrow::ParquetRecordBatchStreamBuilder;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::arrow::async_reader::AsyncFileReader;
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};

use crate::fault::{Fault, Reason};
use crate::table::data_file::ROWS_PER_BATCH;
use crate::table::folder::TableFolder;
use crate::table::rows::{BATCH_BYTES, most_batch_rows};

/// A file up to this size is fetched whole, and ahead of its turn.
const SMALL_FILE: u64 = 2 << 20;

pub(super) fn damaged(name: &str, how: &str) -> Fault {
    let message = format!(
        "the table's file {name} can't be compacted: {how:.300}. Restore it, or rebuild the table under another \
         spec.table.path"
    );
    Fault::new(Reason::TableDamaged, message)
}

pub(super) fn explain(error: ParquetError, name: &str) -> Fault {
    match &error {
        ParquetError::External(cause) => cause.downcast_ref().cloned(),
        _ => None,
    }
    .unwrap_or_else(|| damaged(name, &error.to_string()))
}

pub(super) struct Input {
    folder: TableFolder,
    name: String,
    bytes: u64,
    whole: Option<Bytes>,
}

impl Input {
    pub async fn open(folder: TableFolder, name: String, bytes: u64) -> Result<Self, Fault> {
        let whole = None;
        let mut input = Self {
            folder,
            name,
            bytes,
            whole,
        };
        if (1..=SMALL_FILE).contains(&bytes) {
            input.whole = Some(input.read(0..bytes).await?);
        }
        Ok(input)
    }

    async fn read(&self, range: Range<u64>) -> Result<Bytes, Fault> {
        let wanted = range.start as usize..range.end as usize;
        let data = match &self.whole {
            _ if range.start > range.end || range.end > self.bytes => None,
            Some(whole) => Some(whole.slice(wanted.clone())),
            None => self.folder.read(&self.name, Some(range)).await?,
        };
        let data = data.filter(|it| it.len() == wanted.len());
        data.ok_or_else(|| damaged(&self.name, "it is absent, or cut short"))
    }

    pub async fn rows(
        mut self,
        table: &Schema,
    ) -> ParquetResult<
        impl futures::TryStream<Ok = RecordBatch, Error = ParquetError> + Unpin + use<>,
    > {
        let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        let mut metadata = ArrowReaderMetadata::load_async(&mut self, options).await?;
        // Spark's INT96 is read as nanoseconds, which reach from 1677 to 2262 only.
        let is_narrow = |it: &Field| {
            matches!(
                it.data_type(),
                DataType::Timestamp(TimeUnit::Nanosecond, None)
            )
        };
        if metadata.schema().fields().iter().any(|it| is_narrow(it)) {
            let wide = DataType::Timestamp(TimeUnit::Microsecond, None);
            let fields = metadata
                .schema()
                .fields()
                .iter()
                .map(|it| match is_narrow(it) {
                    true => Field::clone(it).with_data_type(wide.clone()),
                    false => Field::clone(it),
                });
            let options =
                ArrowReaderOptions::new().with_schema(Schema::new(Vec::from_iter(fields)).into());
            metadata = ArrowReaderMetadata::try_new(metadata.metadata().clone(), options)?;
        }
        let most = most_batch_rows(table.fields().len());
        let rows = rows_per_batch(metadata.metadata()).clamp(1, most);
        let builder = ParquetRecordBatchStreamBuilder::new_with_metadata(self, metadata);
        builder.with_batch_size(rows).build()
    }
}

/// Another engine's file tells only its rows' average size, so there is a margin.
fn rows_per_batch(file: &ParquetMetaData) -> usize {
    let mut entries = file
        .file_metadata()
        .key_value_metadata()
        .into_iter()
        .flatten();
    let stated = entries.find(|it| it.key == ROWS_PER_BATCH);
    let stated = stated.and_then(|it| it.value.as_ref()?.parse().ok());
    stated.unwrap_or_else(|| {
        let widths = file.row_groups().iter().map(|group| {
            let sizes = group.columns().iter();
            let sizes = sizes.map(|it| {
                it.unencoded_byte_array_data_bytes()
                    .unwrap_or(it.uncompressed_size())
            });
            sizes.fold(0, i64::saturating_add) / group.num_rows().max(1)
        });
        BATCH_BYTES / 4 / widths.max().unwrap_or(1).max(1) as usize
    })
}

impl AsyncFileReader for Input {
    fn get_bytes(&mut self, range: Range<u64>) -> BoxFuture<'_, ParquetResult<Bytes>> {
        async { (self.read(range).await).map_err(|fault| ParquetError::External(fault.into())) }
            .boxed()
    }

    /// They are a row group's columns, which lie side by side.
    fn get_byte_ranges(
        &mut self,
        ranges: Vec<Range<u64>>,
    ) -> BoxFuture<'_, ParquetResult<Vec<Bytes>>> {
        let start = ranges.iter().map(|it| it.start).min().unwrap_or(0);
        let end = ranges.iter().map(|it| it.end).max().unwrap_or(0);
        async move {
            let all = self.get_bytes(start..end).await?;
            let part =
                |it: &Range<u64>| all.slice((it.start - start) as usize..(it.end - start) as usize);
            Ok(ranges.iter().map(part).collect())
        }
        .boxed()
    }

    fn get_metadata<'a>(
        &'a mut self,
        _: Option<&'a ArrowReaderOptions>,
    ) -> BoxFuture<'a, ParquetResult<Arc<ParquetMetaData>>> {
        let (reader, bytes) = (
            ParquetMetaDataReader::new().with_prefetch_hint(Some(128 << 10)),
            self.bytes,
        );
        async move { Ok(Arc::new(reader.load_and_finish(self, bytes).await?)) }.boxed()
    }
}
