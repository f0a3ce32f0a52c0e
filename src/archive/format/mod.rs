//! The encodings of a file, each with its encoder and decoder.

mod avro;
mod decode_error;
mod encoder;
mod encoding;
mod file_bytes;
mod json_lines;
mod parquet;

pub(super) use avro::AvroDecoder;
pub(crate) use avro::read_avro;
#[cfg(test)]
pub(super) use avro::tests::event as any_event;
pub(super) use decode_error::DecodeError;
pub(crate) use encoder::Encoder;
pub(crate) use encoding::Encoding;
pub(super) use file_bytes::FileBytes;
pub(super) use json_lines::next_json_line;
pub(crate) use json_lines::{write_json_line, write_json_properties};
pub(super) use parquet::ParquetDecoder;
