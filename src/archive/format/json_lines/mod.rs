//! One JSON object a line, with Avro's field names.

mod decode;
mod write;

pub(crate) use decode::next_json_line;
pub(super) use write::JsonLinesEncoder;
pub(crate) use write::{write_json_line, write_json_properties};
