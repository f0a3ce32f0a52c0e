//! The Delta log, which is a table's only state. The kernel reads and writes it.

mod commit;
mod create;
mod kernel;
mod names;
mod objects;
mod replay;
mod schema;
mod state;
mod suitability;

pub(super) use commit::{Append, Landed};
pub(super) use names::{LOG_FOLDER, is_checkpoint, version_of};
pub(super) use replay::LiveFile;
pub(crate) use state::inspect;
pub(super) use state::{Log, State};
