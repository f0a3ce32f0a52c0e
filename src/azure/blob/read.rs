//! Lists and reads a container.

use async_trait::async_trait;
use azure_storage_blobs::container::operations::BlobItem;
use azure_storage_blobs::prelude::Blob;
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt};

use super::call::call;
use super::{BlobContainer, BlobStore};
use crate::fault::{Fault, Reason};
use crate::storage::{ArchiveReader, CHUNK_BYTES, Depth, Entry, Page};

#[async_trait]
impl ArchiveReader for BlobStore {
    async fn list(&self, prefix: &str, depth: Depth, marker: Option<&str>) -> Result<Page, Fault> {
        self.archive.list(prefix, depth, marker).await
    }

    async fn read(&self, name: &str, offset: u64) -> Result<Bytes, Fault> {
        self.archive.read(name, offset).await
    }
}

impl BlobContainer {
    /// One page, and the marker of the next.
    pub(super) async fn list_items(
        &self,
        prefix: &str,
        depth: Depth,
        marker: Option<&str>,
    ) -> Result<(Vec<BlobItem>, Option<String>), Fault> {
        let container = self.client()?;
        let mut request = container.list_blobs().include_metadata(true);
        if !prefix.is_empty() {
            request = request.prefix(prefix.to_owned());
        }
        if depth == Depth::Level {
            request = request.delimiter("/");
        }
        if let Some(marker) = marker {
            request = request.marker(marker.to_owned());
        }
        let answer = call(0, async { request.into_stream().next().await.transpose() }).await;
        let answer = answer.map_err(|failure| self.fault(&failure))?;
        Ok(answer.map_or_else(Default::default, |answer| {
            let more = answer.next_marker.map(|marker| marker.as_str().into());
            (answer.blobs.items, more)
        }))
    }
}

#[async_trait]
impl ArchiveReader for BlobContainer {
    async fn list(&self, prefix: &str, depth: Depth, marker: Option<&str>) -> Result<Page, Fault> {
        let (items, more) = self.list_items(prefix, depth, marker).await?;
        let mut page = Page {
            more,
            ..Page::default()
        };
        for item in items {
            match item {
                BlobItem::BlobPrefix(folder) => page.folders.push(folder.name),
                BlobItem::Blob(blob) if is_directory(&blob) => {}
                BlobItem::Blob(blob) => page.files.push(entry(blob)),
            }
        }
        Ok(page)
    }

    async fn read(&self, name: &str, offset: u64) -> Result<Bytes, Fault> {
        let blob = self.blob(name)?;
        let read = async {
            // A smaller range would ask for a checksum that Azurite can't give.
            let request = blob.get().range(offset..offset + CHUNK_BYTES);
            match request.into_stream().next().await.transpose()? {
                Some(response) => response.data.try_collect::<Vec<Bytes>>().await,
                None => Ok(Vec::new()),
            }
        };
        match call(CHUNK_BYTES as usize, read).await {
            Ok(pieces) => Ok(pieces.concat().into()),
            Err(failure) if failure.has_code("BlobArchived") => {
                let message = format!(
                    "{name} is in the archive tier, which can't be read. Rehydrate it first"
                );
                Err(Fault::new(Reason::FileUnreadable, message))
            }
            Err(failure) => Err(self.fault(&failure)),
        }
    }
}

/// A Data Lake account lists them among the blobs.
pub(super) fn is_directory(blob: &Blob) -> bool {
    let mut metadata = blob.metadata.iter().flatten();
    blob.properties.resource_type.as_deref() == Some("directory")
        || metadata.any(|(key, flag)| {
            key.eq_ignore_ascii_case("hdi_isfolder") && flag.eq_ignore_ascii_case("true")
        })
}

fn entry(blob: Blob) -> Entry {
    let metadata = blob.metadata.into_iter().flatten();
    Entry {
        name: blob.name,
        bytes: blob.properties.content_length,
        md5: blob.properties.content_md5.map(|md5| *md5.as_slice()),
        metadata: metadata
            .map(|(key, value)| (key.to_lowercase(), value))
            .collect(),
    }
}
