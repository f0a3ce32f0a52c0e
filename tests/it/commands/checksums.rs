//! A changed byte that no decoder can notice, in files of every size.

use super::*;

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
    let by_table = |content: &[u8]| {
        let step = |crc: u64, _| (crc >> 1) ^ ((crc & 1) * 0x9a6c_9329_ac4b_c9b5);
        let table: Vec<u64> = (0..256).map(|byte| (0..8).fold(byte, step)).collect();
        let add = |crc: u64, byte: &u8| table[usize::from(crc as u8 ^ byte)] ^ (crc >> 8);
        BASE64_STANDARD.encode((!content.iter().fold(!0, add)).to_le_bytes())
    };
    let files = rig.container.audit().files;
    assert_eq!(files.len(), 2);
    for file in files {
        let content = rig.container.get(&file.name).unwrap();
        assert_eq!(file.metadata["crc64"], by_table(&content));
    }
}
