//! Reads the events of any of our files, or Azure's, in bounded memory whatever the file claims.

use std::sync::Arc;

use super::avro::AvroDecoder;
use super::content::FileBytes;
use super::parquet::ParquetDecoder;
use super::{Encoding, Event, json_lines};
use crate::fault::Fault;
use crate::storage::{ArchiveReader, Entry};

/// Above the 20 MB of the largest event that any hub takes.
pub(super) const LARGEST_EVENT: usize = 32 << 20;
/// A property can take two bytes in a file, and thirty times that in memory.
pub(super) const MOST_PROPERTIES: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("{} is damaged: {how}. Restore it, or move it out of the archive", name.escape_debug())]
    Damaged { name: String, how: String },

    #[error(transparent)]
    Storage(Fault),
}

/// A [`ReadError`] that has yet to get its file's name.
pub(super) enum Failure {
    Damaged(String),
    Storage(Fault),
}

impl Failure {
    pub fn cut_short() -> Self {
        "it is cut short".into()
    }

    pub fn too_large() -> Self {
        "it declares an event larger than any hub takes".into()
    }
}

impl From<&str> for Failure {
    fn from(how: &str) -> Self {
        Self::Damaged(how.into())
    }
}

enum Decoder {
    Avro(AvroDecoder),
    Parquet(Box<ParquetDecoder>),
    JsonLines,
}

pub(crate) struct FileReader {
    content: FileBytes,
    decoder: Option<Decoder>,
}

impl FileReader {
    pub fn new(archive: Arc<dyn ArchiveReader>, entry: Entry) -> Self {
        Self {
            content: FileBytes::new(archive, entry),
            decoder: None,
        }
    }

    /// `None` once the whole file has proved sound. Not to be called after an error or a cancellation.
    pub async fn next(&mut self) -> Result<Option<Event>, ReadError> {
        self.decode().await.map_err(|failure| match failure {
            Failure::Storage(error) => ReadError::Storage(error),
            Failure::Damaged(how) => ReadError::Damaged {
                name: self.content.entry.name.clone(),
                how: how.replace(char::is_control, " "),
            },
        })
    }

    async fn decode(&mut self) -> Result<Option<Event>, Failure> {
        let content = &mut self.content;
        let decoder = match &mut self.decoder {
            Some(decoder) => decoder,
            none => none.insert(open(content).await?),
        };
        match decoder {
            Decoder::Avro(decoder) => decoder.next(content).await,
            Decoder::Parquet(decoder) => decoder.next(content).await,
            Decoder::JsonLines => json_lines::next_event(content).await,
        }
    }
}

/// By the extension or, where a file has none of ours, by its first byte.
async fn open(content: &mut FileBytes) -> Result<Decoder, Failure> {
    let by_name = Encoding::of_name(&content.entry.name);
    let encoding = by_name.unwrap_or(match content.peek().await?.first() {
        Some(b'P') => Encoding::Parquet,
        Some(b'{') => Encoding::JsonLines,
        _ => Encoding::Avro,
    });
    Ok(match encoding {
        Encoding::Avro | Encoding::AvroDeflate => Decoder::Avro(AvroDecoder::open(content).await?),
        Encoding::Parquet => Decoder::Parquet(ParquetDecoder::open(content).await?.into()),
        Encoding::JsonLines => Decoder::JsonLines,
    })
}
