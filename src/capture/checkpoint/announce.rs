//! Announces each file at least once.
//!
//! A file's notice enters the checkpoint in the same swap that moves past the file. While nobody
//! takes them, full pages of notices move to blobs of their own, so that neither the checkpoint nor
//! our memory grows.

use super::outbox::{Outbox, OutboxPage};
use super::owned::OwnedCheckpoint;
use crate::capture::context::{Halt, PartitionContext, RetryState, retry};
use crate::capture::progress::Activity;
use crate::fault::Fault;

const PAGE: usize = 16;

pub(crate) async fn make_room_for_notice(
    cx: &PartitionContext,
    owned: &OwnedCheckpoint,
) -> Result<(), Halt> {
    let outbox = owned.outbox().await;
    if outbox.notices.len() < PAGE {
        return Ok(());
    }
    let page = OutboxPage {
        name: format!("{}.outbox/{:032x}", cx.partition, cx.nonce()),
        count: outbox.count(),
    };
    let content = bytes::Bytes::from(serde_json::to_vec(&outbox).map_err(Halt::bug)?);
    let write = || {
        cx.hub
            .storage
            .swap_checkpoint(&page.name, content.clone(), None)
    };
    // Only an earlier attempt of ours can hold that name, so a rejection is as good.
    let _ = retry(cx, Activity::Uploading, write).await?;
    owned
        .amend_outbox(|outbox| {
            *outbox = Outbox {
                notices: Vec::new(),
                older: Some(page),
            }
        })
        .await;
    Ok(())
}

pub(crate) async fn keep_announcing(
    cx: &PartitionContext,
    owned: &OwnedCheckpoint,
) -> std::convert::Infallible {
    let mut retries = RetryState::new(Activity::Announcing);
    loop {
        match announce_all(cx, owned).await {
            Ok(()) => {
                retries.clear(cx);
                owned.advanced.notified().await;
            }
            Err(fault) => tokio::time::sleep_until(retries.note(cx, fault)).await,
        }
    }
}

/// Announces until the outbox is empty, or something fails.
pub(crate) async fn announce_all(
    cx: &PartitionContext,
    owned: &OwnedCheckpoint,
) -> Result<(), Fault> {
    let Some(announcer) = &cx.hub.announcer else {
        return Ok(());
    };
    loop {
        let Outbox { notices, older } = owned.outbox().await;
        if let Some(notice) = notices.first() {
            announcer
                .announce(&cx.partition, &cx.hub.storage.url(&notice.name), notice)
                .await?;
            cx.progress.withdraw_fault(Activity::Announcing);
            owned
                .amend_outbox(|outbox| outbox.notices.retain(|it| it.id != notice.id))
                .await;
        } else if let Some(page) = older {
            // Deleting the pages is how a user gives up on them.
            let stored = cx.hub.storage.read_checkpoint(&page.name).await?;
            let loaded: Outbox = stored
                .and_then(|(content, _)| serde_json::from_slice(&content).ok())
                .unwrap_or_default();
            let take_in = |outbox: &mut Outbox| {
                if outbox.older.as_ref() == Some(&page) {
                    outbox.notices.extend(loaded.notices);
                    outbox.older = loaded.older;
                }
            };
            owned.amend_outbox(take_in).await;
        } else {
            return Ok(());
        }
    }
}
