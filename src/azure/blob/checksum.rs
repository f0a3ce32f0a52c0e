//! Sends data with a checksum that storage tests: CRC-64, or the far dearer MD5 where that is refused.

use std::sync::atomic::{AtomicU32, Ordering};

use azure_core_legacy::headers::{CONTENT_MD5, HeaderName, Headers};
use azure_core_legacy::{Context, CustomHeaders};
use azure_storage::headers::CONTENT_CRC64;
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;

use super::call::{Failure, call};

/// One refusal may be of damage on the way. After this many in a row, it is of the checksum itself.
const MOST_REFUSALS: u32 = 3;

/// What one account has made of our CRCs.
#[derive(Default)]
pub(super) struct Checksums {
    /// In a row, of data that was then taken with MD5.
    refusals: AtomicU32,
}

impl Checksums {
    /// `request` must send `data` with that context. The SDK's own `hash` is no way to do it: Put
    /// Block never sends that, and Put Blob writes a CRC in decimal.
    pub async fn send<T, R>(
        &self,
        data: &Bytes,
        request: impl Fn(Context) -> R,
    ) -> Result<T, Failure>
    where
        R: IntoFuture<Output = azure_core_legacy::Result<T>>,
    {
        let tries_crc = self.refusals.load(Ordering::Relaxed) < MOST_REFUSALS;
        if tries_crc {
            match call(data.len(), request(with_crc(crc_fast::crc64_nvme(data)))).await {
                Err(failure) if may_refuse_crc(&failure) => {}
                sent => return sent.inspect(|_| self.refusals.store(0, Ordering::Relaxed)),
            }
        }
        let context = with_header(CONTENT_MD5, &md5(data).await);
        let sent = call(data.len(), request(context)).await?;
        if tries_crc && self.refusals.fetch_add(1, Ordering::Relaxed) + 1 == MOST_REFUSALS {
            tracing::info!("storage refuses CRC-64, so uploads carry MD5, which takes more CPU");
        }
        Ok(sent)
    }
}

/// Any bad request may be that, whatever its code. The other answer is Azurite's.
fn may_refuse_crc(failure: &Failure) -> bool {
    let is_bad_request = matches!(failure, Failure::Http { status: 400, .. });
    (is_bad_request && !failure.is_rejection()) || failure.has_code("FeatureNotSupported")
}

pub(super) fn with_crc(crc: u64) -> Context {
    with_header(CONTENT_CRC64, &crc.to_le_bytes())
}

fn with_header(name: HeaderName, checksum: &[u8]) -> Context {
    let mut headers = Headers::new();
    headers.insert(name, BASE64_STANDARD.encode(checksum));
    let mut context = Context::new();
    context.insert(CustomHeaders::from(headers));
    context
}

/// Off the thread that serves the sockets, unless that costs more than it saves.
pub(super) async fn md5(data: &Bytes) -> [u8; 16] {
    if data.len() > 64 << 10 {
        let data = data.clone();
        if let Ok(digest) = tokio::task::spawn_blocking(move || fast_md5::digest(&data)).await {
            return digest;
        }
    }
    fast_md5::digest(data)
}
