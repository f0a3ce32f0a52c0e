//! One partition's life: claim it, recover, copy, and release it.

use std::sync::Arc;
use std::time::Duration;

use super::claim::Claimant;
use super::context::{Capture, Context, Trouble};
use super::copier::Copier;
use super::halt::Halt;
use super::ledger::Ledger;
use super::probe::Prober;
use super::progress::Activity;
use super::recovery::recover;
use super::{SharedProgress, Start, outbox};

/// How long after being told to stop a partition may go on announcing files.
const LAST_ANNOUNCEMENTS: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// It reached the end that the settings ask for.
    Finished,
    Stopped,
}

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
    while let Some(Ok(ledger)) = cx.stop.run_until_cancelled(claimant.claim()).await {
        let prober = Prober::default();
        let ended = tokio::select! {
            biased;
            halt = ledger.keep_renewing() => Err(halt),
            never = prober.keep_asking(&cx) => match never {},
            never = outbox::keep_announcing(&cx, &ledger) => match never {},
            ended = work(&cx, &ledger, &prober) => ended,
        };
        match ended {
            Ok(outcome) => {
                announce_last(&cx, &ledger).await;
                // If this fails, the claim lapses by itself.
                let _ = ledger.release().await;
                return outcome;
            }
            Err(Halt::Fenced) => *cx.progress.lock() = Default::default(),
            Err(_) => break,
        }
    }
    Outcome::Stopped
}

/// Whatever is left waits in the checkpoint for the next process, which may be a long time coming.
async fn announce_last(cx: &Context, ledger: &Ledger) {
    let out_of_time = async {
        cx.stop.cancelled().await;
        tokio::time::sleep(LAST_ANNOUNCEMENTS).await;
    };
    tokio::select! {
        biased;
        drained = outbox::drain(cx, ledger) => if let Err(fault) = drained {
            cx.observer.failed(&cx.partition, &fault, true);
        },
        () = out_of_time => {}
    }
}

async fn work(cx: &Arc<Context>, ledger: &Ledger, prober: &Prober) -> Result<Outcome, Halt> {
    let began = cx.clock.now();
    let mut trouble = Trouble::new(Activity::Recovering);
    loop {
        let attempt = async {
            // Whoever comes next can finish a recovery, and a silent hub must not hold up our exit.
            match cx
                .stop
                .run_until_cancelled(recover(cx, ledger, prober))
                .await
            {
                Some(recovered) => recovered?,
                None => return Err(Halt::Abandoned),
            }
            Copier::new(cx, ledger, prober, began)
                .await
                .run(&mut trouble)
                .await
        };
        let again = match attempt.await {
            Err(Halt::Recover) => trouble.next_attempt(cx),
            Err(Halt::Stalled(fault)) => trouble.note(cx, fault),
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
