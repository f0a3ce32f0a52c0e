//! Blob Storage. The only user of the 0.21 SDK, as its successor doesn't build beside Event Hubs'.

mod account;
mod call;
mod checksum;
mod container;
mod error;
mod probes;
mod read;
mod section;
mod table;
#[cfg(test)]
mod tests;
mod transport;

use async_trait::async_trait;
use azure_core_legacy::prelude::IfMatchCondition;
use azure_storage_blobs::prelude::{BlobBlockType, BlobClient, BlockList, Hash};
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt};
use jiff::Timestamp;

use self::call::{Failure, call};
use self::checksum::md5;
pub(crate) use self::container::BlobContainer;
pub(crate) use self::section::Section;
use crate::fault::Fault;
use crate::storage::{
    ArchiveWriter, BlockId, CheckpointStore, Conditional, Content, Entry, Metadata, Version,
};

/// A real one has a few kilobytes. What is cut off here reads as damaged.
const LARGEST_CHECKPOINT: u64 = 1 << 20;

pub(crate) struct BlobStore {
    archive: BlobContainer,
    /// Or why there is no way to them.
    checkpoints: Result<BlobContainer, Fault>,
    /// Ends in a slash.
    checkpoint_prefix: String,
}

impl BlobStore {
    pub fn new(
        archive: BlobContainer,
        checkpoints: Result<BlobContainer, Fault>,
        checkpoint_prefix: String,
    ) -> Self {
        Self {
            archive,
            checkpoints,
            checkpoint_prefix,
        }
    }

    fn checkpoints(&self) -> Result<&BlobContainer, Fault> {
        self.checkpoints.as_ref().map_err(Fault::clone)
    }

    fn checkpoint(&self, key: &str) -> Result<(&BlobContainer, BlobClient), Fault> {
        let container = self.checkpoints()?;
        let blob = container.blob(&format!("{}{key}.json", self.checkpoint_prefix))?;
        Ok((container, blob))
    }
}

fn if_absent() -> IfMatchCondition {
    IfMatchCondition::NotMatch("*".into())
}

#[async_trait]
impl CheckpointStore for BlobStore {
    async fn read_checkpoint(&self, partition: &str) -> Result<Option<(Bytes, Version)>, Fault> {
        let (container, blob) = self.checkpoint(partition)?;
        let read = async {
            // A smaller range would ask for a checksum that Azurite can't give.
            let Some(response) = blob
                .get()
                .chunk_size(1_u64 << 40)
                .into_stream()
                .next()
                .await
                .transpose()?
            else {
                return Ok(None);
            };
            let version = Version(response.blob.properties.etag.to_string());
            let is_plausible = response.blob.properties.content_length <= LARGEST_CHECKPOINT;
            let chunks: Vec<Bytes> = response
                .data
                .take(if is_plausible { usize::MAX } else { 0 })
                .try_collect()
                .await?;
            Ok(Some((chunks.concat().into(), version)))
        };
        match call(0, read).await {
            Err(failure)
                if failure.has_code("BlobNotFound") || failure.has_code("ContainerNotFound") =>
            {
                Ok(None)
            }
            // An empty blob has no range to read. It is damaged, and not absent.
            Err(Failure::Http { status: 416, .. }) => {
                Ok(Some((Bytes::new(), Version(String::new()))))
            }
            read => read.map_err(|failure| container.fault(&failure)),
        }
    }

    async fn find_checkpoint_container(&self) -> Result<(), Fault> {
        // To ask the container itself would take a further right.
        let (container, blob) = self.checkpoint("probe")?;
        match call(0, blob.get_properties()).await {
            Err(failure) if !failure.has_code("BlobNotFound") => Err(container.fault(&failure)),
            _ => Ok(()),
        }
    }

