//! Where the files that Azure's Capture wrote are. They belong to others, so `make tools` fetches them.

use std::path::PathBuf;

use super::azurite::tools_dir;
use super::skip;

const OWN_FOLDER: &str = "EVENTHUB_CAPTURE_AZURE_FILES";
const SOURCES: &str = include_str!("../../azure-files.tsv");

/// The folder that has them all. Without one, the test is reported as skipped.
pub fn folder() -> Option<PathBuf> {
    let named = std::env::var_os(OWN_FOLDER).filter(|path| !path.is_empty());
    let folder = named.map_or_else(|| tools_dir().join("capture-files"), PathBuf::from);
    let names = SOURCES
        .lines()
        .skip(1)
        .flat_map(|row| row.split('\t').next());
    let mut files = names.map(|name| folder.join(name));
    let Some(absent) = files.find(|file| !file.is_file()) else {
        return Some(folder);
    };
    skip(
        std::thread::current().name().unwrap_or("a test"),
        &format!(
            "{} is absent; run `make tools`, or set {OWN_FOLDER} to a folder of Azure's files",
            absent.display()
        ),
    );
    None
}
