//! Reads the files of a local folder.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use bytes::Bytes;
use walkdir::WalkDir;

use super::disk::unblocked;
use super::read::{ArchiveReader, CHUNK_BYTES, Depth, Entry, Page};
use crate::fault::{Fault, Reason};

/// Names are paths from here.
#[derive(Clone)]
pub(crate) struct Folder(pub PathBuf);

impl Folder {
    pub fn list_now(&self, prefix: &str, depth: Depth) -> io::Result<Page> {
        let (parent, start) = prefix.split_at(prefix.rfind('/').map_or(0, |slash| slash + 1));
        let (top, mut page) = (self.0.join(parent), Page::default());
        if !top.try_exists()? {
            return Ok(page);
        }
        let entries = WalkDir::new(&top)
            .follow_links(true)
            .min_depth(1)
            .max_depth(if depth == Depth::Level { 1 } else { usize::MAX });
        let is_wanted = |entry: &walkdir::DirEntry| {
            entry.depth() > 1 || entry.file_name().to_string_lossy().starts_with(start)
        };
        for entry in entries.into_iter().filter_entry(is_wanted) {
            let entry = entry?;
            let rest = entry.path().strip_prefix(&top).unwrap_or(Path::new(""));
            let name = format!("{parent}{}", rest.display());
            if entry.file_type().is_file() {
                page.files.push(Entry {
                    name,
                    bytes: entry.metadata()?.len(),
                    ..Entry::default()
                });
            } else if entry.file_type().is_dir() && depth == Depth::Level {
                page.folders.push(name + "/");
            }
        }
        Ok(page)
    }

    pub fn read_now(&self, name: &str, offset: u64) -> io::Result<Bytes> {
        let (mut file, mut chunk) = (File::open(self.0.join(name))?, Vec::new());
        file.seek(SeekFrom::Start(offset))?;
        file.take(CHUNK_BYTES).read_to_end(&mut chunk)?;
        Ok(chunk.into())
    }

    async fn run<T: Send + 'static>(
        &self,
        name: &str,
        work: impl FnOnce(&Self, &str) -> io::Result<T> + Send + 'static,
    ) -> Result<T, Fault> {
        let (folder, owned) = (self.clone(), name.to_owned());
        let done = unblocked(move || work(&folder, &owned)).await;
        done.map_err(|error| {
            let path = self.0.join(name);
            let message = format!(
                "{} can't be read ({error}). Check that it exists and may be read",
                path.display()
            );
            Fault::new(Reason::FileUnreadable, message)
        })
    }
}

#[async_trait]
impl ArchiveReader for Folder {
    async fn list(&self, prefix: &str, depth: Depth, _: Option<&str>) -> Result<Page, Fault> {
        self.run(prefix, move |folder, prefix| folder.list_now(prefix, depth))
            .await
    }

    async fn read(&self, name: &str, offset: u64) -> Result<Bytes, Fault> {
        self.run(name, move |folder, name| folder.read_now(name, offset))
            .await
    }
}
