//! The `demo` command.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::support::BINARY;
use crate::support::archive::Archive;
use crate::support::process::Process;
use crate::support::sandbox::announced;
use crate::support::table::TablePlace;

/// With only the binary: no environment, and an empty working directory.
fn demo(home: &TempDir, flags: &[&str]) -> Process {
    let mut command = Command::new(BINARY);
    command
        .arg("demo")
        .args(flags)
        .current_dir(home)
        .env_clear()
        .env("TMPDIR", home.path());
    Process::spawn("demo", &mut command)
}

/// Gives the folder that the demo names.
fn assert_tells_the_truth(demo: &mut Process) -> String {
    let output = demo.succeeds().stdout() + &demo.stderr();
    assert!(!output.contains(['\x1b', '\r']), "{output:?}");
    assert!(!output.contains("INFO"), "{output}");
    let sent: usize = announced(demo, "Events sent").unwrap().parse().unwrap();
    assert_eq!(announced(demo, "Events archived"), Some(sent.to_string()));

    let folder = announced(demo, "Files").unwrap();
    let archive = Archive::at(Path::new(&folder));
    let mut archived = 0;
    for partition in archive.partitions() {
        let count = archive.records(partition).count();
        assert!(count == 0 || archive.runs(partition) == [(0, count as i64 - 1)]);
        archived += count;
    }
    assert_eq!(archived, sent);
    let table = TablePlace::folder(Path::new(&announced(demo, "Table").unwrap())).read();
    assert_eq!(table.rows.len(), sent);
    assert!(
        table
            .columns
            .contains(&("temperature".into(), "double".into()))
    );
    assert_eq!(
        announced(demo, "Rows in the Delta table"),
        Some(sent.to_string())
    );
    assert!(
        output.contains("Z  sensor-") && output.contains("avg(temperature)"),
        "{output}"
    );
    assert!(
        archive.files.iter().any(|file| file.size == 508),
        "no empty file"
    );
    assert!(
        archive.files.iter().any(|file| file.size >= 1 << 20),
        "no file cut by size"
    );
    assert!(
        archive
            .files
            .iter()
            .any(|file| (509..1 << 20).contains(&file.size)),
        "no file cut by time"
    );
    folder
}

#[test]
fn the_demo_archives_what_it_sends_and_prints_plain_lines() {
    let home = TempDir::new().unwrap();
    assert_tells_the_truth(&mut demo(&home, &[]));
}

#[test]
fn the_demo_writes_where_it_is_told() {
    let home = TempDir::new().unwrap();
    let wanted = home.path().join("my files");

    let folder =
        assert_tells_the_truth(&mut demo(&home, &["--directory", wanted.to_str().unwrap()]));

    assert!(Path::new(&folder).starts_with(wanted));
}
