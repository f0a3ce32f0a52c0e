//! Opens a table's storage, and gives its writer all that it works with.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use async_trait::async_trait;
use bytes::Bytes;
use jiff::Timestamp;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

use super::plan::{TablePlan, TableStorage};
use super::report::TableState;
use crate::azure::{BlobContainer, Section};
use crate::fault::{Fault, Reason};
use crate::storage::{ArchiveReader, Depth, Folder, FolderTable, Page, Retrying, TableStore};
use crate::table::{Blocking, Checkpoints, Context, Source, TableFolder};
use crate::worker::destination::{Destination, access};

/// Its own, so that a table's calls and checksums never hold up a capture in the same process.
pub(super) fn runtime() -> std::io::Result<Runtime> {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    builder
        .worker_threads(1)
        .max_blocking_threads(4)
        .enable_all()
        .build()
}

pub(super) fn context(
    plan: &TablePlan,
    state: &TableState,
    runtime: &Runtime,
    stop: CancellationToken,
) -> Result<Arc<Context>, Fault> {
    Ok(Arc::new(Context {
        settings: plan.settings(state.shard, state.shards)?,
        source: source(plan, state)?,
        folder: TableFolder {
            store: Arc::new(Retrying(table_store(plan)?)),
            path: plan.spec.table.path.clone(),
        },
        blocking: Blocking(Some(runtime.handle().clone())),
        clock: Box::new(Timestamp::now),
        progress: state.progress.clone(),
        stop,
    }))
}

fn source(plan: &TablePlan, state: &TableState) -> Result<Source, Fault> {
    let archive = plan.archive();
    let destination = match &plan.storage {
        TableStorage::Folder(root) => Destination::Folder(root.clone()),
        TableStorage::Accounts(secrets) => Destination::Storage {
            archive: secrets.archive.clone()?,
            checkpoints: secrets.checkpoints.clone(),
        },
    };
    let stores = plan
        .capture
        .as_ref()
        .map(|it| destination.open(it, &plan.identity));
    let stores = stores.transpose()?;
    let reader: Arc<dyn ArchiveReader> = match (&stores, &destination) {
        (Some(stores), _) => stores.hub(""),
        (None, Destination::Folder(root)) => Arc::new(Folder(root.join(archive.container))),
        (None, Destination::Storage { .. }) => Arc::new(archive_container(plan)?),
    };
    let selections = plan.selections();
    let has_patterns = selections.first().is_some_and(|it| it.has_patterns());
    let mut named_hubs = selections
        .first()
        .map(|it| it.resolve([]))
        .unwrap_or_default();
    let selects = move |hub: &str| selections.iter().all(|it| it.selects(hub));
    named_hubs.retain(|hub| selects(hub));
    let listings = state.listings.clone();
    Ok(Source {
        reader: Arc::new(Retrying(Arc::new(Counted { reader, listings }))),
        namespace: archive.namespace.into(),
        named_hubs,
        matcher: has_patterns.then(|| Arc::new(selects) as _),
        name_formats: archive.name_formats,
        compacted: plan.spec.archive.compacted
            || plan.capture.as_ref().is_some_and(|it| it.source.compacted),
        checkpoints: stores.map(|it| Arc::new(it) as Arc<dyn Checkpoints>),
    })
}

fn archive_container(plan: &TablePlan) -> Result<BlobContainer, Fault> {
    let secret = match &plan.storage {
        TableStorage::Accounts(secrets) => secrets.archive.clone()?,
        TableStorage::Folder(_) => None,
    };
    let archive = plan.archive();
    let nowhere = "the archive has neither a connectionStringSecretRef nor a storageAccount. Name a Secret with \
        the connection string, or the account to reach with an identity";
    let to_archive = access(secret, archive.account, &plan.identity)?;
    let to_archive = to_archive.ok_or_else(|| Fault::new(Reason::InvalidSpec, nowhere))?;
    let section = if plan.capture.is_some() {
        Section::Destination
    } else {
        Section::Archive
    };
    Ok(BlobContainer::new(section, to_archive, archive.container))
}

pub(super) fn table_store(plan: &TablePlan) -> Result<Arc<dyn TableStore>, Fault> {
    let place = &plan.spec.table;
    let name = &place.blob_container;
    Ok(match &plan.storage {
        TableStorage::Folder(root) => Arc::new(FolderTable::new(root, name)),
        TableStorage::Accounts(secrets) => Arc::new(
            match access(
                secrets.table.clone()?,
                place.storage_account.as_deref(),
                &plan.identity,
            )? {
                Some(own) => BlobContainer::new(Section::Table, own, name),
                None => archive_container(plan)?.beside(Section::Table, None, name),
            },
        ),
    })
}

/// Listings are billed like writes.
struct Counted {
    reader: Arc<dyn ArchiveReader>,
    listings: Arc<AtomicU64>,
}

#[async_trait]
impl ArchiveReader for Counted {
    async fn list(&self, prefix: &str, depth: Depth, marker: Option<&str>) -> Result<Page, Fault> {
        self.listings.fetch_add(1, Ordering::Relaxed);
        self.reader.list(prefix, depth, marker).await
    }

    async fn read(&self, name: &str, offset: u64) -> Result<Bytes, Fault> {
        self.reader.read(name, offset).await
    }
}
