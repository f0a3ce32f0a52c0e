//! Brings a checkpoint to a state that reading can start from.

use std::sync::Arc;

use crate::archive::{Cause, EventRange, Loss, Stated};
use crate::capture::checkpoint::{Advance, Checkpoint, Intent, OwnedCheckpoint};
use crate::capture::context::{Halt, PartitionContext, ReadFrom, retry};
use crate::capture::progress::Activity;
use crate::capture::read::{Prober, Read, Reader};
use crate::capture::write::{
    FileInProgress, Observed, Written, advance, commit_blob, is_own_empty_file, name_conflict,
};
use crate::fault::{Fault, Reason};

/// Settles any pending file, and moves to the present hub if it has been recreated.
pub(crate) async fn recover(
    cx: &Arc<PartitionContext>,
    owned: &OwnedCheckpoint,
    prober: &Prober,
) -> Result<(), Halt> {
    let hub = retry(cx, Activity::Asking, || cx.hub.source.hub()).await?;
    let checkpoint = owned.checkpoint().await;
    let recreated = hub.created != checkpoint.hub_created_time;
    if let Some(intent) = checkpoint.pending {
        settle(cx, owned, prober, intent, recreated).await?;
    }
    if recreated {
        let position = owned.checkpoint().await.position;
        let loss = Loss {
            first_sequence: position.next_sequence,
            last_sequence: None,
            cause: Cause::HubRecreated,
            detected_time: cx.now(),
            hub_created_time: checkpoint.hub_created_time,
        };
        owned
            .advance(Advance {
                position: position.in_new_hub(),
                losses: vec![loss],
                new_hub: Some(hub.created),
                notice: None,
            })
            .await?;
    }
    Ok(())
}

async fn settle(
    cx: &Arc<PartitionContext>,
    owned: &OwnedCheckpoint,
    prober: &Prober,
    intent: Intent,
    recreated: bool,
) -> Result<(), Halt> {
    let mut observed = Observed::nothing();
    let written = match retry(cx, Activity::Uploading, || {
        cx.hub.storage.look_up(&intent.name)
    })
    .await?
    {
        Some(blob) if Stated(&blob.metadata).intent() == Some(&intent.id) => Some(Written {
            events: Stated(&blob.metadata).events(),
            bytes: blob.bytes,
        }),
        // Nobody can commit this intent now, so it is safe to forget. An empty file of ours needs no
        // intent, so one from a process that was fenced or has died can land at any time.
        Some(blob) if is_own_empty_file(cx, Stated(&blob.metadata)) => {
            let pass_name = |checkpoint: &mut Checkpoint| {
                checkpoint.pending = None;
                checkpoint.position.name_time = intent.next.name_time;
            };
            return owned.write(pass_name).await;
        }
        Some(_) if would_name_differently(cx, &intent) => {
            return owned.write(|checkpoint| checkpoint.pending = None).await;
        }
        Some(blob)
            if Stated(&blob.metadata).checkpoint_name()
                == Some(&cx.hub.settings.checkpoint_name) =>
        {
            return Err(Halt::Stalled(own_name_conflict(cx, &intent.name)));
        }
        Some(_) => return Err(Halt::Stalled(name_conflict(&intent.name))),
        None => {
            let mut file = FileInProgress::new(cx.clone(), intent.name.clone(), intent.encoding);
            file.must_stay_whole();
            if let Some(span) = intent.events
                && !recreated
            {
                let from = ReadFrom::Sequence(span.first_sequence);
                let created = owned.hub_created().await;
                let reader = Reader::new(
                    cx.clone(),
                    created,
                    from,
                    span.first_sequence,
                    prober.subscribe(),
                );
                read_again(reader, span, &mut file).await?;
            }
            observed.undecoded_events = file.undecoded_events;
            // With no survivor, an empty file would be a lie.
            if file.events.is_some() || intent.events.is_none() {
                Some(commit_blob(cx, owned, &intent, file.seal().await?).await?)
            } else {
                None
            }
        }
    };
    let cause = if recreated {
        Cause::HubRecreated
    } else {
        Cause::Expired
    };
    advance(cx, owned, intent, written, (cause, observed)).await
}

fn would_name_differently(cx: &PartitionContext, intent: &Intent) -> bool {
    let name = intent.next.name_time.map(|time| {
        cx.hub
            .settings
            .names
            .name(&cx.partition, time, cx.hub.settings.encoding)
    });
    name.is_some_and(|name| name != intent.name)
}

/// Reads what survives of `span` into `file`.
async fn read_again(
    mut reader: Reader,
    span: EventRange,
    file: &mut FileInProgress,
) -> Result<(), Halt> {
    // A new hub might never reach the span's end, and no link would say so.
    reader.expect_through(span.last_sequence);
    loop {
        let reached = match reader.next().await? {
            Read::Events(events) => {
                let reached = events.last().map(|event| event.sequence);
                for event in events
                    .into_iter()
                    .take_while(|event| event.sequence <= span.last_sequence)
                {
                    file.push(event).await?;
                }
                reached
            }
            Read::Probed(answer) if answer.state.first > span.last_sequence => {
                return reader.confirm_hub().await;
            }
            Read::MakeRoom => {
                file.stage_early().await?;
                None
            }
            Read::Attached | Read::Probed(_) | Read::HubMissing => None,
        };
        if reached >= Some(span.last_sequence) {
            return Ok(());
        }
    }
}

fn own_name_conflict(cx: &PartitionContext, name: &str) -> Fault {
    let message = format!(
        "{name} was written by a capture with this checkpoint name, but not under this checkpoint, and is never overwritten. \
 If the checkpoint was lost or restored: allow listing the container, suspend capture, delete {}.json in the checkpoint container, and resume",
        cx.partition
    );
    Fault::new(Reason::NameConflict, message)
}
