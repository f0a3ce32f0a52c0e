//! Whether the memory limit is enough for this shard's partitions, and for events of their size.

use rand::seq::IndexedRandom;

use super::finding::{Finding, Subject};
use super::hub::try_link;
use crate::archive::Encoding;
use crate::capture::{MemoryBudget, Source};
use crate::fault::{Fault, Reason};
use crate::worker::plan::Plan;
use crate::worker::settings::encoding;
use crate::worker::state::WorkerState;

const FURTHER_SAMPLES: usize = 3;

/// The partitions that share one memory limit.
pub(super) struct Load<'a> {
    /// Of the hub that is being checked.
    pub of_hub: &'a [String],
    pub in_all_hubs: usize,
}

/// Judges by the smallest of a few newest events, so that one large event among small ones refuses
/// nothing. Only if `first_sample` is too large are more read.
pub(super) async fn refusal(
    plan: &Plan,
    hub: &dyn Source,
    limit: u64,
    load: Load<'_>,
    first_sample: u64,
) -> Option<Fault> {
    let judge = |bytes| shortfall(limit, encoding(plan.spec.encoding), load.in_all_hubs, bytes);
    let mut smallest = first_sample;
    let sampled = Vec::from_iter(load.of_hub.sample(&mut rand::rng(), FURTHER_SAMPLES));
    for partition in sampled {
        judge(smallest)?;
        smallest = smallest.min(try_link(hub, partition).await.unwrap_or(0));
    }
    judge(smallest)
}

/// For the busiest of the fewest workers that the resource allows.
pub(super) async fn of_resource(
    plan: &Plan,
    hub: &dyn Source,
    whole: Load<'_>,
    first_sample: u64,
) -> Finding {
    let workers = &plan.spec.workers;
    let stated = workers.resources.as_ref().and_then(|it| it.memory_limit());
    let stated = stated.and_then(|it| parse_size::parse_size(&it.0).ok());
    let limit = stated.unwrap_or(plan.memory_limit);
    let shards = usize::try_from(workers.min_replicas).unwrap_or(1).max(1);
    let load = Load {
        in_all_hubs: whole.in_all_hubs.div_ceil(shards),
        ..whole
    };
    match (refusal(plan, hub, limit, load, first_sample).await, stated) {
        (None, _) => Subject::Memory.passed(format!(
            "{} MiB is enough for events like the newest",
            limit >> 20
        )),
        (Some(fault), Some(_)) => Subject::Memory.failed(fault),
        (Some(fault), None) => Subject::Memory.unproved(format!(
            "unless the chart's default is higher, {}",
            fault.message
        )),
    }
}

/// Events may grow after the start. Capture then goes on, as stopping would be worse.
pub(in crate::worker) fn outgrown(plan: &Plan, worker: &WorkerState) -> Option<Fault> {
    let state = worker.lock();
    let sizes = state
        .partitions()
        .map(|it| it.read().ingress.mean_event_bytes() as u64);
    let partitions = state.partitions().count();
    let mean = sizes.sum::<u64>().checked_div(partitions as u64)?;
    shortfall(
        plan.memory_limit,
        encoding(plan.spec.encoding),
        partitions,
        mean,
    )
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
