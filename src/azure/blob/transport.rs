//! Carries the SDK's requests. Its own transport needs an older reqwest, and puts URLs, which may
//! hold a SAS, in its errors.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use azure_core_legacy::error::{Error, ErrorKind};
use azure_core_legacy::headers::{HeaderName, HeaderValue};
use azure_core_legacy::{Body, HttpClient, Request, Response, StatusCode};
use bytes::Bytes;
use futures::{TryStreamExt, stream};
use jiff::fmt::rfc2822::DateTimeParser;

use crate::storage::StorageClock;

/// The SDK fails a whole reply that names a tier newer than itself, so it is shown none.
const TIER_HEADER: &str = "x-ms-access-tier";
const TIER_ELEMENT: (&str, &str) = ("<AccessTier>", "</AccessTier>");

#[derive(Debug)]
pub(super) struct Transport {
    client: reqwest::Client,
    clock: Arc<StorageClock>,
    tier: Arc<OnceLock<String>>,
}

impl Transport {
    pub fn new(clock: Arc<StorageClock>, tier: Arc<OnceLock<String>>) -> reqwest::Result<Self> {
        let client = crate::azure::http_client()?;
        Ok(Self {
            client,
            clock,
            tier,
        })
    }
}

fn failed(error: reqwest::Error) -> Error {
    Error::new(ErrorKind::Io, error.without_url())
}

/// A blob's name can't be taken for the element, since its `<` is escaped.
fn without_tiers(listing: &[u8]) -> Bytes {
    let (open, close) = TIER_ELEMENT;
    let listing = String::from_utf8_lossy(listing);
    let pieces = listing.split(open);
    let kept = pieces.map(|piece| piece.split_once(close).map_or(piece, |(_, rest)| rest));
    kept.collect::<String>().into()
}

#[async_trait]
impl HttpClient for Transport {
    async fn execute_request(&self, request: &Request) -> azure_core_legacy::Result<Response> {
        let method = request
            .method()
            .as_ref()
            .parse()
            .map_err(|error| Error::new(ErrorKind::Other, error))?;
        let mut builder = self.client.request(method, request.url().clone());
        for (name, value) in request.headers().iter() {
            builder = builder.header(name.as_str(), value.as_str());
        }
        let body = match request.body().clone() {
            Body::Bytes(bytes) => bytes.into(),
            Body::SeekableStream(stream) => reqwest::Body::wrap_stream(stream),
        };
        let response = builder.body(body).send().await.map_err(failed)?;
        let date = response.headers().get(reqwest::header::DATE);
        if let Some(date) = date.and_then(|it| DateTimeParser::new().parse_timestamp(it).ok()) {
            self.clock.note_reply(date);
        }
        let status =
            StatusCode::try_from(response.status().as_u16()).unwrap_or(StatusCode::BadGateway);
        let headers = response.headers().iter().filter_map(|(name, value)| {
            Some((
                HeaderName::from(name.as_str().to_owned()),
                HeaderValue::from(value.to_str().ok()?.to_owned()),
            ))
        });
        let mut headers: HashMap<_, _> = headers.collect();
        if let Some(tier) = headers.remove(&HeaderName::from_static(TIER_HEADER)) {
            self.tier.get_or_init(|| tier.as_str().into());
        }
        let mut query = request.url().query_pairs();
        if query.any(|(name, value)| name == "comp" && value == "list") {
            let listing = without_tiers(&response.bytes().await.map_err(failed)?);
            let body = stream::iter([Ok(listing)]);
            return Ok(Response::new(status, headers.into(), Box::pin(body)));
        }
        let body = response.bytes_stream().map_err(failed);
        Ok(Response::new(status, headers.into(), Box::pin(body)))
    }
}
