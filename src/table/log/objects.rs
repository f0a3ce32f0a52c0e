//! A table's folder as the `ObjectStore` that the kernel wants, so that the log has the
//! credentials, the proxy and the messages of all our other calls.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use async_trait::async_trait;
use bytes::Bytes;
use delta_kernel::object_store::path::Path;
use delta_kernel::object_store::{
    CopyOptions, Error, GetOptions, GetRange, GetResult, GetResultPayload, ListResult,
    MultipartUpload, ObjectMeta, ObjectStore, PutMode, PutMultipartOptions, PutOptions, PutPayload,
    PutResult, Result, UploadPart,
};
use futures::stream::{self, BoxStream};
use futures::{FutureExt, StreamExt, TryStreamExt};

use super::names::{commit_name, hundred_of, version_of};
use crate::fault::Fault;
use crate::storage::{Conditional, Object};
use crate::table::folder::TableFolder;

/// What the kernel takes for the table's address.
pub(super) const ROOT_URL: &str = "memory:///table/";
const ROOT: &str = "table/";

#[derive(Clone)]
pub(super) struct Objects {
    folder: TableFolder,
    /// The kernel would pass on only its text.
    last_fault: Arc<Mutex<Option<Fault>>>,
}

impl Objects {
    pub fn new(folder: TableFolder) -> Self {
        let last_fault = Arc::default();
        Self { folder, last_fault }
    }

    pub fn take_fault(&self) -> Option<Fault> {
        (self
            .last_fault
            .lock()
            .unwrap_or_else(PoisonError::into_inner))
        .take()
    }

    fn noting<T>(&self, answer: Result<T, Fault>) -> Result<T> {
        answer.map_err(|fault| {
            *self
                .last_fault
                .lock()
                .unwrap_or_else(PoisonError::into_inner) = Some(fault.clone());
            let (store, source) = ("table", fault.into());
            Error::Generic { store, source }
        })
    }

    async fn describe(&self, name: &str) -> Result<ObjectMeta> {
        let found = self.noting(self.folder.look_up(name).await)?;
        meta(found.ok_or_else(|| absent(name))?)
    }

    /// Storage can't be asked to start a listing in the middle, so this goes a hundred versions at a
    /// time, and costs the same however long the log has grown.
    async fn list_after(&self, prefix: &str, offset: &str) -> Result<Vec<Object>, Fault> {
        if let Some(from) = version_of(offset).map(|it| it.saturating_sub(1)) {
            let mut found = self.folder.list(&hundred_of(from), usize::MAX).await?;
            let has = |found: &[Object], version| {
                let name = commit_name(version);
                found.iter().rev().any(|it| it.name == name)
            };
            // If not, the log was trimmed past there, and may go on anywhere.
            if has(&found, from) {
                let mut last = from - from % 100 + 99;
                while has(&found, last) {
                    last += 100;
                    found.extend(self.folder.list(&hundred_of(last), usize::MAX).await?);
                }
                return Ok(found);
            }
        }
        self.folder.list(prefix, usize::MAX).await
    }
}

fn name(location: &Path) -> &str {
    location.as_ref().strip_prefix(ROOT).unwrap_or_default()
}

fn meta(object: Object) -> Result<ObjectMeta> {
    Ok(ObjectMeta {
        location: Path::parse(format!("{ROOT}{}", object.name))?,
        last_modified: SystemTime::from(object.modified).into(),
        size: object.bytes,
        e_tag: None,
        version: None,
    })
}

fn absent(name: &str) -> Error {
    let (path, source) = (name.into(), "it is absent".into());
    Error::NotFound { path, source }
}

fn unused<T>(operation: &str) -> Result<T> {
    Err(Error::NotImplemented {
        operation: operation.into(),
        implementer: "a table's folder".into(),
    })
}

fn written() -> PutResult {
    PutResult {
        e_tag: None,
        version: None,
        extensions: Default::default(),
    }
}

