//! The Avro container file that Azure's Capture writes.

mod decode;
mod read;
mod record;
mod schema;
#[cfg(test)]
pub(in crate::archive) mod tests;
mod write;

pub(crate) use decode::AvroDecoder;
pub(crate) use read::read_avro;
pub(super) use write::AvroEncoder;
