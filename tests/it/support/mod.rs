//! Servers, clients and launchers for the tests. Every child process ends with its owner.

pub mod amqp;
pub mod archive;
pub mod az;
pub mod azure_files;
pub mod azurite;
pub mod check;
pub mod container;
pub mod crc;
pub mod endpoint;
pub mod http;
pub mod link_proxy;
pub mod listener;
pub mod manifest;
pub mod node;
pub mod process;
pub mod python;
pub mod rig;
pub mod sandbox;
pub mod storage_proxy;
pub mod table;
pub mod wait;
pub mod worker;

use std::io::Write;

pub const BINARY: &str = env!("CARGO_BIN_EXE_eventhub-capture");

/// Says that a test could not run, past the capture of its output. In CI that is a failure.
pub fn skip(what: &str, why: &str) {
    let in_ci = std::env::var("CI").is_ok_and(|value| value == "true");
    assert!(!in_ci, "CI may not skip {what}: {why}");
    let notice = format!("SKIPPED: {what}, because {why}.\n");
    std::io::stderr().write_all(notice.as_bytes()).unwrap();
}
