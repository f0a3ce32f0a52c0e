//! A table's container as a local folder.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use bytes::Bytes;
use tempfile::NamedTempFile;

use super::disk::{draft_in, if_found, publish, unblocked, unusable};
use super::folder::Folder;
use super::read::Depth;
use super::table::{Object, ObjectPage, TableStore, Upload};
use super::write::Conditional;
use crate::fault::Fault;

#[derive(Clone)]
pub(crate) struct FolderTable {
    container: PathBuf,
    /// Outside every table, so that none ever holds a part of a file.
    drafts: PathBuf,
}

impl FolderTable {
    pub fn new(root: &Path, container: &str) -> Self {
        let root = std::path::absolute(root).unwrap_or_else(|_| root.into());
        Self {
            container: root.join(container),
            drafts: root.join(".drafts"),
        }
    }

    async fn run<T: Send + 'static>(
        &self,
        name: &str,
        work: impl FnOnce(&Self, &str) -> io::Result<T> + Send + 'static,
    ) -> Result<T, Fault> {
        let (table, name) = (self.clone(), name.to_owned());
        let done = unblocked(move || work(&table, &name)).await;
        done.map_err(|error| unusable(&self.container, &error))
    }

    fn describe(&self, name: &str) -> io::Result<Option<Object>> {
        let Some(file) = if_found(fs::metadata(self.container.join(name)))? else {
            return Ok(None);
        };
        Ok(Some(Object {
            name: name.into(),
            bytes: file.len(),
            modified: file.modified()?.try_into().map_err(io::Error::other)?,
        }))
    }
}

#[async_trait]
impl TableStore for FolderTable {
    async fn list(&self, prefix: &str, _: Option<&str>) -> Result<ObjectPage, Fault> {
        self.run(prefix, |table, prefix| {
            let files = Folder(table.container.clone())
                .list_now(prefix, Depth::All)?
                .files;
            let described = files
                .iter()
                .filter_map(|it| table.describe(&it.name).transpose());
            Ok(ObjectPage {
                objects: described.collect::<io::Result<_>>()?,
                more: None,
            })
        })
        .await
    }

    async fn look_up(&self, name: &str) -> Result<Option<Object>, Fault> {
        self.run(name, Self::describe).await
    }

    async fn read(&self, name: &str, range: Option<Range<u64>>) -> Result<Option<Bytes>, Fault> {
        self.run(name, |table, name| {
            let Some(file) = if_found(File::open(table.container.join(name)))? else {
                return Ok(None);
            };
            let length = file.metadata()?.len();
            let Range { start, end } = range.unwrap_or(0..length);
            let mut data = vec![0; end.min(length).saturating_sub(start) as usize];
            file.read_exact_at(&mut data, start)?;
            Ok(Some(data.into()))
        })
        .await
    }

    async fn create(&self, name: &str, data: Bytes) -> Result<Conditional, Fault> {
        self.run(name, move |table, name| {
            let (path, mut draft) = (table.container.join(name), draft_in(&table.drafts)?);
            draft.write_all(&data)?;
            match publish(draft, &path, |draft| draft.persist_noclobber(&path)) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists && path.is_file() => {
                    Ok(Conditional::Rejected)
                }
                published => published.map(Conditional::Done),
            }
        })
        .await
    }

    fn upload(&self, name: &str) -> Box<dyn Upload> {
        Box::new(FolderUpload {
            table: self.clone(),
            name: name.into(),
            draft: Arc::default(),
        })
    }

    async fn delete(&self, name: &str) -> Result<(), Fault> {
        let remove =
            |table: &Self, name: &str| if_found(fs::remove_file(table.container.join(name)));
        self.run(name, remove).await.map(drop)
    }

    fn url(&self, name: &str) -> String {
        self.container.join(name).display().to_string()
    }
}

struct FolderUpload {
    table: FolderTable,
    name: String,
    draft: Arc<Mutex<Option<NamedTempFile>>>,
}

impl FolderUpload {
    async fn write(&self, offset: u64, data: Bytes, is_last: bool) -> Result<(), Fault> {
        let kept = self.draft.clone();
        let write = move |table: &FolderTable, name: &str| {
            let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
            let draft = match kept.take() {
                Some(draft) => draft,
                None if offset == 0 => draft_in(&table.drafts)?,
                None => return Err(io::Error::other("a write to it failed")),
            };
            draft.as_file().write_all_at(&data, offset)?;
            if is_last {
                let path = table.container.join(name);
                return publish(draft, &path, |draft| draft.persist(&path));
            }
            *kept = Some(draft);
            Ok(())
        };
        self.table.run(&self.name, write).await
    }
}

#[async_trait]
impl Upload for FolderUpload {
    async fn add(&self, offset: u64, data: Bytes) -> Result<(), Fault> {
        self.write(offset, data, false).await
    }

    async fn finish(&self, offset: u64, last: Bytes) -> Result<(), Fault> {
        self.write(offset, last, true).await
    }
}
