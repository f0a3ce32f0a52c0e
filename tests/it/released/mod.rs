//! Today's binary and library against what release 5d56829 stored, took and offered.
//!
//! Later releases may add to anything, so these tests ask only that nothing has gone or changed.

mod checkpoints;
mod command_line;
mod encodings;
pub mod fixtures;
#[path = "../../released/5d56829/program.rs"]
mod program;
mod resources;
mod stored;
mod worker;

#[test]
fn a_program_written_against_its_library_compiles_and_runs() {
    program::main();
}
