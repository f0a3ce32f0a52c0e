//! Parquet with Avro's column names, compressed with Snappy.

mod column;
mod decode;
mod page;
mod rows;
mod schema;
mod write;

pub(crate) use decode::ParquetDecoder;
pub(super) use write::ParquetEncoder;
