//! Every AMQP type and shape of body, from the wire to fastavro.

use base64::prelude::{BASE64_STANDARD, Engine};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::support::amqp::*;
use crate::support::archive::Record;
use crate::support::rig::Rig;
use crate::support::wait::wait_until;

const UUID: [u8; 16] = 0x0011_2233_4455_6677_8899_aabb_ccdd_eeff_u128.to_be_bytes();
const UUID_TEXT: &str = "string:00112233-4455-6677-8899-aabbccddeeff";

/// Expects one record for each event.
fn archived(events: impl IntoIterator<Item = Value>) -> Vec<Record> {
    let (rig, events) = (Rig::new(1), Vec::from_iter(events));
    let count = events.len();
    rig.hub.append(0, events.into());
    let stderr = rig.catch_up();
    assert!(!stderr.contains("DataLoss"), "{stderr}");
    let records: Vec<_> = rig.container.audit().records(0).cloned().collect();
    assert_eq!(records.len(), count);
    records
}

fn with_body(first: Vec<u8>) -> Value {
    message(&[first, section(DATA, binary(b"body"))])
}

/// Each type's name, encoding and archived value.
fn simple_types() -> Vec<(&'static str, Vec<u8>, &'static str)> {
    let text = "né\0\n😀";
    vec![
        ("true", vec![0x41], "string:true"),
        ("false", vec![0x42], "string:false"),
        ("boolean", vec![0x56, 1], "string:true"),
        ("ubyte", vec![0x50, 255], "long:255"),
        ("ushort", fixed(0x60, [255; 2]), "long:65535"),
        ("uint", fixed(0x70, [255; 4]), "long:4294967295"),
        ("smalluint", vec![0x52, 200], "long:200"),
        ("uint0", vec![0x43], "long:0"),
        (
            "ulong",
            fixed(0x80, i64::MAX.to_be_bytes()),
            "long:9223372036854775807",
        ),
        (
            "huge-ulong",
            fixed(0x80, [255; 8]),
            "string:18446744073709551615",
        ),
        ("smallulong", vec![0x53, 200], "long:200"),
        ("ulong0", vec![0x44], "long:0"),
        ("byte", vec![0x51, 0x80], "long:-128"),
        ("short", fixed(0x61, i16::MIN.to_be_bytes()), "long:-32768"),
        (
            "int",
            fixed(0x71, i32::MIN.to_be_bytes()),
            "long:-2147483648",
        ),
        ("smallint", vec![0x54, 0xff], "long:-1"),
        (
            "long",
            fixed(0x81, i64::MIN.to_be_bytes()),
            "long:-9223372036854775808",
        ),
        ("smalllong", vec![0x55, 0xfe], "long:-2"),
        ("float", fixed(0x72, 1.5_f32.to_be_bytes()), "double:1.5"),
        (
            "double",
            fixed(0x82, (-0.1_f64).to_be_bytes()),
            "double:-0.1",
        ),
        ("nan", fixed(0x82, f64::NAN.to_be_bytes()), "double:nan"),
        (
            "infinity",
            fixed(0x72, f32::INFINITY.to_be_bytes()),
            "double:inf",
        ),
        (
            "decimal32",
            fixed(0x74, [0x32, 0, 0, 15]),
            "string:0x3200000f",
        ),
        (
            "decimal64",
            fixed(0x84, [0x31, 0xa0, 0, 0, 0, 0, 0, 15]),
            "string:0x31a000000000000f",
        ),
        (
            "decimal128",
            fixed(0x94, (0x303e_u128 << 112 | 15).to_be_bytes()),
            "string:0x303e000000000000000000000000000f",
        ),
        (
            "char",
            fixed(0x73, u32::from('😀').to_be_bytes()),
            "string:😀",
        ),
        (
            "timestamp",
            timestamp(1_700_000_000_123),
            "long:1700000000123",
        ),
        ("before-1970", timestamp(-1001), "long:-1001"),
        (
            "year-1",
            timestamp(-62_135_596_800_000),
            "long:-62135596800000",
        ),
        (
            "last-timestamp",
            timestamp(i64::MAX),
            "long:9223372036854775807",
        ),
        ("uuid", fixed(0x98, UUID), UUID_TEXT),
        ("binary", binary(&[0, 0xff]), "bytes:00ff"),
        ("long-binary", fixed(0xb0, [0, 0, 0, 1, 0xfe]), "bytes:fe"),
        ("string", string(text), "string:né\0\n😀"),
        ("empty-string", string(""), "string:"),
        ("long-string", fixed(0xb1, [0, 0, 0, 1, b'a']), "string:a"),
        ("symbol", symbol("name"), "string:name"),
        ("long-symbol", fixed(0xb3, [0, 0, 0, 1, b'a']), "string:a"),
    ]
}

