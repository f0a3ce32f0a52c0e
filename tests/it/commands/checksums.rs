//! A changed byte that no decoder can notice, in files of every size.

use super::*;
use crate::support::crc::crc64;

/// Its body does not compress, so every encoding stores it as it is.
fn event(second: i64, bytes: usize) -> Value {
    let mut body = vec![0; bytes];
    rand::fill(&mut body[..]);
    json!({"bodyBase64": BASE64_STANDARD.encode(body), "enqueuedTimeMs": START_MS + 1000 * second})
}

#[test]
fn a_changed_byte_is_found_in_a_small_file_and_in_one_of_several_blocks() {
    let sandbox = Sandbox::start(&["--partitions", "1"]);
    sandbox.append(0, json!([event(0, 9000)]));
    for _ in 0..7 {
        sandbox.append(0, json!([event(60, 700_000)]));
    }
    for encoding in ENCODINGS {
        let capture = Capture::in_folder(manifest(&sandbox).with("encoding", encoding), 120);
        let [file, folder] = ["capture.yaml", ""].map(|name| capture.path(name));
        let read =
            |verb: &[&str]| command(&[verb, &["-f", &file, "--directory", &folder]].concat());
        read(&["verify"]).succeeds();
        let files = capture.files();
        assert!(files[1].metadata().unwrap().len() > 4 << 20);
        for path in files {
            let original = std::fs::read(&path).unwrap();
            let mut changed = original.clone();
            let middle = &mut changed[original.len() / 2];
            *middle = if *middle == b'A' { b'B' } else { b'A' };
            std::fs::write(&path, changed).unwrap();

            let mut verify = read(&["verify"]);
            assert_eq!(verify.wait().code(), Some(1), "{encoding}");
            assert!(verify.stdout().contains("CRC-64"), "{}", verify.stdout());
            assert!(read(&["cat", "--body"]).fails().contains("CRC-64"));
            assert!(read(&["replay", "--dry-run"]).fails().contains("CRC-64"));
            std::fs::write(&path, original).unwrap();
        }
    }
}

#[test]
fn a_blobs_metadata_has_the_checksum_that_azure_would_give() {
    let mut rig = crate::support::rig::Rig::new(1);
    rig.set("intervalInSeconds", 60);
    for second in [0, 60, 60, 60, 60, 60, 60, 60] {
        rig.hub.append(0, json!([event(second, 700_000)]));
    }
    rig.catch_up();
    let files = rig.container.audit().files;
    assert_eq!(files.len(), 2);
    for file in files {
        let content = rig.container.get(&file.name).unwrap();
        assert_eq!(file.metadata["crc64"], crc64(&content));
    }
}

#[test]
fn replay_says_what_it_sent_of_a_file_before_its_checksum_failed() {
    let [first, second] = [(); 2].map(|()| Sandbox::start(&["--partitions", "1"]));
    for _ in 0..7 {
        first.append(0, json!([event(0, 700_000)]));
    }
    let capture = Capture::in_folder(manifest(&first), 60);
    let mut content = std::fs::read(&capture.files()[0]).unwrap();
    content[100_000] ^= 1;
    std::fs::write(&capture.files()[0], content).unwrap();
    let [file, folder] = ["capture.yaml", ""].map(|name| capture.path(name));
    let mut replay = command_with(
        &["replay", "-f", &file, "--directory", &folder],
        &[("EVENTHUB_CONNECTION_STRING", &second.connection_string)],
    );
    assert!(replay.fails().contains("CRC-64"));
    let sent = &second.stats()["hubs"][crate::support::sandbox::HUB]["events"];
    assert!(
        replay
            .stderr()
            .contains(&format!("may be changed: {sent}\n"))
    );
}
