//! Storage, as the rest of the product sees it. `conformance.rs` holds every implementation to this.
//!
//! Every call ends in bounded time and is tried once, and the only error is a
//! [`Fault`](crate::fault::Fault). A write that ends in one may have happened, or may still.

mod clock;
#[cfg(test)]
pub(crate) mod conformance;
mod disk;
mod folder;
mod folder_probes;
mod folder_store;
mod folder_table;
mod probes;
mod read;
mod retry;
mod table;
mod write;

pub(crate) use clock::StorageClock;
pub(crate) use folder::Folder;
pub(crate) use folder_store::FolderStore;
pub(crate) use folder_table::FolderTable;
pub(crate) use probes::{Probes, Proof, Scratch, ScratchName};
pub(crate) use read::{ArchiveReader, CHUNK_BYTES, Depth, Entry, Metadata, Page, pages};
pub(crate) use retry::{Retrying, with_retries};
pub(crate) use table::{Object, ObjectPage, TableStore, Upload};
pub(crate) use write::{
    ArchiveWriter, BlockId, CheckpointStore, Conditional, Content, Storage, Version,
};