#[async_trait]
impl ObjectStore for Objects {
    async fn put_opts(
        &self,
        location: &Path,
        payload: PutPayload,
        options: PutOptions,
    ) -> Result<PutResult> {
        let (name, data) = (name(location), Bytes::from(payload));
        match options.mode {
            PutMode::Overwrite => self.noting(self.folder.upload(name).finish(0, data).await)?,
            PutMode::Update(_) => return unused("update"),
            PutMode::Create => {
                if self.noting(self.folder.create(name, data).await)? == Conditional::Rejected {
                    let (path, source) = (name.into(), "it exists".into());
                    return Err(Error::AlreadyExists { path, source });
                }
            }
        }
        Ok(written())
    }

    async fn put_multipart_opts(
        &self,
        location: &Path,
        _: PutMultipartOptions,
    ) -> Result<Box<dyn MultipartUpload>> {
        Ok(Box::new(Gathered {
            objects: self.clone(),
            location: location.clone(),
            parts: Vec::new(),
        }))
    }

    async fn get_opts(&self, location: &Path, options: GetOptions) -> Result<GetResult> {
        let name = name(location);
        let range = match options.range {
            None => None,
            Some(GetRange::Bounded(range)) => Some(range),
            Some(open) => Some(
                open.as_range(self.describe(name).await?.size)
                    .map_err(|_| absent(name))?,
            ),
        };
        let start = range.as_ref().map_or(0, |range| range.start);
        let data = match options.head {
            true => Bytes::new(),
            false => {
                (self.noting(self.folder.read(name, range).await)?).ok_or_else(|| absent(name))?
            }
        };
        let range = start..start + data.len() as u64;
        // Beside the bytes, the kernel reads none of it.
        let unknown = Object {
            name: name.into(),
            bytes: range.end,
            modified: jiff::Timestamp::UNIX_EPOCH,
        };
        Ok(GetResult {
            meta: if options.head {
                self.describe(name).await?
            } else {
                meta(unknown)?
            },
            payload: GetResultPayload::Stream(stream::iter([Ok(data)]).boxed()),
            range,
            attributes: Default::default(),
            extensions: Default::default(),
        })
    }

    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        self.list_with_offset(prefix, &Path::default())
    }

    fn list_with_offset(
        &self,
        prefix: Option<&Path>,
        offset: &Path,
    ) -> BoxStream<'static, Result<ObjectMeta>> {
        let prefix = prefix.map(name).filter(|it| !it.is_empty());
        let prefix = prefix.map(|it| format!("{it}/")).unwrap_or_default();
        let (objects, offset) = (self.clone(), name(offset).to_owned());
        let listing = async move {
            let mut found = objects.noting(objects.list_after(&prefix, &offset).await)?;
            found.retain(|it| it.name > offset);
            Ok::<_, Error>(stream::iter(found).map(meta))
        };
        stream::once(listing).try_flatten().boxed()
    }

    fn delete_stream(
        &self,
        _: BoxStream<'static, Result<Path>>,
    ) -> BoxStream<'static, Result<Path>> {
        stream::iter([unused("delete")]).boxed()
    }

    async fn list_with_delimiter(&self, _: Option<&Path>) -> Result<ListResult> {
        unused("list by folder")
    }

    async fn copy_opts(&self, _: &Path, _: &Path, _: CopyOptions) -> Result<()> {
        unused("copy")
    }
}

impl fmt::Display for Objects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.folder.path)
    }
}

impl fmt::Debug for Objects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Only the checkpoint of a table with very many files comes in parts.
#[derive(Debug)]
struct Gathered {
    objects: Objects,
    location: Path,
    parts: Vec<Bytes>,
}

#[async_trait]
impl MultipartUpload for Gathered {
    fn put_part(&mut self, data: PutPayload) -> UploadPart {
        self.parts.extend(data);
        async { Ok(()) }.boxed()
    }

    async fn complete(&mut self) -> Result<PutResult> {
        let payload = PutPayload::from_iter(self.parts.drain(..));
        (self
            .objects
            .put_opts(&self.location, payload, PutOptions::default()))
        .await
    }

    async fn abort(&mut self) -> Result<()> {
        Ok(())
    }
}
