//! Finds the hub's partitions, and keeps one task on each that is ours.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::{mpsc, watch};
use tokio::task::{AbortHandle, JoinSet};
use tokio_util::sync::CancellationToken;

use super::catch_up::Capped;
use super::clock::SystemClock;
use super::observer::LoggingObserver;
use super::settings::capture_settings;
use super::state::WorkerState;
use super::webhook::Webhook;
use super::{Plan, checks, clock};
use crate::capture::{
    CommittedFile, HubContext, MemoryBudget, Outcome, PartitionContext, ProcessContext,
    SharedProgress, Source, Start, Until, backoff, capture_partition,
};
use crate::fault::Fault;
use crate::protocol::FLUSH_SECONDS;

const RELIST: Duration = Duration::from_secs(30);

/// Captures until `stop`, or until the plan's end. Only a run with an end gives up on a fault of
/// the hub or storage. The runtime must be single-threaded.
pub(crate) async fn run(
    plan: Plan,
    worker: Arc<WorkerState>,
    files: Option<mpsc::UnboundedSender<CommittedFile>>,
    stop: CancellationToken,
) -> anyhow::Result<()> {
    let settings = capture_settings(&plan.spec, plan.until)?;
    worker.lock().size_limit = settings.size_limit;
    let event_hub = plan.source(worker.shards, &worker.name)?;
    let source: Arc<dyn Source> = match plan.spec.throughput.catch_up_units {
        Some(units) => Arc::new(Capped::new(event_hub, units, worker.clone())),
        None => Arc::new(event_hub),
    };
    let (fatal, fatal_faults) = mpsc::unbounded_channel();
    let fatal = (plan.until != Until::Stopped).then_some(fatal);
    let (budget, budgets) = watch::channel(MemoryBudget::of(plan.memory_limit, 1));
    let (storage, webhook) = (
        plan.destination.open(&plan.spec, &plan.identity)?,
        Webhook::new(&plan.spec, plan.notification_secret.clone())?,
    );
    let process = ProcessContext::new(Arc::new(SystemClock), worker.name.clone(), budgets, stop);
    let hub = Arc::new(HubContext {
        settings,
        source,
        storage,
        announcer: webhook.map(|webhook| Arc::new(webhook) as _),

        observer: Arc::new(LoggingObserver {
            worker: worker.clone(),
            files,
            fatal,
            logged: Default::default(),
        }),
        active_since: OnceLock::new(),
    });
    let _units = super::units::spawn(&plan, &worker);
    let start = plan.start(Timestamp::now());
    if pass_checks(&plan, &hub, &worker, &process.stop)
        .await?
        .is_break()
    {
        hub.source.close().await;
        return Ok(());
    }
    let shard = Shard {
        process: process.into(),
        hub,
        worker,
        budget,
        memory_limit: plan.memory_limit,
        start,
        start_drifts: plan.start_drifts(),
        tasks: JoinSet::new(),
        handles: HashMap::new(),
    };
    shard.supervise(fatal_faults).await
}

/// Claiming a partition fences whoever has it, so a worker that can't do the work must not claim.
async fn pass_checks(
    plan: &Plan,
    hub: &HubContext,
    worker: &WorkerState,
    stop: &CancellationToken,
) -> anyhow::Result<ControlFlow<()>> {
    let mut pauses = backoff(rand::random());
    loop {
        let Some(faults) = stop.run_until_cancelled(checks::at_start(plan, hub)).await else {
            return Ok(ControlFlow::Break(()));
        };
        let skew = clock::skew(&*hub.storage);
        let faults: Vec<_> = faults
            .into_iter()
            .map(|fault| clock::blame(fault, skew, plan.token_lifetime))
            .collect();
        worker.lock().clock_fault = skew.and_then(clock::skew_fault);
        worker.set_faults(faults.clone());
        if faults.is_empty() {
            return Ok(ControlFlow::Continue(()));
        }
        if plan.until != Until::Stopped && faults.iter().any(|it| it.reason.needs_person()) {
            let lines: Vec<_> = faults.iter().map(Fault::to_string).collect();
            anyhow::bail!(lines.join("\n"));
        }
        faults
            .iter()
            .for_each(|fault| hub.observer.failed("", fault, true));
        stop.run_until_cancelled(tokio::time::sleep(pauses.next().unwrap_or(RELIST)))
            .await;
    }
}

struct Shard {
    process: Arc<ProcessContext>,
    hub: Arc<HubContext>,
    worker: Arc<WorkerState>,
    budget: watch::Sender<MemoryBudget>,
    memory_limit: u64,
    start: Start,
    start_drifts: bool,
    tasks: JoinSet<Outcome>,
    handles: HashMap<String, AbortHandle>,
}

