//! What everything in a local folder needs of the disk.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::fault::{Fault, Reason};

/// Off the runtime's thread.
pub(super) async fn unblocked<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    tokio::task::spawn_blocking(work).await?
}

pub(super) fn unusable(folder: &Path, error: &io::Error) -> Fault {
    let (reason, remedy) = match error.kind() {
        ErrorKind::PermissionDenied
        | ErrorKind::ReadOnlyFilesystem
        | ErrorKind::NotADirectory
        | ErrorKind::AlreadyExists => (
            Reason::StorageAccessDenied,
            "Give --directory a folder that you may write to",
        ),
        _ => (
            Reason::StorageUnreachable,
            "Check the disk and its free space",
        ),
    };
    let message = format!("{} can't be used ({error}). {remedy}", folder.display());
    Fault::new(reason, message)
}

pub(super) fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    // Unlike the default, `File::create` gives the permissions that the user's umask asks for.
    tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
}

/// Makes the content durable, then its name, then each new folder above it.
pub(super) fn publish(
    draft: NamedTempFile,
    path: &Path,
    persist: impl FnOnce(NamedTempFile) -> Result<File, tempfile::PersistError>,
) -> io::Result<()> {
    let new_folders = path
        .ancestors()
        .skip(1)
        .take_while(|folder| !folder.exists())
        .count();
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    draft.as_file().sync_all()?;
    persist(draft)?;
    path.ancestors()
        .skip(1)
        .take(new_folders + 1)
        .try_for_each(|folder| File::open(folder)?.sync_all())
}

pub(super) fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
