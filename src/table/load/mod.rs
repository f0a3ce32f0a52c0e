//! Reads archive files into a draft of the next commit.

mod draft;
mod file;

pub(super) use draft::Draft;
pub(super) use file::{Loaded, NextFile, is_sound, load_file};
