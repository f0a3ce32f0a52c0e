//! Announces each file at least once.
//!
//! A file's notice enters the checkpoint in the same swap that moves past the file. While nobody
//! takes them, full pages of notices move to blobs of their own, so that neither the checkpoint nor
//! our memory grows.

use async_trait::async_trait;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::context::{Context, Trouble};
use super::halt::Halt;
use super::ledger::Ledger;
use super::progress::Activity;
use crate::archive::EventRange;
use crate::fault::Fault;

const PAGE: usize = 16;

#[async_trait]
pub(crate) trait Announcer: Send + Sync {
    /// Ends in bounded time.
    async fn announce(&self, partition: &str, url: &str, notice: &Notice) -> Result<(), Fault>;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Notice {
    /// The file's intent, so every announcement of one file has the same.
    pub id: String,
    pub name: String,
    pub bytes: u64,
    pub events: Option<EventRange>,
    pub time: Timestamp,
}

/// In the checkpoint, and also the content of a page.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Outbox {
    pub notices: Vec<Notice>,
    older: Option<Page>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Page {
    /// Stored like a partition's checkpoint, under this name. It never changes.
    name: String,
    /// In it and in all older pages.
    count: u64,
}

impl Outbox {
    pub fn count(&self) -> u64 {
        self.older
            .as_ref()
            .map_or(0, |page| page.count)
            .saturating_add(self.notices.len() as u64)
    }

    pub fn is_empty(&self) -> bool {
        self.notices.is_empty() && self.older.is_none()
    }
}

pub(super) async fn make_room(cx: &Context, ledger: &Ledger) -> Result<(), Halt> {
    let outbox = ledger.outbox().await;
    if outbox.notices.len() < PAGE {
        return Ok(());
    }
    let page = Page {
        name: format!("{}.outbox/{:032x}", cx.partition, cx.nonce()),
        count: outbox.count(),
    };
    let content = bytes::Bytes::from(serde_json::to_vec(&outbox).map_err(|_| Halt::Recover)?);
    let write = || {
        cx.storage
            .swap_checkpoint(&page.name, content.clone(), None)
    };
    // Only an earlier attempt of ours can hold that name, so a rejection is as good.
    let _ = cx.retry(Activity::Uploading, write).await?;
    ledger
        .amend_outbox(|outbox| {
            *outbox = Outbox {
                notices: Vec::new(),
                older: Some(page),
            }
        })
        .await;
    Ok(())
}

pub(super) async fn keep_announcing(cx: &Context, ledger: &Ledger) -> std::convert::Infallible {
    let mut trouble = Trouble::new(Activity::Announcing);
    loop {
        match drain(cx, ledger).await {
            Ok(()) => {
                trouble.clear(cx);
                ledger.advanced.notified().await;
            }
            Err(fault) => tokio::time::sleep_until(trouble.note(cx, fault)).await,
        }
    }
}

/// Announces until the outbox is empty, or something fails.
pub(super) async fn drain(cx: &Context, ledger: &Ledger) -> Result<(), Fault> {
    let Some(announcer) = &cx.announcer else {
        return Ok(());
    };
    loop {
        let Outbox { notices, older } = ledger.outbox().await;
        if let Some(notice) = notices.first() {
            announcer
                .announce(&cx.partition, &cx.storage.url(&notice.name), notice)
                .await?;
            cx.progress.lock().faults.remove(&Activity::Announcing);
            ledger
                .amend_outbox(|outbox| outbox.notices.retain(|it| it.id != notice.id))
                .await;
        } else if let Some(page) = older {
            // Deleting the pages is how a user gives up on them.
            let stored = cx.storage.read_checkpoint(&page.name).await?;
            let loaded: Outbox = stored
                .and_then(|(content, _)| serde_json::from_slice(&content).ok())
                .unwrap_or_default();
            let take_in = |outbox: &mut Outbox| {
                if outbox.older.as_ref() == Some(&page) {
                    outbox.notices.extend(loaded.notices);
                    outbox.older = loaded.older;
                }
            };
            ledger.amend_outbox(take_in).await;
        } else {
            return Ok(());
        }
    }
}
