//! The checksum of a file's content: CRC-64/NVME, written as Azure Storage writes it.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use crc_fast::{CrcAlgorithm, Digest};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Crc64(u64);

impl Crc64 {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let bytes = BASE64_STANDARD.decode(text).ok()?.try_into().ok()?;
        Some(Self(u64::from_le_bytes(bytes)))
    }
}

impl fmt::Display for Crc64 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&BASE64_STANDARD.encode(self.0.to_le_bytes()))
    }
}

/// Takes a file's bytes in order.
pub(crate) struct Crc64Digest(Box<Digest>);

impl Default for Crc64Digest {
    fn default() -> Self {
        Self(Digest::new(CrcAlgorithm::Crc64Nvme).into())
    }
}

impl Crc64Digest {
    pub fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    pub fn value(&self) -> Crc64 {
        Crc64(self.0.finalize())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(pieces: &[&str]) -> Crc64 {
        let mut digest = Crc64Digest::default();
        for piece in pieces {
            digest.update(piece.as_bytes());
        }
        digest.value()
    }

    #[test]
    fn it_agrees_with_the_standard_and_with_azures_java_sdk() {
        let check = of(&["1234", "", "56789"]);
        assert_eq!(check, Crc64(0xae8b_1486_0a79_9888));
        assert_eq!(check.to_string(), "iJh5CoYUi64=");
        assert_eq!(Crc64::parse("iJh5CoYUi64="), Some(check));
        assert_eq!(Crc64::parse("iJh5"), None);
        assert_eq!(of(&[]), Crc64(0));
        assert_eq!(of(&["Hello World!"]), Crc64(208_604_604_655_264_165));
    }
}
