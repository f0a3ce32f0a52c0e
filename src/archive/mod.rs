//! What is in the archive: events, the names of files, and their encodings.

pub(crate) mod audit;
mod avro;
mod content;
mod encoder;
mod event;
mod json_lines;
mod listing;
mod local;
mod name;
mod parquet;
mod pattern;
mod reader;
mod scan;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use avro::read_avro;
pub(crate) use encoder::{Encoder, Encoding};
pub(crate) use event::{Event, Properties, UNDECODED, Value};
pub(crate) use json_lines::write_json_line;
pub(crate) use listing::{ArchivedFile, Listing, Order};
pub(crate) use local::LocalFiles;
pub(crate) use name::NameFormat;
pub(crate) use reader::{FileReader, ReadError};
pub(crate) use scan::{Files, Found, Scan, Span};