impl Shard {
    async fn supervise(
        mut self,
        mut fatal_faults: mpsc::UnboundedReceiver<(String, Fault)>,
    ) -> anyhow::Result<()> {
        let (hub, worker) = (self.hub.clone(), self.worker.clone());
        let (lists, mut listed) = watch::channel(Vec::new());
        let (resumed, start_drifts) = (OnceLock::new(), self.start_drifts);
        let mut discovery = std::pin::pin!(async {
            tokio::join!(
                keep_listing(&hub, &worker, &lists, start_drifts.then_some(&resumed)),
                await_first_event(&hub, &worker, lists.subscribe())
            )
            .0
        });
        let mut first_fault = None;
        loop {
            tokio::select! {
                biased;
                () = self.process.stop.cancelled() => break,
                never = &mut discovery => match never {},
                Ok(()) = listed.changed() => self.adopt(&listed.borrow_and_update(), resumed.get() == Some(&true)),
                Some((partition, fault)) = fatal_faults.recv() => {
                    first_fault.get_or_insert(fault);
                    // The other partitions may yet finish.
                    self.handles.get(&partition).inspect(|task| task.abort());
                    if self.handles.is_empty() {
                        break;
                    }
                }
                Some(ended) = self.tasks.join_next() => {
                    if ended.is_err_and(|error| error.is_panic()) {
                        anyhow::bail!("a partition's task panicked, which is a bug. Nothing is lost: start again, and report it");
                    }
                    if self.tasks.is_empty() {
                        break;
                    }
                }
            }
        }
        let flushed = tokio::time::timeout(Duration::from_secs(FLUSH_SECONDS.into()), async {
            while self.tasks.join_next().await.is_some() {}
        });
        if flushed.await.is_err() {
            tracing::warn!(
                "stopping before every open file is committed; their events will be read again"
            );
        }
        self.tasks.shutdown().await;
        hub.source.close().await;
        first_fault.map_or(Ok(()), |fault| Err(fault.into()))
    }

    fn adopt(&mut self, partitions: &[String], resumed: bool) {
        let ours: Vec<&String> = partitions
            .iter()
            .enumerate()
            .filter(|(index, _)| is_ours(&self.worker, *index))
            .map(|(_, id)| id)
            .collect();
        self.budget
            .send_replace(MemoryBudget::of(self.memory_limit, ours.len()));
        let mut state = self.worker.lock();
        // A partition that appears while we run, or did since an earlier run, is new, and all of it is ours to archive.
        let is_awaited = matches!(self.start, Start::Time(time) if time > Timestamp::now());
        let start = if (state.partition_count.is_none() && !resumed) || is_awaited {
            self.start
        } else {
            Start::FirstEvent
        };
        state.partition_count = u32::try_from(partitions.len()).ok();
        // A hub that was created again may have fewer.
        state.partitions.retain(|(id, _)| ours.contains(&id));
        self.handles
            .extract_if(|id, _| !ours.contains(&id))
            .for_each(|(_, task)| task.abort());
        for id in ours {
            self.handles.entry(id.clone()).or_insert_with(|| {
                let progress = SharedProgress::default();
                state.partitions.push((id.clone(), progress.clone()));
                let (process, hub) = (self.process.clone(), self.hub.clone());
                let cx = PartitionContext::new(process, hub, id.clone(), progress, rand::random());
                self.tasks.spawn(capture_partition(cx, start))
            });
        }
        tracing::debug!(
            "capturing {} of {} partitions",
            self.handles.len(),
            partitions.len()
        );
    }
}

fn is_ours(worker: &WorkerState, index: usize) -> bool {
    index % worker.shards as usize == worker.shard as usize
}

/// Before the first list, `resumed` is told whether an earlier process has left a checkpoint.
async fn keep_listing(
    hub: &HubContext,
    worker: &WorkerState,
    lists: &watch::Sender<Vec<String>>,
    resumed: Option<&OnceLock<bool>>,
) -> std::convert::Infallible {
    let mut pauses = None;
    loop {
        let has_started = !lists.borrow().is_empty();
        let listed = async {
            let state = hub.source.hub().await?;
            // So that a wrong container shows now, and not when the first window ends.
            hub.storage.look_up("eventhub-hub-probe").await?;
            if let Some((resumed, first)) = resumed.zip(state.partitions.first())
                && !has_started
            {
                let checkpoint = hub.storage.read_checkpoint(first).await?;
                resumed.get_or_init(|| checkpoint.is_some());
            }
            Ok::<_, Fault>(state.partitions)
        };
        let pause = match listed.await {
            Ok(partitions) => {
                worker.set_faults(Vec::new());
                lists.send_if_modified(|known| {
                    std::mem::replace(known, partitions.clone()) != partitions
                });
                pauses = None;
                RELIST
            }
            Err(fault) => {
                let reported = pauses.is_some() || !has_started;
                hub.observer.failed("", &fault, reported);
                worker.set_faults(reported.then_some(fault).into_iter().collect());
                pauses
                    .get_or_insert_with(|| backoff(rand::random()))
                    .next()
                    .unwrap_or(RELIST)
            }
        };
        tokio::time::sleep(pause).await;
    }
}

/// Empty files begin with the hub's first event, which may go to another shard's partition.
async fn await_first_event(
    hub: &HubContext,
    worker: &WorkerState,
    mut lists: watch::Receiver<Vec<String>>,
) {
    if worker.shards == 1 || lists.changed().await.is_err() {
        return;
    }
    loop {
        let partitions = lists.borrow().clone();
        for (_, id) in partitions
            .iter()
            .enumerate()
            .filter(|(index, _)| !is_ours(worker, *index))
        {
            if hub.active_since.get().is_some()
                || hub
                    .source
                    .partition(id)
                    .await
                    .is_ok_and(|state| state.end > 0)
            {
                hub.active_since.get_or_init(Timestamp::now);
                return;
            }
        }
        tokio::time::sleep(RELIST / 3).await;
    }
}
