//! Reads the events of any of our files, or Azure's, in bounded memory whatever the file claims.

use std::sync::Arc;

use crate::archive::event::Event;
use crate::archive::format::{
    AvroDecoder, DecodeError, Encoding, FileBytes, ParquetDecoder, next_json_line,
};
use crate::fault::Fault;
use crate::storage::{ArchiveReader, Entry};

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("{} is damaged: {how}. Restore it, or move it out of the archive", name.escape_debug())]
    Damaged { name: String, how: String },

    #[error(transparent)]
    Storage(Fault),
}

enum Decoder {
    Avro(AvroDecoder),
    Parquet(Box<ParquetDecoder>),
    JsonLines,
}

pub(crate) struct FileReader {
    input: FileBytes,
    decoder: Option<Decoder>,
}

impl FileReader {
    pub fn new(archive: Arc<dyn ArchiveReader>, entry: Entry) -> Self {
        Self {
            input: FileBytes::new(archive, entry),
            decoder: None,
        }
    }

    /// `None` once the whole file has proved sound. Not to be called after an error or a cancellation.
    pub async fn next(&mut self) -> Result<Option<Event>, ReadError> {
        self.decode().await.map_err(|failure| match failure {
            DecodeError::Storage(error) => ReadError::Storage(error),
            DecodeError::Damaged(how) => ReadError::Damaged {
                name: self.input.entry.name.clone(),
                how: how.replace(char::is_control, " "),
            },
        })
    }

    async fn decode(&mut self) -> Result<Option<Event>, DecodeError> {
        let input = &mut self.input;
        let decoder = match &mut self.decoder {
            Some(decoder) => decoder,
            none => none.insert(open(input).await?),
        };
        let event = match decoder {
            Decoder::Avro(decoder) => decoder.next(input).await,
            Decoder::Parquet(decoder) => decoder.next(input).await,
            Decoder::JsonLines => next_json_line(input).await,
        }?;
        if event.is_none() {
            input.finish().await?;
        }
        Ok(event)
    }
}

/// By the extension or, where a file has none of ours, by its first byte.
async fn open(input: &mut FileBytes) -> Result<Decoder, DecodeError> {
    let by_name = Encoding::of_name(&input.entry.name);
    let encoding = by_name.unwrap_or(match input.peek().await?.first() {
        Some(b'P') => Encoding::Parquet,
        Some(b'{') => Encoding::JsonLines,
        _ => Encoding::Avro,
    });
    Ok(match encoding {
        Encoding::Avro | Encoding::AvroDeflate => Decoder::Avro(AvroDecoder::open(input).await?),
        Encoding::Parquet => Decoder::Parquet(ParquetDecoder::open(input).await?.into()),
        Encoding::JsonLines => Decoder::JsonLines,
    })
}
