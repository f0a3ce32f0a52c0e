//! Whether the memory limit is enough for this shard's partitions, and for events of their size.

use std::time::Duration;

use super::plan::Plan;
use super::state::WorkerState;
use crate::archive::Encoding;
use crate::capture::{HubContext, MemoryBudget, first_event_from};
use crate::fault::{Fault, Reason};

/// Up to this size the limit holds whatever was sampled. It is the most that a shared tier takes.
const LARGEST_USUAL_EVENT: u64 = 1 << 20;
const SAMPLED_PARTITIONS: usize = 4;
const SAMPLING_TIMEOUT: Duration = Duration::from_secs(10);

/// Only a limit that large events would break costs a look at the hub's newest ones.
pub(super) async fn refusal(plan: &Plan, hub: &HubContext, worker: &WorkerState) -> Option<Fault> {
    let all = hub.source.hub().await.ok()?.partitions;
    let ours: Vec<_> = all
        .iter()
        .skip(worker.shard as usize)
        .step_by(worker.shards as usize)
        .collect();
    let judge = |event_bytes| {
        shortfall(
            plan.memory_limit,
            hub.settings.encoding,
            ours.len(),
            event_bytes,
        )
    };
    judge(LARGEST_USUAL_EVENT)?;
    let sampled = ours.iter().take(SAMPLED_PARTITIONS).map(|id| async {
        let state = hub.source.partition(id).await.ok()?;
        let event = first_event_from(&*hub.source, id, state.end - 1, state)
            .await
            .ok()??;
        Some(event.size() as u64)
    });
    let sizes = tokio::time::timeout(SAMPLING_TIMEOUT, futures::future::join_all(sampled)).await;
    // The smallest, so that one large event among small ones refuses nothing.
    judge(
        sizes
            .unwrap_or_default()
            .into_iter()
            .map(Option::unwrap_or_default)
            .min()
            .unwrap_or(0),
    )
}

/// Events may grow after the start. Capture then goes on, as stopping would be worse.
pub(super) fn outgrown(plan: &Plan, hub: &HubContext, worker: &WorkerState) -> Option<Fault> {
    let state = worker.lock();
    let sizes = state
        .partitions
        .iter()
        .map(|(_, it)| it.read().ingress.mean_event_bytes() as u64);
    let partitions = state.partitions.len();
    let mean = sizes.sum::<u64>().checked_div(partitions as u64)?;
    shortfall(plan.memory_limit, hub.settings.encoding, partitions, mean)
}

fn shortfall(limit: u64, encoding: Encoding, partitions: usize, event_bytes: u64) -> Option<Fault> {
    let least = MemoryBudget::least_limit(encoding, partitions, event_bytes);
    let events = match event_bytes >> 10 {
        0 => String::new(),
        kib => format!(" with events of {kib} KiB"),
    };
    let message = format!(
        "{} MiB of memory is too little for {partitions} partitions{events}. Raise spec.workers.resources.limits.memory, or --memory-limit, to at least {} MiB, or use more workers",
        limit >> 20,
        least.div_ceil(1 << 20)
    );
    (limit < least).then(|| Fault::new(Reason::MemoryLimitTooLow, message))
}
