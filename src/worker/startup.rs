//! Runs a worker: its shard, and what watches over all of its hubs.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::plan::Plan;
use super::shard::Shard;
use super::state::WorkerState;
use super::wiring::Wiring;
use super::{checks, clock, discovery, units};
use crate::capture::{CommittedFile, Until, backoff};

const STORAGE_PROBE_PERIOD: Duration = Duration::from_secs(30);
const SURVEY_PERIOD: Duration = Duration::from_secs(5);

/// Captures until `stop`, or until the plan's end. Only a run with an end gives up on a fault of
/// a hub or storage. The runtime must be single-threaded.
pub(crate) async fn run(
    plan: Plan,
    worker: Arc<WorkerState>,
    files: Option<mpsc::UnboundedSender<CommittedFile>>,
    stop: CancellationToken,
) -> anyhow::Result<()> {
    if files.is_none() {
        log_purpose(&plan, &worker);
    }
    let wiring = Arc::new(Wiring::new(plan, worker.clone(), files, stop)?);
    let plan = &wiring.plan;
    {
        let mut state = worker.lock();
        state.size_limit = plan.spec.size_limit_in_bytes.unsigned_abs();
        state.token_lifetime = plan.token_lifetime;
        state.has_one_hub = plan.has_one_hub();
    }
    let _units = units::spawn(plan, &worker);
    let watch = async {
        tokio::join!(
            discovery::keep_listing(plan, &worker, &wiring.listing),
            keep_probing_storage(&wiring),
            keep_watching_clock(&wiring),
            keep_surveying(&wiring),
            checks::reach_endpoint(&wiring),
        )
    };
    let is_finished = tokio::select! {
        finished = wiring.process.presence.beside(Shard::new(wiring.clone()).supervise()) => finished,
        (never, ..) = watch => match never {},
    };
    wiring.event_hubs.close().await;
    anyhow::ensure!(
        is_finished? || plan.until == Until::Stopped,
        "{}",
        unfinished(plan.until, &worker)
    );
    Ok(())
}

fn log_purpose(plan: &Plan, worker: &WorkerState) {
    let (source, container) = (&plan.spec.source, &plan.spec.destination.blob_container);
    let hubs = match plan.has_one_hub() {
        true => format!("event hub {}/{}", source.namespace, source.event_hub),
        false => format!(
            "event hubs {} of {}",
            source.event_hubs.join(", "),
            source.namespace
        ),
    };
    tracing::info!(
        shard = worker.shard,
        shards = worker.shards,
        "eventhub-capture {} archives {hubs}, with consumer group {}, to container {container}",
        env!("CARGO_PKG_VERSION"),
        source.consumer_group
    );
}

/// So that a container that has gone shows now, and not when a window ends. Once for all hubs.
async fn keep_probing_storage(wiring: &Wiring) -> Infallible {
    let (archive, worker) = (wiring.stores.archive(), &wiring.worker);
    // For a hub that is yet to be created. The checks of any other report what goes wrong here.
    let _ = wiring.resource_created().await;
    let mut pauses = None;
    loop {
        let pause = pauses.as_mut().and_then(Iterator::next);
        tokio::time::sleep(pause.unwrap_or(STORAGE_PROBE_PERIOD)).await;
        let probed = async {
            archive.look_up("eventhub-capture-probe").await?;
            wiring.resource_created().await
        };
        let Err(fault) = probed.await else {
            worker.set_faults(Vec::new());
            pauses = None;
            continue;
        };
        let explained = worker.lock().explain(&fault);
        worker.metrics.failed("", &explained);
        if pauses.is_some() {
            wiring.log.log_once(None, &explained);
            worker.set_faults(vec![fault]);
        }
        pauses.get_or_insert_with(|| backoff(rand::random()));
    }
}

async fn keep_watching_clock(wiring: &Wiring) -> Infallible {
    let (archive, worker) = (wiring.stores.archive(), &wiring.worker);
    loop {
        worker.lock().skew = clock::skew(&*archive);
        let clock_fault = worker.lock().clock_fault();
        if let Some(fault) = clock_fault {
            wiring.log.log_once(None, &fault);
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

/// For what takes a look at every partition: the size of events, and the end of a fault.
async fn keep_surveying(wiring: &Wiring) -> Infallible {
    let mut has_warned_of_memory = false;
    loop {
        tokio::time::sleep(SURVEY_PERIOD).await;
        if !has_warned_of_memory && let Some(fault) = checks::outgrown(&wiring.plan, &wiring.worker)
        {
            tracing::warn!("{fault}");
            has_warned_of_memory = true;
        }
        wiring.log.log_recoveries(&wiring.worker);
    }
}

fn unfinished(until: Until, worker: &WorkerState) -> String {
    let end = match until {
        Until::Time(time) => format!("reach {time}"),
        Until::CaughtUp | Until::Stopped => "catch up".into(),
    };
    let report = worker.report();
    let cause = report
        .problems()
        .next()
        .map(|it| format!(". The last fault was {}: {}", it.reason, it.message));
    format!(
        "it was stopped, and did not {end}. Run it again to go on from its checkpoints{}",
        cause.unwrap_or_default()
    )
}
