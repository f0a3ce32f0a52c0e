//! Tries a local folder, without creating it.

use std::io;
use std::path::{Path, PathBuf};

use async_trait::async_trait;

use super::disk::{if_found, unblocked, unusable};
use super::folder_store::FolderStore;
use super::probes::{Probes, Proof, Scratch, ScratchName};
use super::write::Storage;
use crate::fault::Fault;

/// Where creating `path` would have to write.
fn nearest_existing(path: &Path) -> &Path {
    path.ancestors().find(|it| it.exists()).unwrap_or(path)
}

async fn on_disk(
    path: &Path,
    work: impl FnOnce(&Path) -> io::Result<()> + Send + 'static,
) -> Result<(), Fault> {
    let owned = path.to_owned();
    let done = unblocked(move || work(&owned)).await;
    done.map_err(|error| unusable(path, &error))
}

/// With a file that never has a name.
async fn try_writing(folder: &Path) -> Result<Proof, Fault> {
    let write = |folder: &Path| tempfile::tempfile_in(nearest_existing(folder)).map(drop);
    on_disk(folder, write).await.map(|()| Proof::MayWrite)
}

#[async_trait]
impl Probes for FolderStore {
    async fn try_archive(&self, name: &str) -> Result<Proof, Fault> {
        let file = self.archive_folder().join(name);
        try_writing(file.parent().unwrap_or(&file)).await
    }

    async fn try_checkpoints(&self) -> Result<Option<Proof>, Fault> {
        try_writing(self.checkpoint_folder()).await.map(Some)
    }

    fn scratch(&self, name: &ScratchName, _: bool) -> Result<Box<dyn Scratch>, Fault> {
        let root = nearest_existing(self.checkpoint_folder()).join(&name.folder);
        let store = FolderStore::new(&root, "files", "files", &name.prefix());
        Ok(Box::new(ScratchFolder { root, store }))
    }
}

struct ScratchFolder {
    root: PathBuf,
    store: FolderStore,
}

#[async_trait]
impl Scratch for ScratchFolder {
    fn store(&self) -> &dyn Storage {
        &self.store
    }

    fn place(&self) -> String {
        self.root.display().to_string()
    }

    async fn create(&self) -> Result<(), Fault> {
        on_disk(&self.root, |root| std::fs::create_dir(root)).await
    }

    async fn remove(&self) -> Result<(), Fault> {
        let remove = |root: &Path| if_found(std::fs::remove_dir_all(root)).map(drop);
        on_disk(&self.root, remove).await
    }

    async fn habits(&self) -> Vec<String> {
        Vec::new()
    }
}
