//! What all resources' tasks share.

use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

use kube::runtime::events::Reporter;
use tokio::sync::Semaphore;

use super::labels::MANAGER;
use super::metrics::Metrics;
use super::observe::ReportClient;
use super::pacer::Pacer;
use super::settings::WorkerSettings;

/// The client's own limit is minutes long, to suit watches.
pub(super) const API_TIMEOUT: Duration = Duration::from_secs(30);
const CONCURRENT_APPLIES: usize = 8;

pub(crate) struct Context {
    pub client: kube::Client,
    pub settings: WorkerSettings,
    pub reporter: Reporter,
    pub metrics: Metrics,
    pub report_client: ReportClient,
    pub status_pacer: Pacer,
    /// Of every kind. Polls and routine writes slow down as it grows.
    pub resource_count: AtomicU32,
    /// Keeps a start with many resources from flooding the API server.
    pub applies: Semaphore,
    /// The Lease has been read, so the API server is within reach and accepts us.
    pub connected: AtomicBool,
}

impl Context {
    pub(super) fn new(
        client: kube::Client,
        settings: WorkerSettings,
        metrics: Metrics,
        identity: &str,
    ) -> anyhow::Result<Self> {
        Ok(Self {
            client,
            settings,
            reporter: Reporter {
                controller: MANAGER.into(),
                instance: Some(identity.into()),
            },
            metrics,
            report_client: ReportClient::new()?,
            status_pacer: Pacer::new(),
            resource_count: AtomicU32::new(0),
            applies: Semaphore::new(CONCURRENT_APPLIES),
            connected: AtomicBool::new(false),
        })
    }
}