#[test]
fn every_simple_type_is_kept_as_a_property() {
    let mut types = simple_types();
    types.push(("null", vec![NULL], "null"));
    let entries = types
        .iter()
        .map(|(name, encoded, _)| (*name, encoded.clone()));

    let records = archived([with_body(section(
        APPLICATION_PROPERTIES,
        map(string, entries),
    ))]);

    assert_eq!(records[0].properties.len(), types.len());
    for ((name, value), (expected_name, _, expected)) in records[0].properties.iter().zip(types) {
        assert_eq!((name.as_str(), value.as_str()), (expected_name, expected));
    }
}

#[test]
fn every_type_is_kept_as_an_annotation() {
    let mut types = simple_types();
    types.extend([
        (
            "list",
            list(&[vec![0x54, 1], string("a\""), vec![NULL]]),
            r#"string:[1,"a\"",null]"#,
        ),
        ("empty-list", vec![0x45], "string:[]"),
        (
            "map",
            map(string, [("a", list(&[vec![0x41]]))]),
            r#"string:{"a":[true]}"#,
        ),
        ("array", vec![0xe0, 4, 2, 0x50, 7, 8], "string:[7,8]"),
    ]);
    let entries = types
        .iter()
        .map(|(name, encoded, _)| (*name, encoded.clone()));

    let records = archived([with_body(section(
        MESSAGE_ANNOTATIONS,
        map(symbol, entries),
    ))]);

    let system = records[0].system.iter();
    let ours: Vec<_> = system
        .filter(|(name, _)| name != "x-opt-enqueued-time")
        .collect();
    assert_eq!(ours.len(), types.len());
    for ((name, value), (expected_name, _, expected)) in ours.into_iter().zip(types) {
        assert_eq!((name.as_str(), value.as_str()), (expected_name, expected));
    }
}

#[test]
fn ids_keep_their_type() {
    let ids = [
        (string("order-1"), "string:order-1"),
        (fixed(0x98, UUID), UUID_TEXT),
        (vec![0x53, 42], "long:42"),
        (fixed(0x80, [255; 8]), "string:18446744073709551615"),
        (binary(&[0xff, 0]), "bytes:ff00"),
    ];
    let event = |(id, _): &(Vec<u8>, &str)| {
        let mut fields = vec![vec![NULL]; 7];
        (fields[0], fields[5], fields[6]) = (id.clone(), id.clone(), symbol("text/plain"));
        with_body(section(PROPERTIES, list(&fields)))
    };

    for (record, (_, expected)) in archived(ids.iter().map(event)).iter().zip(ids) {
        assert_eq!(record.system("message-id"), Some(expected));
        assert_eq!(record.system("correlation-id"), Some(expected));
        assert_eq!(record.system("content-type"), Some("string:text/plain"));
        assert_eq!(record.system.len(), 4, "{:?}", record.system);
    }
}

#[test]
fn all_amqp_properties_follow_the_annotations() {
    let fields = [
        ("message-id", string("id"), "string:id"),
        ("user-id", binary(&[0xff]), "bytes:ff"),
        ("to", string("there"), "string:there"),
        ("subject", string("about"), "string:about"),
        ("reply-to", string("here"), "string:here"),
        ("correlation-id", string("other"), "string:other"),
        ("content-type", symbol("text/csv"), "string:text/csv"),
        ("content-encoding", symbol("gzip"), "string:gzip"),
        ("absolute-expiry-time", timestamp(2000), "long:2000"),
        ("creation-time", timestamp(-1000), "long:-1000"),
        ("group-id", string("group"), "string:group"),
        ("group-sequence", vec![0x52, 7], "long:7"),
        ("reply-to-group-id", string("replies"), "string:replies"),
    ];
    let records = archived([message(&[
        section(HEADER, list(&[vec![0x41]])),
        section(
            PROPERTIES,
            list(&fields.clone().map(|(_, encoded, _)| encoded)),
        ),
        section(DATA, binary(b"body")),
        section(FOOTER, map(symbol, [("checksum", vec![0x43])])),
    ])]);

    assert_eq!(records[0].system[0].0, "x-opt-enqueued-time");
    let expected = fields.map(|(name, _, value)| (name.to_owned(), value.to_owned()));
    assert_eq!(records[0].system[1..], expected);
}

#[test]
fn a_kafka_key_and_headers_stay_bytes() {
    let records = archived([message(&[
        section(
            MESSAGE_ANNOTATIONS,
            map(symbol, [("x-opt-kafka-key", binary(&[0xc3, 0x28]))]),
        ),
        section(
            APPLICATION_PROPERTIES,
            map(
                string,
                [("trace", binary(&[0xff, 0xfe])), ("text", binary(b"ok"))],
            ),
        ),
        section(DATA, binary(b"body")),
    ])]);

    assert_eq!(records[0].system("x-opt-kafka-key"), Some("bytes:c328"));
    assert_eq!(records[0].property("trace"), Some("bytes:fffe"));
    assert_eq!(records[0].property("text"), Some("bytes:6f6b"));
}