    async fn swap_checkpoint(
        &self,
        partition: &str,
        content: Bytes,
        expected: Option<&Version>,
    ) -> Result<Conditional<Version>, Fault> {
        let (container, blob) = self.checkpoint(partition)?;
        let condition = expected.map_or_else(if_absent, |version| {
            IfMatchCondition::Match(version.0.clone())
        });
        let put = blob
            .put_block_blob(content.clone())
            .hash(Hash::MD5(md5(&content).await));
        let put = put.content_type("application/json").if_match(condition);
        let mut written = call(0, put.clone()).await;
        if expected.is_none()
            && container.may_be_created()
            && written
                .as_ref()
                .is_err_and(|failure| failure.has_code("ContainerNotFound"))
        {
            written = match call(0, blob.container_client().create()).await {
                Err(failure) if !failure.has_code("ContainerAlreadyExists") => Err(failure),
                _ => call(0, put).await,
            };
        }
        container.write_outcome(written.map(|response| Version(response.etag)))
    }

    async fn delete_checkpoint(&self, key: &str) -> Result<(), Fault> {
        let (container, blob) = self.checkpoint(key)?;
        match call(0, blob.delete()).await {
            Ok(_) | Err(Failure::Http { status: 404, .. }) => Ok(()),
            Err(failure) => Err(container.fault(&failure)),
        }
    }
}

#[async_trait]
impl ArchiveWriter for BlobStore {
    async fn stage(&self, name: &str, id: BlockId, data: Bytes) -> Result<Conditional, Fault> {
        let blob = self.archive.blob(name)?;
        let put = blob.put_block(id.to_string(), data.clone());
        let staged = (self.archive.send(&data, |it| put.clone().context(it))).await;
        // Storage says the same of a file that is committed, with IDs of another length.
        if (staged.as_ref()).is_err_and(|failure| failure.has_code("InvalidBlobOrBlock"))
            && self.look_up(name).await?.is_none()
        {
            return Err(error::foreign_blocks(name));
        }
        self.archive.write_outcome(staged.map(drop))
    }

    async fn commit(
        &self,
        name: &str,
        content: Content,
        metadata: &Metadata,
    ) -> Result<Conditional, Fault> {
        let blob = self.archive.blob(name)?;
        let mut headers = azure_core_legacy::prelude::Metadata::new();
        for (key, value) in metadata {
            headers.insert(key.clone(), value.clone());
        }
        let committed = match content {
            Content::Whole(data) => {
                let put = blob.put_block_blob(data.clone());
                let put = put.metadata(headers).if_match(if_absent());
                let put = (self.archive.send(&data, |it| put.clone().context(it))).await;
                // Azurite takes a dead writer's staged blocks for a blob, but only in Put Blob.
                if put
                    .as_ref()
                    .is_err_and(|failure| failure.has_code("BlobAlreadyExists"))
                    && self.look_up(name).await?.is_none()
                {
                    let id = BlockId {
                        nonce: rand::random(),
                        index: 0,
                    };
                    if self.stage(name, id, data).await? == Conditional::Rejected {
                        return Ok(Conditional::Rejected);
                    }
                    return self.commit(name, Content::Staged(vec![id]), metadata).await;
                }
                put.map(drop)
            }
            Content::Staged(ids) => {
                let blocks = ids
                    .iter()
                    .map(|id| BlobBlockType::new_uncommitted(id.to_string()))
                    .collect();
                call(
                    0,
                    blob.put_block_list(BlockList { blocks })
                        .metadata(headers)
                        .if_match(if_absent()),
                )
                .await
                .map(drop)
            }
        };
        self.archive.write_outcome(committed)
    }

    async fn look_up(&self, name: &str) -> Result<Option<Entry>, Fault> {
        let blob = self.archive.blob(name)?;
        match call(0, blob.get_properties()).await {
            Ok(found) => Ok(Some(Entry {
                name: name.into(),
                md5: found.blob.properties.content_md5.map(|md5| *md5.as_slice()),
                bytes: found.blob.properties.content_length,
                metadata: found.blob.metadata.into_iter().flatten().collect(),
            })),
            Err(failure) if failure.has_code("BlobNotFound") => Ok(None),
            Err(failure) => Err(self.archive.fault(&failure)),
        }
    }

    fn time(&self) -> Option<Timestamp> {
        // The checkpoints' account is heard from even while no file is written.
        let mut containers = self.checkpoints.iter().chain([&self.archive]);
        containers.find_map(|container| container.account.clock.now())
    }

    fn url(&self, name: &str) -> String {
        self.archive
            .blob(name)
            .ok()
            .and_then(|blob| blob.url().ok())
            .map(String::from)
            .unwrap_or_default()
    }
}
