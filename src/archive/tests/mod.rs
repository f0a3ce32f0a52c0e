mod listing;
mod reading;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use async_trait::async_trait;
use bytes::Bytes;
use futures::FutureExt;

use super::*;
use crate::fault::Fault;
use crate::storage::CHUNK_BYTES;
use crate::storage::{ArchiveReader, Depth, Entry, Page};

/// Pages as storage does, and counts what it is asked for.
#[derive(Default)]
pub(crate) struct MemoryArchive {
    pub files: BTreeMap<String, Bytes>,
    pub calls: AtomicUsize,
    pub listed: AtomicUsize,
}

#[async_trait]
impl ArchiveReader for MemoryArchive {
    async fn list(&self, prefix: &str, depth: Depth, marker: Option<&str>) -> Result<Page, Fault> {
        let (mut page, mut folders) = (Page::default(), BTreeSet::new());
        let files = self.files.range(marker.unwrap_or(prefix).to_owned()..);
        for (name, content) in files.take_while(|(name, _)| name.starts_with(prefix)) {
            match name[prefix.len()..].find('/') {
                Some(slash) if depth == Depth::Level => {
                    folders.insert(&name[..=prefix.len() + slash]);
                }
                _ if page.files.len() == 2500 => {
                    page.more = Some(name.clone());
                    break;
                }
                _ => page.files.push(Entry {
                    name: name.clone(),
                    bytes: content.len() as u64,
                    ..Entry::default()
                }),
            }
        }
        page.folders = folders.into_iter().map(Into::into).collect();
        self.calls.fetch_add(1, Ordering::Relaxed);
        self.listed.fetch_add(page.files.len(), Ordering::Relaxed);
        Ok(page)
    }

    async fn read(&self, name: &str, offset: u64) -> Result<Bytes, Fault> {
        let mut chunk = self.files[name].slice(offset as usize..);
        chunk.truncate(CHUNK_BYTES as usize);
        Ok(chunk)
    }
}

pub(crate) fn encode(encoding: Encoding, buffer: usize, events: &[Event]) -> Vec<u8> {
    encode_with_marker(encoding, *b"a 16-byte marker", buffer, events)
}

pub(super) fn encode_with_marker(
    encoding: Encoding,
    marker: [u8; 16],
    buffer: usize,
    events: &[Event],
) -> Vec<u8> {
    let mut encoder = encoding.encoder(marker, buffer);
    let mut file = Vec::new();
    for event in events {
        encoder.push(event);
        if encoder.is_full() {
            encoder.drain(&mut file).unwrap();
        }
    }
    encoder.finish(&mut file).unwrap();
    file
}

pub(crate) fn decode(name: &str, file: &[u8]) -> Result<Vec<Event>, ReadError> {
    decode_checked(name, file, Entry::default())
}

/// `stated` has the checksums.
fn decode_checked(name: &str, file: &[u8], stated: Entry) -> Result<Vec<Event>, ReadError> {
    let archive = MemoryArchive {
        files: [(name.into(), Bytes::copy_from_slice(file))].into(),
        ..MemoryArchive::default()
    };
    let entry = Entry {
        name: name.into(),
        bytes: file.len() as u64,
        ..stated
    };
    let mut reader = FileReader::new(Arc::new(archive), entry);
    std::iter::from_fn(|| reader.next().now_or_never().unwrap().transpose()).collect()
}

/// `scripts/install-tools.sh` fetches these. `None` is a skip, which fails in CI.
pub(super) fn written_by_azure(name: &str) -> Option<Vec<u8>> {
    let variable = |name| {
        std::env::var_os(name)
            .filter(|it| !it.is_empty())
            .map(PathBuf::from)
    };
    let cache = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    let tools =
        variable("EVENTHUB_CAPTURE_TOOLS").or_else(|| Some(cache?.join("eventhub-capture")));
    let folder =
        variable("EVENTHUB_CAPTURE_AZURE_FILES").or_else(|| Some(tools?.join("capture-files")));
    let path = folder.unwrap_or_default().join(name);
    let file = std::fs::read(&path).ok();
    if file.is_none() {
        let why = format!("{} is absent. Run make tools", path.display());
        assert!(std::env::var_os("CI").is_none(), "{why}");
        // Past the test harness, which would swallow it.
        writeln!(std::io::stderr(), "SKIPPED: {why}").unwrap();
    }
    file
}