#[test]
fn every_shape_of_body_gives_one_record() {
    let mut random = StdRng::seed_from_u64(1);
    let noise: Vec<u8> = (0..300_000).map(|_| random.random()).collect();
    let avro_file = apache_avro::Writer::new(&apache_avro::Schema::Long, Vec::new())
        .unwrap()
        .into_inner()
        .unwrap();
    let data = |bytes: &[u8]| {
        (
            json!({"bodyBase64": BASE64_STANDARD.encode(bytes)}),
            Some(bytes.to_vec()),
        )
    };
    let value = |encoded, body: &[u8]| (message(&[section(VALUE, encoded)]), Some(body.to_vec()));
    let encoded = |encoded: Vec<u8>| value(encoded.clone(), &encoded);
    let rows = [list(&[string("a"), vec![0x54, 1]]), list(&[vec![0x41]])];
    let cases = [
        data(&noise),
        data(&avro_file),
        data(b""),
        (json!({}), None),
        (
            message(&[b"ab".as_slice(), b"", b"c"].map(|part| section(DATA, binary(part)))),
            Some(b"abc".to_vec()),
        ),
        value(string("né"), "né".as_bytes()),
        value(binary(&[0xff, 0]), &[0xff, 0]),
        encoded(vec![0x54, 42]),
        encoded(map(string, [("a", vec![0x41])])),
        (
            message(&rows.clone().map(|row| section(SEQUENCE, row))),
            Some(rows.concat()),
        ),
    ];

    let records = archived(cases.iter().map(|(event, _)| event.clone()));

    for (record, (_, body)) in records.iter().zip(cases) {
        let start = record.body.as_ref().map(|body| &body[..body.len().min(40)]);
        assert!(
            record.body == body,
            "case {} gave {start:x?}",
            record.sequence
        );
    }
}

#[test]
fn the_largest_event_that_azure_allows_passes() {
    let rig = Rig::new(1);
    let body: Vec<u8> = (0..=255).collect::<Vec<u8>>().repeat((20 << 20) / 256);
    rig.hub.append(0, json!([{"body": "before"}, {"bodyBase64": BASE64_STANDARD.encode(&body)}, {"body": "after"}]));

    rig.catch_up();

    let archive = rig.container.audit();
    assert_eq!(archive.runs(0), [(0, 2)]);
    assert!(archive.records(0).nth(1).unwrap().body == Some(body));
}

#[test]
fn events_that_a_strict_decoder_refuses_are_archived_like_any_other() {
    let with = |key, value| with_body(section(APPLICATION_PROPERTIES, pairs(&[key, value])));
    let long_list = list(&vec![vec![NULL]; 65_537]);
    let nested_lists = (0..15_000).fold(vec![0x45], |inner, _| list(&[inner]));
    let records = archived([
        message(&[section(DATA, vec![NULL])]),
        with(string("tags"), list(&[string("a")])),
        with(string("tags"), map(string, [("a", vec![0x54, 1])])),
        with(vec![0x54, 1], string("v")),
        with(string("odd"), fixed(0xa1, [1, 0xff])),
        message(&[section(VALUE, long_list.clone())]),
        message(&[section(VALUE, nested_lists.clone())]),
    ]);

    assert_eq!(records[0].body, None);
    assert_eq!(records[1].property("tags"), Some(r#"string:["a"]"#));
    assert_eq!(records[2].property("tags"), Some(r#"string:{"a":1}"#));
    assert_eq!(records[3].property("1"), Some("string:v"));
    assert_eq!(records[4].property("odd"), Some("bytes:ff"));
    assert!(records[5].body == Some(long_list) && records[6].body == Some(nested_lists));
    assert!(records.iter().all(|record| record.system.len() == 1));
}

#[test]
fn what_is_not_amqp_is_archived_as_it_came_and_counted() {
    let rig = Rig::new(1);
    let cut_short = section(DATA, vec![0xa0, 9, 1]);
    rig.hub.append(
        0,
        json!([message(std::slice::from_ref(&cut_short)), {"body": "next"}]),
    );
    let mut worker = rig.start();
    rig.wait_archived(&mut worker);

    let archive = rig.container.audit();
    let records: Vec<_> = archive.records(0).collect();
    assert_eq!(records[0].body, Some(cut_short));
    let why = [0, 1].map(|index| records[index].system("x-capture-undecoded"));
    assert_eq!(why, [Some("string:a section is not valid AMQP"), None]);
    wait_until("the metric to count it", || {
        let metrics = worker.get("/metrics").ok().text();
        let counts = |line: &str| line.contains("_undecoded_events_total") && line.ends_with(" 1");
        metrics.lines().any(counts)
    });
}
