//! The scripts in `tests/node`, which share no code with the product.

use std::path::Path;
use std::process::Command;

use super::process::Process;

pub fn spawn(script: &str, args: &[&str]) -> Process {
    let scripts = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/node");
    let is_installed = scripts.join("node_modules").exists();
    assert!(
        is_installed,
        "{script} lacks its packages. Run `make tools`."
    );
    let mut command = Command::new("node");
    Process::spawn(script, command.arg(scripts.join(script)).args(args))
}
