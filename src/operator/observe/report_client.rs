//! Fetches one worker's report.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use anyhow::ensure;
use serde::de::DeserializeOwned;

use crate::protocol::{OPERATOR_USER_AGENT, PORT, STATUS_PATH};

const TIMEOUT: Duration = Duration::from_secs(3);
/// Several times the report of a worker with 1,024 partitions.
const MAX_REPORT_BYTES: usize = 8 << 20;

pub(crate) struct ReportClient(reqwest::Client);

impl ReportClient {
    pub(crate) fn new() -> reqwest::Result<Self> {
        let client = reqwest::Client::builder()
            .user_agent(OPERATOR_USER_AGENT)
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .tls_certs_only([])
            .pool_max_idle_per_host(0)
            .timeout(TIMEOUT);
        client.build().map(Self)
    }

    pub(crate) async fn fetch<R: DeserializeOwned>(&self, address: IpAddr) -> anyhow::Result<R> {
        let url = format!("http://{}{STATUS_PATH}", SocketAddr::new(address, PORT));
        let mut response = self.0.get(url).send().await?.error_for_status()?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            body.extend_from_slice(&chunk);
            ensure!(
                body.len() <= MAX_REPORT_BYTES,
                "the report is over {MAX_REPORT_BYTES} bytes"
            );
        }
        Ok(serde_json::from_slice(&body)?)
    }
}
