//! Tries an account: with writes that must fail, and with a scratch blob.

use async_trait::async_trait;
use azure_core_legacy::prelude::IfMatchCondition;
use azure_storage_blobs::prelude::{BlobBlockType, BlobClient, BlockList};
use bytes::Bytes;

use super::call::{Failure, call};
use super::checksum::with_crc;
use super::{BlobContainer, BlobStore, Section, if_absent};
use crate::fault::{Fault, Reason};
use crate::storage::{BlockId, Probes, Proof, Scratch, ScratchName, Storage};

const NO_SUCH_VERSION: &str = "\"0x8D0000000000000\"";
/// The check value of CRC-64/NVME, and its input.
const CRC_SAMPLE: (&[u8], u64) = (b"123456789", 0xAE8B_1486_0A79_9888);

fn new_block() -> String {
    let (nonce, index) = (rand::random(), 0);
    BlockId { nonce, index }.to_string()
}

/// It fails twice over: the blob is not at that version, and the block was never staged.
async fn doomed_write(blob: &BlobClient) -> Result<(), Failure> {
    let blocks = vec![BlobBlockType::new_uncommitted(new_block())];
    let condition = IfMatchCondition::Match(NO_SUCH_VERSION.into());
    let put = blob.put_block_list(BlockList { blocks });
    call(0, put.if_match(condition)).await.map(drop)
}

/// Storage looks at the blob only for those who may write it. `None` for a true fault.
fn proof(failure: &Failure) -> Option<Proof> {
    match failure {
        _ if failure.is_rejection() || failure.has_code("BlobNotFound") => Some(Proof::MayWrite),
        Failure::Http {
            status: status @ (400 | 405 | 409 | 501),
            code,
        } => Some(Proof::Unclear(format!("{status} {code}"))),
        _ => None,
    }
}

impl BlobContainer {
    fn judge(&self, written: Result<(), Failure>, blob: &BlobClient) -> Result<Proof, Fault> {
        let Err(failure) = written else {
            let message = format!(
                "storage at {} accepted a write of {} whose condition was false, so events could be archived \
                 twice. Delete that blob, and reach Blob Storage with nothing between that rewrites requests",
                self.account.endpoint(),
                blob.blob_name()
            );
            return Err(Fault::new(Reason::StorageUnsuitable, message));
        };
        proof(&failure).ok_or_else(|| self.fault(&failure))
    }
}

#[async_trait]
impl Probes for BlobStore {
    async fn try_archive(&self, name: &str) -> Result<Proof, Fault> {
        let blob = self.archive.blob(name)?;
        self.archive.judge(doomed_write(&blob).await, &blob)
    }

    async fn try_checkpoints(&self) -> Result<Option<Proof>, Fault> {
        let (container, blob) = self.checkpoint("probe")?;
        match doomed_write(&blob).await {
            Err(failure) if failure.has_code("ContainerNotFound") && container.may_be_created() => {
                Ok(None)
            }
            written => container.judge(written, &blob).map(Some),
        }
    }

    fn scratch(&self, name: &ScratchName, has_container: bool) -> Result<Box<dyn Scratch>, Fault> {
        let mut container = self.checkpoints()?.clone();
        // To create the real one and delete it again could take a starting worker's checkpoints along.
        let wanted_container =
            (!has_container).then(|| std::mem::replace(&mut container.name, name.folder.clone()));
        Ok(Box::new(ScratchBlob {
            store: BlobStore::new(container.clone(), Ok(container), name.prefix()),
            name: name.clone(),
            wanted_container,
        }))
    }
}

struct ScratchBlob {
    store: BlobStore,
    name: ScratchName,
    /// Present if the container is our own, and stands in for this one.
    wanted_container: Option<String>,
}

impl ScratchBlob {
    fn fault(&self, failure: &Failure) -> Fault {
        let container = self.wanted_container.as_ref();
        let container = container.unwrap_or(&self.store.archive.name);
        failure.fault(&self.store.archive.account, container, Section::Checkpoint)
    }

