//! A store in a local folder, with the same guarantees: a file lock stands in for conditional
//! writes, and a file appears whole, by a hard link, only once it is on disk.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::disk::{draft_in, if_found, publish, unblocked, unusable};
use super::folder::Folder;
use super::read::{ArchiveReader, Depth, Entry, Metadata, Page};
use super::write::{ArchiveWriter, BlockId, CheckpointStore, Conditional, Content, Version};
use crate::fault::{Fault, Reason};

pub(crate) struct FolderStore(Arc<Folders>);

struct Folders {
    archive: PathBuf,
    checkpoints: PathBuf,
    /// Blocks, metadata and the lock, which have no place among the files.
    internal: PathBuf,
}

/// A file's metadata, with its size to tell it from a stranger that took the name after a crash.
type Sidecar = (u64, Metadata);

impl FolderStore {
    pub fn new(root: &Path, archive: &str, state: &str, checkpoint_prefix: &str) -> Self {
        let root = std::path::absolute(root).unwrap_or_else(|_| root.into());
        let internal = root.join(state).join(".internal").join(archive);
        Self(Arc::new(Folders {
            archive: root.join(archive),
            checkpoints: root.join(state).join(checkpoint_prefix),
            internal,
        }))
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Folders) -> io::Result<T> + Send + 'static,
    ) -> Result<T, Fault> {
        let folders = self.0.clone();
        let done = unblocked(move || work(&folders)).await;
        done.map_err(|error| unusable(&self.0.archive, &error))
    }

    pub(super) fn archive_folder(&self) -> &Path {
        &self.0.archive
    }

    pub(super) fn checkpoint_folder(&self) -> &Path {
        &self.0.checkpoints
    }
}

impl Folders {
    fn checkpoint(&self, partition: &str) -> PathBuf {
        self.checkpoints.join(format!("{partition}.json"))
    }

    fn blocks(&self, name: &str) -> PathBuf {
        self.internal.join("blocks").join(digest(name.as_bytes()))
    }

    fn sidecar(&self, name: &str) -> PathBuf {
        self.internal.join("metadata").join(digest(name.as_bytes()))
    }

    /// Held until dropped, or until the process dies.
    fn lock(&self, subject: &str) -> io::Result<File> {
        let folder = self.internal.join("locks");
        fs::create_dir_all(&folder)?;
        let lock = File::create(folder.join(&digest(subject.as_bytes())[..2]))?;
        lock.lock()?;
        Ok(lock)
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        draft_in(&self.internal)
    }

    fn replace(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        let mut draft = self.draft()?;
        draft.write_all(content)?;
        publish(draft, path, |draft| draft.persist(path))
    }

    fn commit(&self, name: &str, content: Content, metadata: Metadata) -> io::Result<Conditional> {
        let (path, mut draft) = (self.archive.join(name), self.draft()?);
        match content {
            Content::Whole(data) => draft.write_all(&data)?,
            Content::Staged(ids) => {
                for id in ids {
                    let Some(mut block) =
                        if_found(File::open(self.blocks(name).join(id.to_string())))?
                    else {
                        return Ok(Conditional::Rejected);
                    };
                    io::copy(&mut block, draft.as_file_mut())?;
                }
            }
        }
        let _lock = self.lock(name)?;
        if path.try_exists()? {
            return Ok(Conditional::Rejected);
        }
        let sidecar: Sidecar = (draft.as_file().metadata()?.len(), metadata);
        self.replace(&self.sidecar(name), &serde_json::to_vec(&sidecar)?)?;
        publish(draft, &path, |draft| draft.persist_noclobber(&path))?;
        // Only space is at stake.
        let _ = fs::remove_dir_all(self.blocks(name));
        Ok(Conditional::Done(()))
    }

    fn look_up(&self, name: &str) -> io::Result<Option<Entry>> {
        let Some(file) = if_found(fs::metadata(self.archive.join(name)))? else {
            return Ok(None);
        };
        let sidecar = if_found(fs::read(self.sidecar(name)))?
            .and_then(|json| serde_json::from_slice::<Sidecar>(&json).ok());
        let metadata = sidecar
            .filter(|(bytes, _)| *bytes == file.len())
            .map(|(_, metadata)| metadata);
        Ok(Some(Entry {
            name: name.into(),
            md5: None,
            bytes: file.len(),
            metadata: metadata.unwrap_or_default(),
        }))
    }
}

fn digest(content: &[u8]) -> String {
    format!("{:x}", Sha256::digest(content))
}

#[async_trait]
impl CheckpointStore for FolderStore {
    /// A checkpoint's revision makes each content new, so its digest can be its version.
    async fn read_checkpoint(&self, partition: &str) -> Result<Option<(Bytes, Version)>, Fault> {
        let path = self.0.checkpoint(partition);
        let content = self.run(|_| if_found(fs::read(path))).await?;
        Ok(content
            .map(Bytes::from)
            .map(|content| (content.clone(), Version(digest(&content)))))
    }

