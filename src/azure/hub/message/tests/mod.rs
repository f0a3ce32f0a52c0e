mod generated;
mod released;

use super::*;

const NULL: &[u8] = &[0x40];
const BODY: &[u8] = b"\x00\x53\x75\xa0\x04body";

fn sized(code: u8, bytes: &[u8]) -> Vec<u8> {
    [&[code][..], &(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

fn string(text: impl AsRef<[u8]>) -> Vec<u8> {
    sized(0xb1, text.as_ref())
}

fn symbol(text: &str) -> Vec<u8> {
    sized(0xb3, text.as_bytes())
}

fn compound(code: u8, count: usize, content: &[u8]) -> Vec<u8> {
    sized(code, &[&(count as u32).to_be_bytes(), content].concat())
}

fn list(items: &[Vec<u8>]) -> Vec<u8> {
    compound(0xd0, items.len(), &items.concat())
}

fn map(items: &[Vec<u8>]) -> Vec<u8> {
    compound(0xd1, items.len(), &items.concat())
}

fn section(code: u8, value: &[u8]) -> Vec<u8> {
    [&[0, 0x53, code], value].concat()
}

fn hubs_own() -> Vec<Vec<u8>> {
    let time = [&[0x83][..], &1000_i64.to_be_bytes()].concat();
    vec![
        symbol(SEQUENCE),
        vec![0x55, 7],
        symbol(OFFSET),
        string("70"),
        symbol(ENQUEUED),
        time,
    ]
}

#[track_caller]
fn annotated(annotations: &[Vec<u8>], sections: &[u8]) -> Event {
    let event = event([&section(0x72, &map(annotations)), sections].concat()).unwrap();
    let stamp = (
        event.sequence,
        &*event.offset,
        event.enqueued.as_millisecond(),
    );
    assert_eq!(stamp, (7, "70", 1000));
    event
}

#[track_caller]
fn sent(sections: &[u8]) -> Event {
    annotated(&hubs_own(), sections)
}

#[track_caller]
fn properties(items: &[Vec<u8>]) -> Vec<(String, Value)> {
    let event = sent(&[&section(0x74, &map(items)), BODY].concat());
    assert_eq!(event.body.as_deref(), Some(&b"body"[..]));
    let all = event.properties.into_iter();
    all.map(|(key, value)| (key.into(), value)).collect()
}

#[track_caller]
fn property(value: &[u8]) -> Value {
    properties(&[string("key"), value.into()]).remove(0).1
}

fn text(text: &str) -> Value {
    Value::Text(text.into())
}

/// Lists of one, with sizes that nothing reads.
fn nested(depth: usize) -> Vec<u8> {
    [&[0xc0, 0, 1].repeat(depth), NULL].concat()
}

#[test]
fn a_null_section_is_absent() {
    let nulls = (0x70..=0x78).flat_map(|code| section(code, NULL));
    assert_eq!(sent(&Vec::from_iter(nulls)), sent(&[]));
    assert_eq!(sent(&[]).body, None);
}

#[test]
fn a_property_with_parts_is_json() {
    let described = [&[0][..], &symbol("ticks"), &[0x55, 5]].concat();
    let bad = string([0xff]);
    for (value, expected) in [
        (
            list(&[string("a"), vec![0x41], NULL.into()]),
            r#"["a",true,null]"#,
        ),
        (
            map(&[string("b"), vec![0x43], vec![0x52, 1], vec![0x45]]),
            r#"{"1":[],"b":0}"#,
        ),
        (map(&[bad.clone(), bad]), r#"{"0xff":"/w=="}"#),
        (
            map(&[list(&[string("k")]), NULL.into()]),
            r#"{"[\"k\"]":null}"#,
        ),
        (
            list(&[compound(0xf0, 0, &[0x82]), string("a")]),
            r#"[[],"a"]"#,
        ),
        (described, r#"{"descriptor":"ticks","value":5}"#),
        (compound(0xf0, 2, &[0xc0, 2, 1, 0x41, 1, 0]), "[[true],[]]"),
    ] {
        assert_eq!(property(&value), text(expected));
    }
}

#[test]
fn what_json_cannot_hold_keeps_its_amqp_bytes() {
    assert!(matches!(property(&nested(100)), Value::Text(_)));
    let billions_of_nulls = compound(0xf0, u32::MAX as usize, NULL);
    let keys_in_keys = (0..40).fold(string("\""), |key, _| map(&[key, NULL.into()]));
    let unknown_type = vec![0x57, 1];
    let long_map = map(&vec![vec![0x43]; 2 * 65_537]);
    for value in [
        nested(101),
        nested(200_000),
        billions_of_nulls,
        keys_in_keys,
        unknown_type,
        long_map,
    ] {
        assert!(property(&value) == Value::Bytes(value));
    }
}

#[test]
fn many_values_share_one_allowance_for_growth() {
    let entry = |index: u8| [vec![0x50, index], compound(0xf0, 2000, NULL)];
    let items = Vec::from_iter((0..=255).flat_map(entry));
    let sections = section(0x74, &map(&items));
    assert!(sent(&sections).size() < 20 * sections.len());
}

#[test]
fn text_that_is_not_utf8_is_bytes() {
    assert_eq!(property(&string([0xff])), Value::Bytes(vec![0xff]));
    let body = sent(&section(0x77, &string([0xff]))).body;
    assert_eq!(body, Some(vec![0xff].into()));
}

#[test]
fn a_key_of_any_type_is_its_text_and_hides_no_other() {
    let keys = [
        (vec![0x54, 1], "1#2"),
        (string("1"), "1"),
        (vec![0x50, 1], "1#3"),
        (sized(0xb0, b"name"), "name"),
        (string([0xff, 0]), "0xff00"),
        (NULL.into(), "null"),
        (vec![0x41], "true"),
        (
            map(&[
                string("TYPE"),
                string("STRING"),
                string("VALUE"),
                vec![0x54, 2],
            ]),
            "2",
        ),
        (list(&[string("a")]), r#"["a"]"#),
    ];
    let items = (keys.iter().zip(0..)).flat_map(|((key, _), at)| [key.clone(), vec![0x50, at]]);
    let expected =
        (keys.iter().zip(0..)).map(|((_, name), at)| (name.to_string(), Value::Long(at)));
    assert_eq!(properties(&Vec::from_iter(items)), Vec::from_iter(expected));
}

#[test]
fn a_structured_body_keeps_its_senders_encoding_at_any_size_or_depth() {
    for value in [list(&vec![vec![0x43]; 65_537]), nested(1_000_000)] {
        let event = sent(&section(0x77, &value));
        assert!(!event.is_undecoded() && event.body == Some(value.into()));
    }
}

#[test]
fn sections_that_cannot_be_understood_are_the_body_and_say_why() {
    let good = section(0x74, &map(&[string("a"), string("b")]));
    let many = section(0x74, &map(&vec![NULL.into(); 2 * 65_537]));
    for (sections, cause) in [
        (b"not AMQP".to_vec(), "not valid"),
        ([&good, &BODY[..7]].concat(), "not valid"),
        ([&good[..], &section(0x60, NULL)].concat(), "not valid"),
        ([BODY, &section(0x77, &[0x41])].concat(), "can't be joined"),
        (section(0x75, &[0xa0, 0]).repeat(65_537), "65,536 sections"),
        (many, "65,536 properties"),
    ] {
        let event = sent(&sections);
        assert!(event.body == Some(sections.into()) && event.properties.is_empty());
        let [(first, _), (second, Value::Text(why))] = &event.system_properties[..] else {
            panic!("{:?}", event.system_properties);
        };
        assert_eq!((&**first, &**second), (ENQUEUED, UNDECODED));
        assert!(why.contains(cause), "{why}");
    }
}

#[test]
fn with_too_many_annotations_the_whole_message_is_the_body() {
    let annotations = [vec![NULL.into(); 2 * 65_537], hubs_own()].concat();
    let event = annotated(&annotations, BODY);
    assert!(event.is_undecoded() && event.system_properties.len() == 2);
    assert!(event.body == Some([&section(0x72, &map(&annotations)), BODY].concat().into()));
}

#[test]
fn a_senders_annotation_never_displaces_the_hubs() {
    let forged = [
        string(SEQUENCE),
        vec![0x55, 1],
        symbol(OFFSET),
        vec![0x55, 2],
    ];
    let later = section(0x72, &map(&[symbol(ENQUEUED), vec![0x55, 3]]));
    let event = annotated(&[&hubs_own()[..], &forged].concat(), &later);
    let expected = [
        (ENQUEUED, 1000),
        ("x-opt-sequence-number#2", 1),
        ("x-opt-offset#2", 2),
        ("x-opt-enqueued-time#2", 3),
    ];
    let expected = expected.map(|(key, number)| (key.into(), Value::Long(number)));
    assert_eq!(event.system_properties, expected);
}

#[test]
fn a_sender_cannot_mark_its_event_as_undecoded() {
    let event = annotated(
        &[hubs_own(), vec![symbol(UNDECODED), string("no")]].concat(),
        BODY,
    );
    assert_eq!(
        event.system_properties[1],
        ("x-capture-undecoded#2".into(), text("no"))
    );
}

#[test]
fn without_the_hubs_annotations_there_is_no_event() {
    assert_eq!(event(BODY), Err(SEQUENCE));
    for (at, name) in [(1, SEQUENCE), (3, OFFSET), (5, ENQUEUED)] {
        let mut annotations = hubs_own();
        annotations[at] = vec![0x41];
        assert_eq!(event(section(0x72, &map(&annotations))), Err(name));
    }
}
