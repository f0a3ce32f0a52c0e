//! Reads our own Parquet files, one row group at a time.

use parquet::basic::Compression;
use parquet::file::metadata::{ParquetMetaDataOptions, ParquetMetaDataReader, RowGroupMetaData};

use super::page;
use super::rows::Rows;
use super::schema::SCHEMA;
use crate::archive::Event;
use crate::archive::format::decode_error::{DecodeError, LARGEST_EVENT};
use crate::archive::format::file_bytes::FileBytes;

const MAGIC: &[u8] = b"PAR1";
/// Ours stay under a tenth of this.
const LARGEST_FOOTER: u64 = 4 << 20;
/// The schema opens the footer. A longer one could nest deeply enough to overflow the stack.
const LARGEST_SCHEMA: usize = 1024;
const LARGEST_GROUP: usize = 2 * LARGEST_EVENT;

pub(crate) struct ParquetDecoder {
    groups: std::vec::IntoIter<RowGroupMetaData>,
    rows: Rows,
    rows_left: i64,
}

impl ParquetDecoder {
    pub async fn open(input: &mut FileBytes) -> Result<Self, DecodeError> {
        if input.take(MAGIC.len()).await? != MAGIC {
            return Err("it does not begin as a Parquet file does".into());
        }
        let end = input.entry.bytes.saturating_sub(8);
        input.position = end;
        let tail = input.take(8).await?;
        let length = match tail.split_first_chunk() {
            Some((length, MAGIC)) => u64::from(u32::from_le_bytes(*length)),
            _ => return Err(DecodeError::cut_short()),
        };
        if length > end.min(LARGEST_FOOTER) {
            return Err("it declares too large a footer".into());
        }
        input.position = end - length;
        let footer = input.take(length as usize).await?;
        let start = &footer[..footer.len().min(LARGEST_SCHEMA)];
        let subject = "its Parquet schema";
        match ParquetMetaDataReader::decode_schema(start) {
            Ok(schema) if schema.root_schema() == SCHEMA.root_schema() => {}
            Ok(schema) => {
                let columns = schema.columns().iter();
                let names = columns.filter_map(|column| column.path().parts().first());
                let mut names: Vec<_> = names.map(String::as_str).collect();
                names.dedup();
                return Err(DecodeError::foreign(subject, names));
            }
            Err(_) if start.len() < footer.len() => {
                let how = format!("{subject} is longer than Capture's, or can't be decoded");
                return Err(DecodeError::Foreign(how));
            }
            Err(_) => return Err("its schema can't be decoded".into()),
        }
        let options = ParquetMetaDataOptions::new().with_schema(SCHEMA.clone());
        let metadata = ParquetMetaDataReader::decode_metadata_with_options(&footer, Some(&options))
            .map_err(|_| "its footer can't be decoded")?;
        let groups = metadata.row_groups().to_vec();
        let rows = groups.iter().map(|group| i128::from(group.num_rows()));
        if rows.sum::<i128>() != metadata.file_metadata().num_rows().into() {
            return Err("its footer miscounts its rows".into());
        }
        Ok(Self {
            groups: groups.into_iter(),
            rows: Rows::default(),
            rows_left: 0,
        })
    }

    pub async fn next(&mut self, input: &mut FileBytes) -> Result<Option<Event>, DecodeError> {
        let misfit = "a row group's columns don't fit together";
        while self.rows_left <= 0 {
            if !self.rows.columns().all(|column| column.is_read_whole()) {
                return Err(misfit.into());
            }
            let Some(group) = self.groups.next() else {
                return Ok(None);
            };
            self.load(input, &group).await?;
        }
        self.rows_left -= 1;
        Ok(Some(self.rows.next_event().ok_or(misfit)?))
    }

    async fn load(
        &mut self,
        input: &mut FileBytes,
        group: &RowGroupMetaData,
    ) -> Result<(), DecodeError> {
        let unusable = "a column is malformed, too large, or not encoded as we encode it";
        (self.rows, self.rows_left) = (Rows::default(), group.num_rows());
        let mut budget = LARGEST_GROUP;
        let columns: Vec<_> = self.rows.columns().collect();
        for (column, chunk) in columns.into_iter().zip(group.columns()) {
            let length = usize::try_from(chunk.compressed_size()).map_err(|_| unusable)?;
            if chunk.compression() != Compression::SNAPPY {
                let how = "its Parquet columns are not compressed with Snappy, as Capture's are";
                return Err(DecodeError::Foreign(how.into()));
            } else if length > budget {
                return Err(unusable.into());
            }
            input.position = u64::try_from(chunk.data_page_offset()).map_err(|_| unusable)?;
            let bytes = input.take(length).await?;
            page::unpack(bytes, chunk.column_descr_ptr(), column, budget).ok_or(unusable)?;
            budget = budget.saturating_sub(column.weight());
        }
        Ok(())
    }
}
