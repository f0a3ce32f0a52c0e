//! One partition's life: claim it, recover, copy, and release it.

use std::sync::Arc;
use std::time::Duration;

use super::Start;
use super::checkpoint::{OwnedCheckpoint, announce_all, keep_announcing, keep_up};
use super::context::{Halt, PartitionContext, RetryState};
use super::copier::{Copier, Outcome};
use super::progress::Activity;
use super::read::Prober;
use super::start::{Claimant, pass_empty_files, recover};
use super::write::await_storage;

/// How long after being told to stop a partition may go on announcing files.
const LAST_ANNOUNCEMENTS: Duration = Duration::from_secs(10);
/// The trouble may not be with the checkpoint's container, and a rollback needs released checkpoints.
const RELEASE_IN_TROUBLE: Duration = Duration::from_secs(5);

/// Runs until it is finished or told to stop, through any fault. Dropping it at any point is safe.
pub(crate) async fn capture_partition(cx: PartitionContext, start: Start) -> Outcome {
    let cx = Arc::new(cx);
    let mut claimant = Claimant::new(cx.clone(), start);
    while let Some(Ok(owned)) = cx.hub.stop.run_until_cancelled(claimant.claim()).await {
        let prober = Prober::default();
        let ended = tokio::select! {
            biased;
            halt = keep_up(&cx, &owned) => Err(halt),
            never = prober.keep_asking(&cx) => match never {},
            never = keep_announcing(&cx, &owned) => match never {},
            ended = work(&cx, &owned, &prober) => ended,
        };
        // If releasing fails, the claim lapses by itself.
        match ended {
            Ok(outcome) => {
                let _ = owned.store_deferred().await;
                announce_last(&cx, &owned).await;
                let _ = owned.release().await;
                return outcome;
            }
            Err(Halt::Fenced) => cx.progress.reset(),
            Err(_) => {
                let trouble = cx.progress.read().fault().cloned();
                let _ = tokio::time::timeout(RELEASE_IN_TROUBLE, owned.release()).await;
                // A release that succeeds has not mended it.
                if let Some(fault) = trouble {
                    cx.progress.report_fault(Activity::Recovering, fault);
                }
                let has_open_file = cx.progress.read().open_events > 0;
                return if has_open_file {
                    Outcome::Abandoned
                } else {
                    Outcome::Stopped
                };
            }
        }
    }
    Outcome::Stopped
}

/// Whatever is left waits in the checkpoint for the next process, which may be a long time coming.
async fn announce_last(cx: &PartitionContext, owned: &OwnedCheckpoint) {
    let out_of_time = async {
        cx.hub.stop.cancelled().await;
        tokio::time::sleep(LAST_ANNOUNCEMENTS).await;
    };
    tokio::select! {
        biased;
        drained = announce_all(cx, owned) => if let Err(fault) = drained {
            cx.hub.observer.failed(&cx.partition, &fault, true);
        },
        () = out_of_time => {}
    }
}

async fn work(
    cx: &Arc<PartitionContext>,
    owned: &OwnedCheckpoint,
    prober: &Prober,
) -> Result<Outcome, Halt> {
    let began = cx.now();
    let mut retries = RetryState::new(Activity::Recovering);
    loop {
        let attempt = async {
            pass_empty_files(cx, owned).await?;
            // Whoever comes next can finish a recovery, and a silent hub must not hold up our exit.
            match cx
                .hub
                .stop
                .run_until_cancelled(recover(cx, owned, prober))
                .await
            {
                Some(recovered) => recovered?,
                None => return Err(Halt::Abandoned),
            }
            Copier::new(cx, owned, prober, began)
                .await
                .run(&mut retries)
                .await
        };
        let ended = tokio::select! {
            biased;
            () = cx.must_give_way.notified() => None,
            ended = attempt => Some(ended),
        };
        let Some(ended) = ended else {
            await_storage(cx, owned).await?;
            continue;
        };
        let again = match ended {
            Err(Halt::Recover) => retries.next_attempt(cx),
            Err(Halt::Stalled(fault)) => retries.note(cx, fault),
            ended => return ended,
        };
        cx.progress.withdraw_fault(Activity::Uploading);
        cx.progress.withdraw_fault(Activity::Reading);
        cx.rest_until(again).await;
        if cx.hub.stop.is_cancelled() {
            return Ok(Outcome::Stopped);
        }
    }
}
