//! A container as the place of a table.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use async_trait::async_trait;
use azure_core_legacy::headers::Headers;
use azure_core_legacy::{Context, CustomHeaders};
use azure_storage_blobs::container::operations::BlobItem;
use azure_storage_blobs::prelude::{Blob, BlobBlockType, BlockList};
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt};
use jiff::Timestamp;

use super::call::{Failure, call};
use super::read::is_directory;
use super::{BlobContainer, if_absent};
use crate::fault::Fault;
use crate::storage::{Conditional, Depth, Object, ObjectPage, TableStore, Upload};

/// What a read of a whole blob is given time for.
const USUAL_BYTES: usize = 8 << 20;

impl BlobContainer {
    fn if_found<T>(&self, answer: Result<T, Failure>) -> Result<Option<T>, Fault> {
        match answer {
            Err(failure) if failure.has_code("BlobNotFound") => Ok(None),
            answer => answer.map(Some).map_err(|failure| self.fault(&failure)),
        }
    }
}

#[async_trait]
impl TableStore for BlobContainer {
    async fn list(&self, prefix: &str, marker: Option<&str>) -> Result<ObjectPage, Fault> {
        let (items, more) = self.list_items(prefix, Depth::All, marker).await?;
        let objects = items.into_iter().filter_map(|item| match item {
            BlobItem::Blob(blob) if !is_directory(&blob) => Some(object(blob)),
            _ => None,
        });
        let objects = objects.collect();
        Ok(ObjectPage { objects, more })
    }

    async fn look_up(&self, name: &str) -> Result<Option<Object>, Fault> {
        let found = self.if_found(call(0, self.blob(name)?.get_properties()).await)?;
        Ok(found.map(|found| object(found.blob)))
    }

    async fn read(&self, name: &str, range: Option<Range<u64>>) -> Result<Option<Bytes>, Fault> {
        let (mut context, mut expected) = (Context::new(), None);
        // The SDK's own way to give a small range asks for a checksum that Azurite can't give.
        if let Some(Range { start, end }) = range {
            let mut headers = Headers::new();
            headers.insert(
                "x-ms-range",
                format!("bytes={start}-{}", end.saturating_sub(1)),
            );
            context.insert(CustomHeaders::from(headers));
            expected = Some(end.saturating_sub(start) as usize);
        }
        let request = self.blob(name)?.get().chunk_size(1_u64 << 40);
        let read = async {
            let mut data = Vec::with_capacity(expected.unwrap_or(0));
            if let Some(response) = request.context(context).into_stream().next().await {
                let mut pieces = response?.data;
                while let Some(piece) = pieces.try_next().await? {
                    data.extend_from_slice(&piece);
                }
            }
            Ok(Bytes::from(data))
        };
        match call(expected.unwrap_or(USUAL_BYTES), read).await {
            // An empty blob has no range to read.
            Err(Failure::Http { status: 416, .. }) => Ok(Some(Bytes::new())),
            read => self.if_found(read),
        }
    }

    async fn create(&self, name: &str, data: Bytes) -> Result<Conditional, Fault> {
        let put = self.blob(name)?.put_block_blob(data.clone());
        let put = put.if_match(if_absent());
        let created = self.send(&data, |it| put.clone().context(it)).await;
        self.write_outcome(created.map(drop))
    }

    fn upload(&self, name: &str) -> Box<dyn Upload> {
        Box::new(BlobUpload {
            container: self.clone(),
            name: name.into(),
            nonce: rand::random(),
            offsets: Mutex::default(),
        })
    }

    async fn delete(&self, name: &str) -> Result<(), Fault> {
        let deleted = call(0, self.blob(name)?.delete()).await;
        self.if_found(deleted).map(drop)
    }

    fn time(&self) -> Option<Timestamp> {
        self.account.clock.now()
    }

    fn url(&self, name: &str) -> String {
        let url = self.blob(name).ok().and_then(|blob| blob.url().ok());
        url.map(String::from).unwrap_or_default()
    }
}

fn object(blob: Blob) -> Object {
    let modified = Timestamp::from_second(blob.properties.last_modified.unix_timestamp());
    Object {
        name: blob.name,
        bytes: blob.properties.content_length,
        modified: modified.unwrap_or(Timestamp::MAX),
    }
}

struct BlobUpload {
    container: BlobContainer,
    name: String,
    nonce: u64,
    /// Of the blocks that are staged.
    offsets: Mutex<BTreeSet<u64>>,
}

impl BlobUpload {
    fn block_id(&self, offset: u64) -> String {
        format!("{:016x}{offset:020}", self.nonce)
    }

    fn outcome<T>(&self, answer: Result<T, Failure>) -> Result<(), Fault> {
        (answer.map(drop)).map_err(|failure| self.container.fault(&failure))
    }
}

#[async_trait]
impl Upload for BlobUpload {
    async fn add(&self, offset: u64, data: Bytes) -> Result<(), Fault> {
        let blob = self.container.blob(&self.name)?;
        let put = blob.put_block(self.block_id(offset), data.clone());
        self.outcome((self.container.send(&data, |it| put.clone().context(it))).await)?;
        let mut offsets = self.offsets.lock().unwrap_or_else(PoisonError::into_inner);
        offsets.insert(offset);
        Ok(())
    }

    async fn finish(&self, offset: u64, last: Bytes) -> Result<(), Fault> {
        let blob = self.container.blob(&self.name)?;
        if offset == 0 {
            let put = blob.put_block_blob(last.clone());
            return self.outcome((self.container.send(&last, |it| put.clone().context(it))).await);
        } else if !last.is_empty() {
            self.add(offset, last).await?;
        }
        let offsets = self
            .offsets
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        // After a lost reply they are committed already.
        let blocks = offsets
            .iter()
            .map(|it| BlobBlockType::new_latest(self.block_id(*it)));
        let blocks = blocks.collect();
        self.outcome(call(0, blob.put_block_list(BlockList { blocks })).await)
    }
}
