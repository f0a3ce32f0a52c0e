//! Reads the demo's files back.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use walkdir::WalkDir;

use crate::archive::read_avro;

/// Counts the events, checking that each partition's are in order, once, and as they were sent.
pub(super) fn count_events(
    archive: &Path,
    body: impl Fn(usize, i64) -> Vec<u8>,
) -> anyhow::Result<u64> {
    let mut count = 0;
    // The default name format begins with namespace, hub and partition, and then sorts by time.
    for folder in WalkDir::new(archive).min_depth(3).max_depth(3) {
        let folder = folder?;
        let partition = folder.file_name().to_string_lossy().parse()?;
        let mut expected = 0;
        for entry in WalkDir::new(folder.path()).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_dir() {
                continue;
            }
            for event in read_avro(BufReader::new(File::open(entry.path())?))? {
                let event = event?;
                let is_right = event.sequence == expected
                    && event.body == Some(body(partition, expected).into());
                anyhow::ensure!(
                    is_right,
                    "{} lacks event {expected}, which is a bug. Please report it",
                    entry.path().display()
                );
                expected += 1;
                count += 1;
            }
        }
    }
    Ok(count)
}
