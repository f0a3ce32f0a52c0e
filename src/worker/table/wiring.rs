//! Opens a table's storage, and gives its writer all that it works with.

use std::path::PathBuf;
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
use crate::worker::destination::{Destination, Stores, access};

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
    let settings = plan.settings(state.shard, state.shards)?;
    let archive = Archive::open(plan)?;
    let table = table_store(plan, Ok(&archive))?;
    Ok(Arc::new(Context {
        settings,
        source: source(plan, state, archive),
        folder: TableFolder {
            store: Arc::new(Retrying(table)),
            path: plan.spec.table.path.clone(),
        },
        blocking: Blocking(Some(runtime.handle().clone())),
        clock: Box::new(Timestamp::now),
        progress: state.progress.clone(),
        stop,
    }))
}

/// What is wrong with the way to the table, which may be the archive's.
pub(super) fn fault_of_table(plan: &TablePlan) -> Option<Fault> {
    table_store(plan, Archive::open(plan).as_ref()).err()
}

enum Archive {
    OfCapture(Stores),
    Container(BlobContainer),
    Folder(PathBuf),
}

impl Archive {
    fn open(plan: &TablePlan) -> Result<Self, Fault> {
        let spec = plan.archive();
        let destination = match &plan.storage {
            TableStorage::Folder(root) => Destination::Folder(root.clone()),
            TableStorage::Accounts(secrets) => Destination::Storage {
                archive: secrets.archive.clone()?,
                checkpoints: secrets.checkpoints.clone(),
            },
        };
        Ok(match (&plan.capture, destination) {
            (Some(capture), it) => Self::OfCapture(it.open(capture, &plan.identity)?),
            (None, Destination::Folder(root)) => Self::Folder(root.join(spec.container)),
            (None, Destination::Storage { archive, .. }) => {
                let access = access(archive, spec.account, &plan.identity)?.ok_or_else(nowhere)?;
                Self::Container(BlobContainer::new(Section::Archive, access, spec.container))
            }
        })
    }

    fn container(&self) -> Option<&BlobContainer> {
        match self {
            Self::OfCapture(stores) => stores.archive_container(),
            Self::Container(container) => Some(container),
            Self::Folder(_) => None,
        }
    }
}

fn nowhere() -> Fault {
    let message = "the archive has neither a connectionStringSecretRef nor a storageAccount. Name a Secret with \
        the connection string, or the account to reach with an identity";
    Fault::new(Reason::InvalidSpec, message)
}

fn source(plan: &TablePlan, state: &TableState, archive: Archive) -> Source {
    let (reader, stores): (Arc<dyn ArchiveReader>, _) = match archive {
        Archive::OfCapture(stores) => (stores.archive(), Some(stores)),
        Archive::Container(container) => (Arc::new(container), None),
        Archive::Folder(path) => (Arc::new(Folder(path)), None),
    };
    let spec = plan.archive();
    let selections = plan.selections();
    let has_patterns = selections.first().is_some_and(|it| it.has_patterns());
    let mut named_hubs = selections
        .first()
        .map(|it| it.resolve([]))
        .unwrap_or_default();
    let selects = move |hub: &str| selections.iter().all(|it| it.selects(hub));
    named_hubs.retain(|hub| selects(hub));
    let listings = state.listings.clone();
    Source {
        reader: Arc::new(Retrying(Arc::new(Counted { reader, listings }))),
        namespace: spec.namespace.into(),
        named_hubs,
        matcher: has_patterns.then(|| Arc::new(selects) as _),
        name_formats: spec.name_formats,
        compacted: plan.spec.archive.compacted
            || plan.capture.as_ref().is_some_and(|it| it.source.compacted),
        checkpoints: stores.map(|it| Arc::new(it) as Arc<dyn Checkpoints>),
    }
}

/// With no credential of its own, the table shares the archive's client.
fn table_store(
    plan: &TablePlan,
    archive: Result<&Archive, &Fault>,
) -> Result<Arc<dyn TableStore>, Fault> {
    let (name, account) = (
        &plan.spec.table.blob_container,
        plan.spec.table.storage_account.as_deref(),
    );
    let secret = match &plan.storage {
        TableStorage::Folder(root) => return Ok(Arc::new(FolderTable::new(root, name))),
        TableStorage::Accounts(secrets) => secrets.table.clone()?,
    };
    Ok(Arc::new(match access(secret, account, &plan.identity)? {
        Some(own) => BlobContainer::new(Section::Table, own, name),
        None => {
            let container = archive.map_err(Fault::clone)?.container();
            container
                .ok_or_else(nowhere)?
                .beside(Section::Table, None, name)
        }
    }))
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
