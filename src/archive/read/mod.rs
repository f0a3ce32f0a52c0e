//! Finds an archive's files, and reads their events.

mod catalogue;
mod file;
mod listing;
mod local;
mod nearest;
mod scan;

pub(crate) use catalogue::{Catalogue, Contents, Files};
pub(crate) use file::{FileReader, ReadError};
pub(crate) use listing::{ArchivedFile, Listing, Order};
pub(crate) use local::LocalFiles;
pub(crate) use nearest::{Nearest, Neighbour, Search};
pub(crate) use scan::{Found, Scan};
