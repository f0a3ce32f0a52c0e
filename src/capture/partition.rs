//! One partition's life: claim it, recover, copy, and release it.

use std::sync::Arc;
use std::time::Duration;

use super::checkpoint::{OwnedCheckpoint, announce_all, keep_announcing};
use super::context::{Capture, Context, Halt, RetryState};
use super::copier::{Copier, Outcome};
use super::progress::Activity;
use super::read::Prober;
use super::start::{Claimant, recover};
use super::{SharedProgress, Start};

/// How long after being told to stop a partition may go on announcing files.
const LAST_ANNOUNCEMENTS: Duration = Duration::from_secs(10);

/// Runs until it is finished or told to stop, through any fault. Dropping it at any point is safe.
pub(crate) async fn capture_partition(
    capture: Arc<Capture>,
    partition: String,
    start: Start,
    progress: SharedProgress,
    seed: [u8; 32],
) -> Outcome {
    let cx = Arc::new(Context::new(capture, partition, progress, seed));
    let mut claimant = Claimant::new(cx.clone(), start);
    while let Some(Ok(owned)) = cx.stop.run_until_cancelled(claimant.claim()).await {
        let prober = Prober::default();
        let ended = tokio::select! {
            biased;
            halt = owned.keep_renewing() => Err(halt),
            never = prober.keep_asking(&cx) => match never {},
            never = keep_announcing(&cx, &owned) => match never {},
            ended = work(&cx, &owned, &prober) => ended,
        };
        match ended {
            Ok(outcome) => {
                announce_last(&cx, &owned).await;
                // If this fails, the claim lapses by itself.
                let _ = owned.release().await;
                return outcome;
            }
            Err(Halt::Fenced) => *cx.progress.lock() = Default::default(),
            Err(_) => break,
        }
    }
    Outcome::Stopped
}

/// Whatever is left waits in the checkpoint for the next process, which may be a long time coming.
async fn announce_last(cx: &Context, owned: &OwnedCheckpoint) {
    let out_of_time = async {
        cx.stop.cancelled().await;
        tokio::time::sleep(LAST_ANNOUNCEMENTS).await;
    };
    tokio::select! {
        biased;
        drained = announce_all(cx, owned) => if let Err(fault) = drained {
            cx.observer.failed(&cx.partition, &fault, true);
        },
        () = out_of_time => {}
    }
}

async fn work(
    cx: &Arc<Context>,
    owned: &OwnedCheckpoint,
    prober: &Prober,
) -> Result<Outcome, Halt> {
    let began = cx.clock.now();
    let mut retries = RetryState::new(Activity::Recovering);
    loop {
        let attempt = async {
            // Whoever comes next can finish a recovery, and a silent hub must not hold up our exit.
            match cx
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
        let again = match attempt.await {
            Err(Halt::Recover) => retries.next_attempt(cx),
            Err(Halt::Stalled(fault)) => retries.note(cx, fault),
            ended => return ended,
        };
        cx.progress
            .lock()
            .faults
            .retain(|activity, _| !matches!(activity, Activity::Uploading | Activity::Reading));
        cx.rest_until(again).await;
        if cx.stop.is_cancelled() {
            return Ok(Outcome::Stopped);
        }
    }
}
