//! What an owner does between files: it looks for a rival when there was a knock, and now and then
//! writes down how far it has come.

use std::time::Duration;

use tokio::time::sleep_until;

use super::format::Checkpoint;
use super::owned::OwnedCheckpoint;
use crate::capture::context::{BEAT, Halt, PartitionContext};
use crate::capture::progress::Activity;

/// Storage bills each write, and most partitions are quiet.
const AT_REST: Duration = Duration::from_secs(3600);
/// How long the step past a file waits for the next file's intent. It holds back status and notices.
const LONGEST_DEFERRAL: Duration = Duration::from_secs(1);

/// For as long as we own the partition.
pub(crate) async fn keep_up(cx: &PartitionContext, owned: &OwnedCheckpoint) -> Halt {
    tokio::select! {
        biased;
        halt = follow_news(cx, owned) => halt,
        halt = end_deferrals(owned) => halt,
    }
}

async fn end_deferrals(owned: &OwnedCheckpoint) -> Halt {
    loop {
        match owned.deferred_since().await {
            None => owned.deferred.notified().await,
            Some(since) if since.elapsed() < LONGEST_DEFERRAL => {
                sleep_until(since + LONGEST_DEFERRAL).await;
            }
            Some(_) if let Err(halt) = owned.store_deferred().await => return halt,
            Some(_) => {}
        }
    }
}

async fn follow_news(cx: &PartitionContext, owned: &OwnedCheckpoint) -> Halt {
    let mut news = cx.process.presence.news();
    let mut knocks = owned.knocks_at_claim;
    loop {
        let latest = news.borrow_and_update().clone();
        match latest.fault {
            Some(fault) if cx.progress.report_fault(Activity::Showing, fault.clone()) => {
                cx.hub.observer.failed(&cx.partition, &fault, true);
            }
            Some(_) => {}
            None => cx.progress.withdraw_fault(Activity::Showing),
        }
        let was_knocked = std::mem::replace(&mut knocks, latest.knocks) != latest.knocks;
        if let Err(halt) = attend(owned, was_knocked).await {
            return halt;
        }
        let _ = tokio::time::timeout(BEAT, news.changed()).await;
    }
}

/// A write is also what tells a rival's change from a late one of our own.
async fn attend(owned: &OwnedCheckpoint, was_knocked: bool) -> Result<(), Halt> {
    if (was_knocked && owned.has_changed().await?) || owned.compare(is_due).await {
        owned.write(|_| ()).await?;
    }
    Ok(())
}

/// Closed windows and announced files can wait, since a successor works them out again or repeats
/// a few. Events that were passed over may have expired by then, and would pass for a loss.
fn is_due(stored: &Checkpoint, held: &Checkpoint, age: Duration) -> bool {
    let (was, is) = (&stored.position, &held.position);
    let is_worth_keeping = was.next_sequence != is.next_sequence
        || was.closed_time.is_some() != is.closed_time.is_some()
        || stored.outbox.older != held.outbox.older;
    age >= if is_worth_keeping { BEAT } else { AT_REST }
}
