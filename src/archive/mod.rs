//! What is in the archive: events, the names of files, and their encodings.

pub(crate) mod audit;
mod beginning;
mod crc64;
mod end;
mod event;
mod event_range;
mod format;
mod loss;
mod metadata;
mod naming;
mod partition_state;
mod read;
#[cfg(test)]
pub(crate) mod tests;
mod time_range;

pub(crate) use beginning::Beginning;
pub(crate) use crc64::{Crc64, Crc64Digest};
pub(crate) use end::ArchiveEnd;
pub(crate) use event::{Event, Properties, UNDECODED, Value};
pub(crate) use event_range::EventRange;
pub(crate) use format::{Encoder, Encoding, read_avro, write_json_line, write_json_properties};
pub(crate) use loss::{Cause, Loss, record_loss};
pub(crate) use metadata::{FileDescription, Stated};
pub(crate) use naming::NameFormat;
pub(crate) use partition_state::PartitionState;
pub(crate) use read::{
    ArchivedFile, Catalogue, Contents, FileReader, Found, Listing, LocalFiles, Order, ReadError,
    Scan,
};
pub(crate) use time_range::TimeRange;