    fn gone(&self, deleted: Result<(), Failure>) -> Result<(), Fault> {
        match deleted {
            Ok(()) | Err(Failure::Http { status: 404, .. }) => Ok(()),
            Err(Failure::Http {
                status: status @ (401 | 403),
                code,
            }) => {
                let what = match self.wanted_container {
                    Some(_) => "containers",
                    None => "blobs in the checkpoint container",
                };
                let message = format!(
                    "{} may not delete {what} ({status} {code}), which capture does not need",
                    self.store.archive.account.access
                );
                Err(Fault::new(Reason::StorageAccessDenied, message))
            }
            Err(failure) => Err(self.fault(&failure)),
        }
    }

    async fn stage_with_crc(blob: &BlobClient, crc: u64) -> Result<(), Failure> {
        let put = blob.put_block(new_block(), Bytes::from_static(CRC_SAMPLE.0));
        call(0, put.context(with_crc(crc))).await.map(drop)
    }
}

#[async_trait]
impl Scratch for ScratchBlob {
    fn store(&self) -> &dyn Storage {
        &self.store
    }

    fn place(&self) -> String {
        let container = &self.store.archive.name;
        match self.wanted_container {
            Some(_) => format!("container {container}"),
            None => format!("{} in container {container}", self.name.file()),
        }
    }

    async fn create(&self) -> Result<(), Fault> {
        if self.wanted_container.is_none() {
            return Ok(());
        }
        let container = self.store.archive.client()?;
        let created = call(0, container.create()).await;
        created.map_err(|failure| self.fault(&failure))
    }

    async fn remove(&self) -> Result<(), Fault> {
        if self.wanted_container.is_some() {
            let container = self.store.archive.client()?;
            return self.gone(call(0, container.delete()).await);
        }
        // A Data Lake account has made a directory, which outlasts its file.
        for name in [self.name.file(), self.name.folder.clone()] {
            self.gone(
                call(0, self.store.archive.blob(&name)?.delete())
                    .await
                    .map(drop),
            )?;
        }
        Ok(())
    }

    async fn habits(&self) -> Vec<String> {
        let Ok(blob) = self.store.archive.blob(&self.name.file()) else {
            return Vec::new();
        };
        let mut habits = Vec::new();
        let put = blob.put_block_blob(Bytes::new()).if_match(if_absent());
        if let Err(Failure::Http { status, code }) = call(0, put).await {
            habits.push(format!(
                "a write to a name that is taken is answered with {status} {code}"
            ));
        }
        let right = Self::stage_with_crc(&blob, CRC_SAMPLE.1).await;
        let wrong = Self::stage_with_crc(&blob, !CRC_SAMPLE.1).await;
        habits.extend(match (right, wrong) {
            (Ok(()), Ok(())) => Some("a block's x-ms-content-crc64 is not checked".into()),
            (Ok(()), Err(Failure::Http { status: 400, .. })) => {
                Some("a block's x-ms-content-crc64 is checked, as CRC-64/NVME".into())
            }
            (Err(Failure::Http { status, code }), _) => Some(format!(
                "a block with its CRC-64/NVME as x-ms-content-crc64 is answered with {status} {code}"
            )),
            _ => None,
        });
        let tier = self.store.archive.account.tier.get();
        habits.extend(tier.map(|tier| format!("a new blob is in the tier {tier}")));
        habits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_answer_about_the_blob_proves_the_right_to_write() {
        let unclear = Proof::Unclear("400 UnsupportedHeader".into());
        for (status, code, expected) in [
            (412, "ConditionNotMet", Some(Proof::MayWrite)),
            (400, "InvalidBlockList", Some(Proof::MayWrite)),
            (404, "BlobNotFound", Some(Proof::MayWrite)),
            (400, "UnsupportedHeader", Some(unclear)),
            (404, "ContainerNotFound", None),
            (403, "AuthorizationPermissionMismatch", None),
            (503, "ServerBusy", None),
        ] {
            let code = code.into();
            assert_eq!(proof(&Failure::Http { status, code }), expected);
        }
    }
}
