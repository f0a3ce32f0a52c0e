//! What all of a worker's hubs share, and how each hub's parts are made from it.

use std::sync::{Arc, OnceLock};

use jiff::Timestamp;
use tokio::sync::{OnceCell, Semaphore, mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::catch_up::CatchUpCap;
use super::cleanup_policy::ListedPolicy;
use super::clock::SystemClock;
use super::destination::Stores;
use super::discovery::Listing;
use super::fault_log::FaultLog;
use super::first_run;
use super::observer::LoggingObserver;
use super::plan::Plan;
use super::settings::{hub_settings, validate};
use super::sharing::Share;
use super::state::WorkerState;
use super::webhook::Webhook;
use crate::azure::EventHubs;
use crate::capture::{
    CommittedFile, HubContext, MemoryBudget, Presence, ProcessContext, Source, Until,
};
use crate::fault::Fault;

/// Each takes a few connections to storage.
const STORAGE_CHECKS_AT_ONCE: usize = 8;

pub(super) struct Wiring {
    pub plan: Plan,
    pub worker: Arc<WorkerState>,
    pub process: Arc<ProcessContext>,
    pub event_hubs: EventHubs,
    pub stores: Stores,
    pub listing: watch::Sender<Listing>,
    pub log: Arc<FaultLog>,
    pub stop: CancellationToken,
    /// By our own clock.
    pub began: Timestamp,
    pub storage_checks: Semaphore,
    cap: Option<CatchUpCap>,
    webhook: Option<Webhook>,
    files: Option<mpsc::UnboundedSender<CommittedFile>>,
    first_run: OnceCell<Timestamp>,
}

impl Wiring {
    pub fn new(
        plan: Plan,
        worker: Arc<WorkerState>,
        files: Option<mpsc::UnboundedSender<CommittedFile>>,
        stop: CancellationToken,
    ) -> Result<Self, Fault> {
        let spec = &plan.spec;
        validate(spec)?;
        let event_hubs = plan.event_hubs(worker.shards, &worker.name)?;
        let webhook = Webhook::new(spec, plan.notification_secret.clone(), &plan.identity)?;
        let stores = plan.destination.open(spec, &plan.identity)?;
        let presence = Presence::new(stores.presences(), worker.name.clone(), rand::random());
        let memory = MemoryBudget::of(plan.memory_limit);
        let process = ProcessContext::new(Arc::new(SystemClock), presence, memory);
        Ok(Self {
            cap: (spec.throughput.catch_up_units).map(|it| CatchUpCap::new(it, worker.clone())),
            plan,
            worker,
            process: process.into(),
            event_hubs,
            stores,
            listing: watch::Sender::default(),
            log: Arc::default(),
            stop,
            began: Timestamp::now(),
            storage_checks: Semaphore::new(STORAGE_CHECKS_AT_ONCE),
            webhook,
            files,
            first_run: OnceCell::new(),
        })
    }

    /// For a run with an end, `fatal` takes the faults that end it, with their partition.
    pub fn hub_context(
        &self,
        name: &str,
        fatal: mpsc::UnboundedSender<(String, Fault)>,
    ) -> Result<HubContext, Fault> {
        let Plan { spec, until, .. } = &self.plan;
        let settings = hub_settings(spec, name, *until)?;
        self.worker.metrics.introduce(name);
        let event_hub = self.event_hubs.hub(name);
        let source: Arc<dyn Source> = match &self.cap {
            Some(cap) => Arc::new(cap.apply_to(name, event_hub)),
            None => Arc::new(event_hub),
        };
        let observer = LoggingObserver {
            hub: name.into(),
            worker: self.worker.clone(),
            log: self.log.clone(),
            files: self.files.clone(),
            fatal: (*until != Until::Stopped).then_some(fatal),
        };
        let policy = || Arc::new(ListedPolicy::new(self.worker.clone(), name)) as _;
        Ok(HubContext {
            settings,
            source,
            storage: self.stores.hub(name),
            announcer: (self.webhook.as_ref()).map(|it| Arc::new(it.for_hub(name)) as _),
            observer: Arc::new(observer),
            cleanup_policy: spec.namespace_resource_id().map(|_| policy()),
            active_since: OnceLock::new(),
            stop: self.stop.child_token(),
        })
    }

    pub fn share(&self, hub: &str) -> Share {
        let WorkerState { shard, shards, .. } = *self.worker;
        match self.plan.has_one_hub() {
            true => Share::of_only_hub(shard, shards),
            false => Share::of_hub_among_many(hub, shard, shards),
        }
    }

    /// A hub that was created after this time is new. A single `eventHub` never is.
    pub async fn resource_created(&self) -> Result<Option<Timestamp>, Fault> {
        let recall = || first_run::recall(&self.stores, &self.plan.name, self.began);
        match self.plan.creation_time {
            _ if self.plan.has_one_hub() => Ok(None),
            Some(time) => Ok(Some(time)),
            None => Ok(Some(*self.first_run.get_or_try_init(recall).await?)),
        }
    }
}
