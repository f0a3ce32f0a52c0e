use std::process::Stdio;

use super::*;
use crate::support::azure_files;

#[test]
fn a_span_and_a_partition_are_cut_out_without_reading_other_files() {
    let sandbox = Sandbox::start(&["--partitions", "2"]);
    sandbox.append(0, events_at("a", (0..360).step_by(30)));
    sandbox.append(1, events_at("b", (0..360).step_by(30)));
    let format = "{Year}-{Month}-{Day}/{Hour}{Minute}{Second}/{Namespace}.{EventHub}.{PartitionId}";
    let capture = Capture::in_folder(
        manifest(&sandbox).with("destination.archiveNameFormat", format),
        360,
    );
    let files = capture.files();
    for unneeded in [&files[0], &files[11]] {
        std::fs::write(unneeded, "damaged").unwrap();
    }
    let [file, folder, archive] = ["capture.yaml", "", "archive"].map(|name| capture.path(name));
    let (from, to) = (time(90), time(150));
    for source in [
        ["-f", &file, "--directory", &folder],
        [&archive, "--name-format", format, &archive],
    ] {
        let cat = |flags: &[&str]| command(&[&["cat", "--body"], &source[..], flags].concat());
        let span = cat(&["--from", &from, "--to", &to]).succeeds().stdout();
        assert_eq!(span, "a 90\nb 90\na 120\nb 120\n");
        let start = cat(&["--partition", "1", "--to", &from])
            .succeeds()
            .stdout();
        assert_eq!(start, "b 0\nb 30\nb 60\n");
        let error = cat(&[]).fails();
        assert!(
            error.contains("030000/sandbox.telemetry.0.avro is damaged"),
            "{error}"
        );
    }
}

#[test]
fn a_burst_is_followed_into_files_that_are_named_after_it() {
    let sandbox = Sandbox::start(&["--partitions", "1"]);
    let event = json!({"body": "x".repeat(600_000), "enqueuedTimeMs": START_MS + 500});
    sandbox.append(0, json!(vec![event; 5]));
    sandbox.append(0, events_at("later", [1, 60]));
    let capture = Capture::in_folder(manifest(&sandbox).with("sizeLimitInBytes", 1 << 20), 120);
    assert!(capture.files()[2].ends_with("03/00/02.avro"));
    let mut cat = command(&["cat", &capture.path("archive"), "--to", &time(1)]);
    assert_eq!(events_of(&mut cat).len(), 5);

    let mut cat = Command::new(BINARY);
    cat.args(["cat", &capture.path("archive")]);
    let mut cat = cat
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(cat.stdout.take());
    let closed = cat.wait_with_output().unwrap();
    assert_eq!((closed.status.code(), closed.stderr), (Some(0), Vec::new()));
}

#[test]
fn azures_own_files_are_printed_and_verified() {
    let Some(folder) = azure_files::folder() else {
        return;
    };
    let folder = folder.to_str().unwrap();
    assert_eq!(events_of(&mut command(&["cat", folder])).len(), 700);
    let file = format!("{folder}/usql-app-properties.avro");
    let report = command(&["verify", &file]).succeeds().stdout();
    assert!(report.ends_with("Whole: 1 file, 677 events\n"), "{report}");
    assert_eq!(command(&["verify", folder]).wait().code(), Some(2));
}

#[test]
fn bash_completes_a_flag() {
    let script = r#"source <("$0" completions bash); COMP_WORDS=(eventhub-capture replay --dry); COMP_CWORD=2
        $(complete -p eventhub-capture | sed 's/.*-F //; s/ .*//') eventhub-capture --dry replay; echo "${COMPREPLY[@]}""#;
    let mut bash = Process::spawn("bash", Command::new("bash").args(["-c", script, BINARY]));
    assert_eq!(bash.succeeds().stdout(), "--dry-run\n");
}
