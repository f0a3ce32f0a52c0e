//! The last three steps of a file: intend, commit, advance.

use tokio::time::Instant;

use super::file::Sealed;
use crate::archive::{Cause, EventRange, FileDescription, Loss};
use crate::capture::checkpoint::{Advance, Intent, OwnedCheckpoint, make_room_for_notice};
use crate::capture::context::{Halt, Notice, PartitionContext, retry};
use crate::capture::progress::{Activity, CommittedFile};
use crate::fault::{Fault, Reason};
use crate::storage::Conditional;

/// What stands under a pending file's name.
pub(crate) struct Written {
    pub events: Option<EventRange>,
    pub bytes: u64,
}

/// Commits a file whose intent is in the checkpoint. If it may be someone else's commit, or our
/// blocks are gone, recovery takes over.
pub(crate) async fn commit_blob(
    cx: &PartitionContext,
    owned: &OwnedCheckpoint,
    pending: &Intent,
    file: Sealed,
) -> Result<Written, Halt> {
    let description = FileDescription {
        partition: &cx.partition,
        checkpoint_name: &cx.hub.settings.checkpoint_name,
        hub_created: owned.hub_created().await,
        intent: &pending.intent,
        window_start: pending.window.start,
        window_end: pending.window.end,
        events: file.events,
    };
    let metadata = description.metadata();
    // After a lost reply, the condition rejects the second attempt.
    let attempt = || {
        cx.hub
            .storage
            .commit(&pending.name, file.content.clone(), &metadata)
    };
    match retry(cx, Activity::Uploading, attempt).await? {
        Conditional::Done(()) => Ok(Written {
            events: file.events,
            bytes: file.bytes,
        }),
        Conditional::Rejected => Err(Halt::Stalled(rejected(&pending.name))),
    }
}

/// Once is normal, and goes unreported.
fn rejected(name: &str) -> Fault {
    let message = format!(
        "storage rejected the commit of {name}. If this lasts, check for another writer of that name, and the container's policies"
    );
    Fault::new(Reason::StorageUnreachable, message)
}

/// What is known of a file only to the process that read it first.
pub(crate) struct Observed {
    pub closed: Instant,
    pub late_events: u64,
    pub undecoded_events: u64,
}

impl Observed {
    pub fn nothing() -> Self {
        Self {
            closed: Instant::now(),
            late_events: 0,
            undecoded_events: 0,
        }
    }
}

/// Moves past a pending file. Whatever `written` lacks of it is recorded as lost.
pub(crate) async fn advance(
    cx: &PartitionContext,
    owned: &OwnedCheckpoint,
    pending: Intent,
    written: Option<Written>,
    (cause, observed): (Cause, Observed),
) -> Result<(), Halt> {
    let hub_created_time = owned.hub_created().await;
    let events = written.as_ref().and_then(|written| written.events);
    let missing = pending
        .events
        .map(|intended| intended.missing_from(events))
        .unwrap_or_default();
    let is_loss = !(cx.hub.settings.compacted && cause == Cause::Expired);
    let missing = missing.into_iter().filter(|_| is_loss).map(|range| Loss {
        first_sequence: *range.start(),
        last_sequence: Some(*range.end()),
        cause,
        detected_time: cx.now(),
        hub_created_time,
    });
    let notice = written
        .as_ref()
        .filter(|_| cx.hub.announcer.is_some())
        .map(|written| Notice {
            id: pending.intent,
            name: pending.name.clone(),
            bytes: written.bytes,
            events,
            time: cx.now(),
        });
    if notice.is_some() {
        make_room_for_notice(cx, owned).await?;
    }
    // An intent that stepped over an event may have been fulfilled by reading its whole span again.
    let is_whole =
        |span: &EventRange| span.last_sequence.abs_diff(span.first_sequence) < span.count;
    let is_archived = |loss: &Loss| {
        events.filter(is_whole).is_some_and(|span| {
            span.first_sequence <= loss.first_sequence
                && loss
                    .last_sequence
                    .is_some_and(|last| last <= span.last_sequence)
        })
    };
    let earlier = pending.losses.into_iter().filter(|loss| !is_archived(loss));
    let losses = missing.chain(earlier).collect();
    owned
        .advance(Advance {
            position: pending.next,
            losses,
            notice,
            new_hub: None,
        })
        .await?;
    if let Some(Written { bytes, .. }) = written {
        let file = CommittedFile {
            url: cx.hub.storage.url(&pending.name),
            name: pending.name,
            events: events.map_or(0, |span| span.count),
            late_events: observed.late_events,
            undecoded_events: observed.undecoded_events,
            bytes,
            trigger: pending.trigger,
            write_time: cx.now(),
            latency: observed.closed.elapsed(),
        };
        cx.hub.observer.committed(&cx.partition, &file);
        cx.progress.file_committed(file);
    }
    Ok(())
}
