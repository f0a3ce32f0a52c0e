//! Runs a table's rounds on a thread of their own, one for each commit interval.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context as _, bail};
use backon::{BackoffBuilder, ExponentialBuilder};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::plan::TablePlan;
use super::report::TableState;
use super::wiring;
use crate::fault::{Fault, Reason};
use crate::table::{Context, Extent, Writer, find_partitions};

/// A call to storage may hang, and nothing is lost by leaving it.
const GRACE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// Loads until `stop`. After `finish` it ends once the table is complete and compacted, and only
/// then gives up on a fault that needs a person.
pub(crate) async fn run(
    plan: TablePlan,
    state: Arc<TableState>,
    stop: CancellationToken,
    finish: CancellationToken,
) -> anyhow::Result<()> {
    let (sender, outcome) = oneshot::channel();
    let (own_stop, own_finish) = (stop.clone(), finish.clone());
    on_own_thread(move || {
        let rounds = || {
            let runtime = wiring::runtime()?;
            let cx = wiring::context(&plan, &state, &runtime, own_stop);
            let interval =
                Duration::from_secs(plan.spec.commit_interval_in_seconds.unsigned_abs().into());
            let ended = cx.and_then(|cx| keep_loading(&cx, &state, interval, &own_finish));
            runtime.shutdown_background();
            anyhow::Ok(ended?)
        };
        let _ = sender.send(rounds());
    })?;
    let abandoned = async {
        stop.cancelled().await;
        tokio::time::sleep(GRACE).await;
    };
    let is_complete = tokio::select! {
        outcome = outcome => outcome.context("the table's thread failed, which is a bug. Please report it")??,
        () = abandoned => false,
    };
    if finish.is_cancelled() && !is_complete {
        bail!(
            "it was stopped before the table was complete. Run it again, and it goes on from there"
        );
    }
    Ok(())
}

/// With room for the kernel's and Avro's recursion in a build that isn't optimised.
pub(super) fn on_own_thread(work: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    let builder = std::thread::Builder::new().name("table".into());
    builder.stack_size(16 << 20).spawn(work).map(drop)
}

/// Whether it came to the end of a last round.
fn keep_loading(
    cx: &Arc<Context>,
    state: &TableState,
    interval: Duration,
    finish: &CancellationToken,
) -> Result<bool, Fault> {
    tracing::info!(
        shard = state.shard,
        shards = state.shards,
        "eventhub-capture {} loads the table at {}",
        env!("CARGO_PKG_VERSION"),
        cx.folder.path
    );
    let backoff = ExponentialBuilder::new()
        .with_max_delay(LONGEST_PAUSE)
        .with_jitter()
        .without_max_times();
    let (mut writer, mut pauses, mut logged) =
        (Writer::new(cx.clone())?, backoff.build(), BTreeSet::new());
    while !cx.stop.is_cancelled() {
        let (is_last, mut next) = (finish.is_cancelled(), Instant::now() + interval);
        let extent = if is_last {
            Extent::Last
        } else {
            Extent::Until(next)
        };
        let round = catch_unwind(AssertUnwindSafe(|| writer.round(extent)));
        if round.is_err() {
            writer = Writer::new(cx.clone())?;
            let message = "the table's writer panicked, and goes on from the log. Please report it, with the line above";
            state.set_fault(Fault::new(Reason::InternalError, message));
        } else if let Ok(Err(fault)) = round
            && fault.reason.needs_person()
        {
            state.set_other_fault(cx.blocking.wait(find_partitions(cx)).err());
        }
        let progress = cx.progress.lock().clone();
        let faults = Vec::from_iter(
            state
                .faults(&progress)
                .into_iter()
                .chain(progress.upkeep_fault),
        );
        let is_lasting =
            |it: &&Fault| it.reason.needs_person() || it.reason == Reason::ArchiveEmpty;
        match faults.iter().find(is_lasting) {
            Some(fault) if is_last => return Err(fault.clone()),
            _ if is_last && faults.is_empty() => return Ok(!cx.stop.is_cancelled()),
            _ => log_changes(&mut logged, faults),
        }
        if progress.fault.is_some() || is_last {
            next = Instant::now() + pauses.next().unwrap_or(LONGEST_PAUSE);
        } else {
            pauses = backoff.build();
        }
        cx.blocking.wait(async {
            tokio::select! {
                () = tokio::time::sleep_until(next.into()) => {}
                () = cx.stop.cancelled() => {}
                () = finish.cancelled(), if !is_last => {}
            }
        });
    }
    Ok(false)
}

/// Each fault once, and again when it has cleared.
fn log_changes(logged: &mut BTreeSet<Fault>, faults: Vec<Fault>) {
    let present = BTreeSet::from_iter(faults);
    let reasons = |faults: &BTreeSet<Fault>| BTreeSet::from_iter(faults.iter().map(|it| it.reason));
    for fault in present.difference(logged) {
        tracing::warn!("{fault}");
    }
    for reason in reasons(logged).difference(&reasons(&present)) {
        tracing::info!("{} has cleared", reason.name());
    }
    *logged = present;
}
