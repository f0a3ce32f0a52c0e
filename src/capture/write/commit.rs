//! The four steps that put a file in the archive exactly once: stage, intend, commit and advance.
//!
//! A process may die between any two. Recovery finds the intent, and goes on from step 3.
//! In a backlog, one swap is step 4 of a file and step 2 of the next.
//! An empty file can hold no event twice, so step 3 is enough for it.

use tokio::time::Instant;

use super::blocks::is_own_empty_file;
use super::file::{FileInProgress, Sealed};
use crate::archive::{Cause, EventRange, FileDescription, Loss, Stated};
use crate::capture::checkpoint::{Advance, Intent, OwnedCheckpoint, make_room_for_notice};
use crate::capture::context::{Halt, Notice, PartitionContext, retry};
use crate::capture::progress::{Activity, CommittedFile};
use crate::capture::window::{Trigger, Window};
use crate::fault::{Fault, Reason};
use crate::storage::Conditional;

/// What stands under a pending file's name.
pub(crate) struct Written {
    pub events: Option<EventRange>,
    pub bytes: u64,
}

impl Written {
    fn of(file: &Sealed) -> Self {
        Self {
            events: file.events,
            bytes: file.bytes,
        }
    }
}

/// Takes a file through all four steps.
pub(super) async fn commit_file(
    cx: &PartitionContext,
    owned: &OwnedCheckpoint,
    file: FileInProgress,
    intent: Intent,
    late_events: u64,
) -> Result<(), Halt> {
    let observed = Observed {
        late_events,
        undecoded_events: file.undecoded_events,
        ..Observed::nothing()
    };
    // 1. Stage the rest of its blocks. Nobody sees them, so a crash here leaves no trace.
    let file = file.seal().await?;
    // 2. Intend: from here on, whoever owns the partition must settle this very file first.
    owned
        .write(|checkpoint| checkpoint.pending = Some(intent.clone()))
        .await?;
    // 3. Commit the blob, unless its name is taken.
    let written = commit_blob(cx, owned, &intent, file).await?;
    // 4. Advance the checkpoint past it.
    if !(intent.losses.is_empty() && is_followed_soon(cx, &intent)) {
        return advance(cx, owned, intent, Some(written), (Cause::Expired, observed)).await;
    }
    let notice = notice_of(cx, owned, &intent, &written).await?;
    owned.advance_later(intent.next, notice).await;
    report(cx, (intent.name, intent.trigger), written, observed);
    Ok(())
}

/// Whether the next window has ended too, so that its file need not wait for events.
fn is_followed_soon(cx: &PartitionContext, intent: &Intent) -> bool {
    let next = Window::holding(intent.window.end, cx.hub.settings.interval_seconds);
    intent.trigger != Trigger::Shutdown && next.end <= cx.now()
}

/// For an `intent` that is not in the checkpoint. False if a stranger's blob has the name.
pub(super) async fn commit_empty_file(
    cx: &PartitionContext,
    owned: &OwnedCheckpoint,
    file: FileInProgress,
    intent: Intent,
) -> Result<bool, Halt> {
    let (observed, file) = (Observed::nothing(), file.seal().await?);
    if put(cx, owned, &intent, &file).await? == Conditional::Rejected {
        let look_up = || cx.hub.storage.look_up(&intent.name);
        let Some(blob) = retry(cx, Activity::Uploading, look_up).await? else {
            return Ok(false);
        };
        let stated = Stated(&blob.metadata);
        if stated.intent() != Some(&intent.id) {
            let is_own = is_own_empty_file(cx, stated);
            if is_own {
                // It is of another row, and a successor's search would end at it.
                owned.end_empty_file(&intent.next).await;
                owned.write(|_| ()).await?;
            }
            return Ok(is_own);
        }
    }
    owned.end_empty_file(&intent.next).await;
    report(
        cx,
        (intent.name, intent.trigger),
        Written::of(&file),
        observed,
    );
    Ok(true)
}

