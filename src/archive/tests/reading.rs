use apache_avro::{Codec, DeflateSettings};
use jiff::Timestamp;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::archive::event::Event;
use crate::archive::format::{Encoding, any_event};

const ENCODINGS: [Encoding; 4] = [
    Encoding::Avro,
    Encoding::AvroDeflate,
    Encoding::Parquet,
    Encoding::JsonLines,
];

fn name(encoding: Encoding) -> String {
    format!("file.{}", encoding.extension())
}

fn event(sequence: i64, body_bytes: usize) -> Event {
    Event {
        sequence,
        offset: sequence.to_string(),
        enqueued: Timestamp::from_second(1_767_200_000 + sequence).unwrap(),
        system_properties: vec![("key".into(), Value::Text("k".into()))],
        properties: vec![("z".into(), Value::Long(1)), ("a".into(), Value::Null)],
        body: Some((0..body_bytes).map(|index| (index % 251) as u8).collect()),
    }
}

fn damage(name: &str, file: &[u8]) -> String {
    match decode(name, file) {
        Err(ReadError::Damaged { name: named, how }) if named == name => how,
        other => panic!("{:?}", other.map(|events| events.len())),
    }
}

#[test]
fn azures_files_are_read_as_apache_avro_reads_them() {
    for (name, count) in [
        ("bluefrog-2016.avro", 1),
        ("cjoakim-kafka-54.avro", 21),
        ("cosh-empty.avro", 0),
        ("metering-p9--2022-12-09--16-50-12.avro", 1),
        ("usql-app-properties.avro", 677),
    ] {
        let Some(file) = written_by_azure(name) else {
            return;
        };
        let mut events = decode(name, &file).unwrap();
        for event in &mut events {
            event.system_properties.sort_by(|a, b| a.0.cmp(&b.0));
            event.properties.sort_by(|a, b| a.0.cmp(&b.0));
        }
        let expected: Vec<_> = read_avro(&file[..]).unwrap().map(Result::unwrap).collect();
        assert_eq!(events.len(), count);
        assert_eq!(events, expected);
    }
}

#[test]
fn events_may_span_chunks_and_are_checked_against_the_checksum() {
    let events = [event(0, 10), event(1, 4_300_000), event(2, 0)];
    for encoding in ENCODINGS {
        let file = encode(encoding, 1 << 20, &events);
        let read = |md5| {
            decode_checked(
                &name(encoding),
                &file,
                Entry {
                    md5: Some(md5),
                    ..Entry::default()
                },
            )
        };
        assert!(read(fast_md5::digest(&file)).unwrap() == events);
        assert!(read([0; 16]).is_err_and(|error| error.to_string().contains("Content-MD5")));
    }
}

#[test]
fn a_checksum_is_compared_even_where_no_decoder_reads() {
    let is_refused = |name: &str, file: &[u8], original: &[u8]| {
        let mut digest = Crc64Digest::default();
        digest.update(original);
        let stated = Entry {
            metadata: [("crc64".into(), digest.value().to_string())].into(),
            ..Entry::default()
        };
        decode_checked(name, file, stated).is_err_and(|error| error.to_string().contains("CRC-64"))
    };
    assert!(is_refused("f.jsonl", b"", b"{}"));
    assert!(!is_refused("f.jsonl", b"", b""));

    // Its second chunk holds no column, and its third the footer.
    let file = encode(Encoding::Parquet, 1 << 20, &[event(0, 20)]);
    let length = u32::from_le_bytes(*file[file.len() - 8..].first_chunk().unwrap());
    let (columns, footer) = file.split_at(file.len() - 8 - length as usize);
    let padded = [columns, &vec![0; 2 * CHUNK_BYTES as usize], footer].concat();
    let mut changed = padded.clone();
    changed[CHUNK_BYTES as usize + 1] = 1;
    assert!(decode("f.parquet", &changed).is_ok());
    assert!(is_refused("f.parquet", &changed, &padded));
    assert!(!is_refused("f.parquet", &padded, &padded));
}