    async fn find_checkpoint_container(&self) -> Result<(), Fault> {
        // The namespace's, since that of presences is made later, and a lock remakes the container's.
        let ours = &self.0.checkpoints;
        let folder = ours.parent().unwrap_or(ours);
        let asked = folder.to_owned();
        if self.run(move |_| asked.try_exists()).await? {
            return Ok(());
        }
        let message = format!(
            "the folder of checkpoints, {}, was deleted while in use. Restore it, or start again: \
             capture goes on after its own newest files",
            folder.display()
        );
        Err(Fault::new(Reason::ContainerNotFound, message))
    }

    async fn swap_checkpoint(
        &self,
        partition: &str,
        content: Bytes,
        expected: Option<&Version>,
    ) -> Result<Conditional<Version>, Fault> {
        let (partition, expected) = (partition.to_owned(), expected.cloned());
        let swap = self.run(move |folders| {
            let (path, _lock) = (folders.checkpoint(&partition), folders.lock(&partition)?);
            if if_found(fs::read(&path))?.map(|stored| Version(digest(&stored))) != expected {
                return Ok(Conditional::Rejected);
            }
            folders.replace(&path, &content)?;
            Ok(Conditional::Done(Version(digest(&content))))
        });
        swap.await
    }

    async fn delete_checkpoint(&self, key: &str) -> Result<(), Fault> {
        let key = key.to_owned();
        let delete = self.run(move |folders| {
            let _lock = folders.lock(&key)?;
            if if_found(fs::remove_file(folders.checkpoint(&key)))?.is_some() {
                File::open(&folders.checkpoints)?.sync_all()?;
            }
            Ok(())
        });
        delete.await
    }
}

#[async_trait]
impl ArchiveWriter for FolderStore {
    async fn stage(&self, name: &str, id: BlockId, data: Bytes) -> Result<Conditional, Fault> {
        let folder = self.0.blocks(name);
        self.run(move |_| {
            fs::create_dir_all(&folder)?;
            fs::write(folder.join(id.to_string()), data).map(Conditional::Done)
        })
        .await
    }

    async fn commit(
        &self,
        name: &str,
        content: Content,
        metadata: &Metadata,
    ) -> Result<Conditional, Fault> {
        let (name, metadata) = (name.to_owned(), metadata.clone());
        self.run(move |folders| folders.commit(&name, content, metadata))
            .await
    }

    async fn look_up(&self, name: &str) -> Result<Option<Entry>, Fault> {
        let name = name.to_owned();
        self.run(move |folders| folders.look_up(&name)).await
    }

    fn url(&self, name: &str) -> String {
        url::Url::from_file_path(self.0.archive.join(name))
            .map(String::from)
            .unwrap_or_default()
    }
}

#[async_trait]
impl ArchiveReader for FolderStore {
    async fn list(&self, prefix: &str, depth: Depth, _: Option<&str>) -> Result<Page, Fault> {
        let prefix = prefix.to_owned();
        let listed = self.run(move |folders| {
            let mut page = Folder(folders.archive.clone()).list_now(&prefix, depth)?;
            for file in &mut page.files {
                let blob = folders.look_up(&file.name)?;
                file.metadata = blob.map(|blob| blob.metadata).unwrap_or_default();
            }
            Ok(page)
        });
        listed.await
    }

    async fn read(&self, name: &str, offset: u64) -> Result<Bytes, Fault> {
        let (folder, name) = (Folder(self.0.archive.clone()), name.to_owned());
        self.run(move |_| folder.read_now(&name, offset)).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_folder_conforms_and_holds_nothing_but_whole_files() {
        let root = tempfile::tempdir().unwrap();
        crate::storage::conformance::check(&FolderStore::new(
            root.path(),
            "archive",
            "state",
            "default/",
        ))
        .await;
        assert_eq!(
            fs::read(root.path().join("archive/staged/file.avro")).unwrap(),
            b"1234567"
        );
        let entries = walkdir::WalkDir::new(root.path().join("archive")).into_iter();
        assert_eq!(
            entries
                .filter(|entry| entry.as_ref().unwrap().file_type().is_file())
                .count(),
            3
        );
    }

    #[tokio::test]
    async fn presences_have_a_place_for_as_long_as_the_namespace_has_checkpoints() {
        let root = tempfile::tempdir().unwrap();
        let store = |prefix| FolderStore::new(root.path(), "archive", "state", prefix);
        let (hub, presences) = (store("namespace/hub/"), store("namespace/.workers/"));
        let claimed = hub.swap_checkpoint("0", Bytes::new(), None).await;
        assert!(claimed.unwrap().done().is_some());
        assert_eq!(presences.find_checkpoint_container().await, Ok(()));

        fs::remove_dir_all(root.path().join("state")).unwrap();
        let fault = presences.find_checkpoint_container().await.unwrap_err();
        assert_eq!(fault.reason, Reason::ContainerNotFound);
    }
}