/// Step 3, for a file whose intent is in the checkpoint. If it may be someone else's commit, or our
/// blocks are gone, recovery takes over.
pub(crate) async fn commit_blob(
    cx: &PartitionContext,
    owned: &OwnedCheckpoint,
    intent: &Intent,
    file: Sealed,
) -> Result<Written, Halt> {
    match put(cx, owned, intent, &file).await? {
        Conditional::Done(()) => Ok(Written::of(&file)),
        Conditional::Rejected => Err(Halt::Stalled(rejected(&intent.name))),
    }
}

async fn put(
    cx: &PartitionContext,
    owned: &OwnedCheckpoint,
    intent: &Intent,
    file: &Sealed,
) -> Result<Conditional, Halt> {
    let description = FileDescription {
        partition: &cx.partition,
        checkpoint_name: &cx.hub.settings.checkpoint_name,
        hub_created: owned.hub_created().await,
        intent: &intent.id,
        window_start: intent.window.start,
        window_end: intent.window.end,
        events: file.events,
        crc64: file.crc64,
    };
    let metadata = description.metadata();
    // After a lost reply, the condition rejects the second attempt.
    let attempt = || {
        cx.hub
            .storage
            .commit(&intent.name, file.content.clone(), &metadata)
    };
    retry(cx, Activity::Uploading, attempt).await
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

/// Step 4: moves past a pending file. Whatever `written` lacks of it is recorded as lost.
pub(crate) async fn advance(
    cx: &PartitionContext,
    owned: &OwnedCheckpoint,
    intent: Intent,
    written: Option<Written>,
    (cause, observed): (Cause, Observed),
) -> Result<(), Halt> {
    let hub_created_time = owned.hub_created().await;
    let events = written.as_ref().and_then(|written| written.events);
    let missing = intent
        .events
        .map(|intended| intended.missing_from(events))
        .unwrap_or_default();
    let is_loss = missing.is_empty() || cause != Cause::Expired || !owned.is_compacted().await?;
    let missing = missing.into_iter().filter(|_| is_loss).map(|range| Loss {
        first_sequence: *range.start(),
        last_sequence: Some(*range.end()),
        cause,
        detected_time: cx.now(),
        hub_created_time,
    });
    let notice = match &written {
        Some(written) => notice_of(cx, owned, &intent, written).await?,
        None => None,
    };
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
    let earlier = intent.losses.into_iter().filter(|loss| !is_archived(loss));
    let losses = missing.chain(earlier).collect();
    owned
        .advance(Advance {
            position: intent.next,
            losses,
            notice,
            new_hub: None,
        })
        .await?;
    if let Some(written) = written {
        report(cx, (intent.name, intent.trigger), written, observed);
    }
    Ok(())
}

/// If files are announced. The outbox then has room for it.
async fn notice_of(
    cx: &PartitionContext,
    owned: &OwnedCheckpoint,
    intent: &Intent,
    written: &Written,
) -> Result<Option<Notice>, Halt> {
    if cx.hub.announcer.is_none() {
        return Ok(None);
    }
    let notice = Notice {
        id: intent.id.clone(),
        name: intent.name.clone(),
        bytes: written.bytes,
        events: written.events,
        time: cx.now(),
    };
    make_room_for_notice(cx, owned).await?;
    Ok(Some(notice))
}

fn report(
    cx: &PartitionContext,
    (name, trigger): (String, Trigger),
    written: Written,
    observed: Observed,
) {
    let file = CommittedFile {
        url: cx.hub.storage.url(&name),
        name,
        events: written.events.map_or(0, |span| span.count),
        late_events: observed.late_events,
        undecoded_events: observed.undecoded_events,
        bytes: written.bytes,
        trigger,
        write_time: cx.now(),
        latency: observed.closed.elapsed(),
    };
    cx.hub.observer.committed(&cx.partition, &file);
    cx.progress.file_committed(file);
}