#[test]
fn another_programs_file_is_named_by_its_schema_unless_a_checksum_shows_damage() {
    let foreign = |name: &str, file: &[u8]| match decode(name, file) {
        Err(ReadError::Foreign { how, .. }) => how,
        other => panic!("{other:?}"),
    };
    let avro = |schema: &str| {
        let length = [schema.len() as u8 * 2];
        [
            b"Obj\x01\x02\x16avro.schema",
            &length[..],
            schema.as_bytes(),
            &[0; 17],
        ]
        .concat()
    };
    assert_eq!(
        foreign(
            "f.avro",
            &avro(r#"{"name":"a.B","fields":[{"name":"\u001bc"}]}"#)
        ),
        "its Avro schema a.B ( c) is not Capture's"
    );
    assert_eq!(
        foreign("f.avro", &avro(r#""long""#)),
        r#"its Avro schema "long" is not Capture's"#
    );
    assert_eq!(damage("f.avro", &avro("{")), "its schema is not JSON");
    assert!(foreign("f.jsonl", br#"{"b":1,"a":[]}"#).contains("(a, b)"));
    damage("f.jsonl", br#"{"SequenceNumber":1}"#);

    let ours = encode(Encoding::Avro, 1 << 20, &[event(0, 4_300_000)]);
    let mut changed = ours.clone();
    changed[17..21].copy_from_slice(b"zstd");
    assert!(foreign("f.avro", &changed).contains("codec is zstd"));
    let stated = Entry {
        md5: Some(fast_md5::digest(&ours)),
        ..Entry::default()
    };
    let checked = decode_checked("f.avro", &changed, stated);
    assert!(matches!(checked, Err(ReadError::Damaged { .. })));
}

#[test]
fn every_cut_inside_a_block_is_damage() {
    for encoding in ENCODINGS {
        let file = encode(encoding, 1 << 20, &[event(0, 20)]);
        for length in 1..file.len() - usize::from(encoding == Encoding::JsonLines) {
            damage(&name(encoding), &file[..length]);
        }
    }
}

#[test]
fn no_changed_byte_panics_or_hides_an_event() {
    let events = [event(0, 20), event(1, 20)];
    for encoding in ENCODINGS {
        let file = encode(encoding, 1 << 20, &events);
        for (index, mask) in (0..file.len()).flat_map(|index| [(index, 2), (index, 0xff)]) {
            let mut changed = file.clone();
            changed[index] ^= mask;
            let count = decode(&name(encoding), &changed).map(|events| events.len());
            assert!(matches!(count, Ok(2) | Err(_)), "{encoding:?} {index}");
        }
    }
}

#[test]
fn huge_declarations_and_bombs_are_refused() {
    let huge = [0xfe, 0xff, 0xff, 0xff, 0xff, 0x7f];
    let header = &encode(Encoding::Avro, 1, &[])[..490];
    let block = [header, &[2], &huge, &[0; 99]].concat();
    assert!(damage("f.avro", &block).contains("declares more bytes"));

    let record = [
        &b"\0\0\x281/2/2026 12:00:00 AM\0\0\x02"[..],
        &huge,
        &vec![0; 1 << 20],
    ]
    .concat();
    let mut bomb = record;
    Codec::Deflate(DeflateSettings::default())
        .compress(&mut bomb)
        .unwrap();
    let size = [(bomb.len() << 1) as u8 | 0x80, (bomb.len() >> 6) as u8];
    let header = &encode(Encoding::AvroDeflate, 1, &[event(0, 0)])[..493];
    let file = [header, &[2], &size, &bomb, b"a 16-byte marker"].concat();
    assert!(damage("f.avro", &file).contains("larger than any hub"));
}

#[test]
fn a_parquet_page_is_not_believed_about_its_size() {
    let mut file = encode(Encoding::Parquet, 1 << 20, &[event(0, 0)]);
    // Snappy's length, a literal's tag, and sequence number 0.
    let page = [8, 0x1c, 0, 0, 0, 0, 0, 0, 0, 0];
    let start = file.windows(10).position(|bytes| bytes == page).unwrap();
    file[start..start + 5].copy_from_slice(&[0xff, 0xff, 0xff, 0xff, 0x0f]);
    assert!(damage("f.parquet", &file).contains("too large"));
}

#[test]
fn json_lines_keep_types_apart_and_survive_an_editor() {
    let values = [
        Value::Long(1),
        Value::Double(1.0),
        Value::Double(f64::NEG_INFINITY),
        Value::Text("1".into()),
        Value::Bytes(vec![1]),
        Value::Null,
    ];
    let events = [Event {
        properties: "fedcba"
            .chars()
            .map(|key| key.to_string().into())
            .zip(values)
            .collect(),
        body: Some(vec![0xff].into()),
        ..event(0, 0)
    }];
    let line = r#"{"SequenceNumber":0,"Offset":"0","EnqueuedTimeUtc":"2025-12-31T16:53:20.000Z","SystemProperties":{"key":"k"},"Properties":{"f":1,"e":1.0,"d":{"double":"-Infinity"},"c":"1","b":{"base64":"AQ=="},"a":null},"BodyBase64":"/w=="}"#;
    let file = String::from_utf8(encode(Encoding::JsonLines, 1, &events)).unwrap();
    assert_eq!(file, format!("{line}\n"));
    let edited = format!("\u{feff}{line}\r\n\r\n");
    assert_eq!(decode("f.jsonl", edited.as_bytes()).unwrap(), events);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_encoding_gives_back_what_it_was_given(
        mut events in prop::collection::vec(any_event(), 0..30),
        buffer in 1..20_000_usize,
    ) {
        for event in events.iter_mut().step_by(3) {
            event.properties.insert(0, ("not a number".into(), Value::Double(f64::NAN)));
        }
        for encoding in ENCODINGS {
            let read = decode(&name(encoding), &encode(encoding, buffer, &events)).unwrap();
            prop_assert_eq!(format!("{read:?}"), format!("{events:?}"));
        }
    }
}
