//! Finds an archive's files, and reads their events.

mod file;
mod listing;
mod local;
mod scan;

pub(crate) use file::{FileReader, ReadError};
pub(crate) use listing::{ArchivedFile, Listing, Order};
pub(crate) use local::LocalFiles;
pub(crate) use scan::{Files, Found, Scan};
