//! The encodings that a user can choose.

use serde::{Deserialize, Serialize};

use super::avro::AvroEncoder;
use super::encoder::Encoder;
use super::json_lines::JsonLinesEncoder;
use super::parquet::ParquetEncoder;

/// Checkpoints store these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Encoding {
    Avro,
    AvroDeflate,
    Parquet,
    #[serde(rename = "JSONLines")]
    JsonLines,
}

impl Encoding {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Avro | Self::AvroDeflate => "avro",
            Self::Parquet => "parquet",
            Self::JsonLines => "jsonl",
        }
    }

    pub fn of_name(name: &str) -> Option<Self> {
        let (_, extension) = name.rsplit_once('.')?;
        let mut all = [Self::Avro, Self::Parquet, Self::JsonLines].into_iter();
        all.find(|encoding| encoding.extension() == extension)
    }

    /// Whether [`Encoder::drain`] is too slow for a thread that also serves sockets.
    pub fn is_compressed(self) -> bool {
        matches!(self, Self::AvroDeflate | Self::Parquet)
    }

    /// An encoder that holds back about `buffer` bytes at most. `marker` is random for each file.
    pub fn encoder(self, marker: [u8; 16], buffer: usize) -> Box<dyn Encoder> {
        match self {
            Self::Avro | Self::AvroDeflate => {
                Box::new(AvroEncoder::new(self.is_compressed(), marker, buffer))
            }
            Self::Parquet => Box::new(ParquetEncoder::new(buffer)),
            Self::JsonLines => Box::new(JsonLinesEncoder::new(buffer)),
        }
    }
}
