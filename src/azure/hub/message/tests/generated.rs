//! Messages from a seed: well-formed ones against the released mapping, and damaged ones.

use fe2o3_amqp_types::messaging::Body;
use fe2o3_amqp_types::messaging::message::__private::Deserializable;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

fn with_code(codes: &'static [u8], bytes: usize) -> impl Strategy<Value = Vec<u8>> {
    (select(codes), vec(any::<u8>(), bytes)).prop_map(|(code, rest)| [vec![code], rest].concat())
}

/// Few enough that keys repeat.
fn name() -> impl Strategy<Value = String> {
    prop_oneof!["[a-c1]", "[ -~é\\n]{0,6}", Just("to".to_owned())]
}

fn scalar() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![
        with_code(&[0x40, 0x41, 0x42, 0x43, 0x44], 0),
        with_code(&[0x50, 0x51, 0x52, 0x53, 0x54, 0x55], 1),
        with_code(&[0x60, 0x61], 2),
        with_code(&[0x70, 0x71, 0x72, 0x74], 4),
        with_code(&[0x80, 0x81, 0x82, 0x83, 0x84], 8),
        with_code(&[0x94, 0x98], 16),
        any::<char>().prop_map(|char| [&[0x73][..], &u32::from(char).to_be_bytes()].concat()),
        vec(any::<u8>(), 0..9).prop_map(|bytes| sized(0xb0, &bytes)),
        name().prop_map(string),
        name().prop_map(|name| symbol(&name)),
    ]
}

fn entries(
    key: impl Strategy<Value = Vec<u8>>,
    value: impl Strategy<Value = Vec<u8>>,
) -> impl Strategy<Value = Vec<Vec<u8>>> {
    vec((key, value), 0..5).prop_map(|all| all.into_iter().flat_map(<[_; 2]>::from).collect())
}

fn value() -> impl Strategy<Value = Vec<u8>> {
    scalar().prop_recursive(3, 16, 4, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(|items| list(&items)),
            entries(name().prop_map(string), inner.clone()).prop_map(|items| map(&items)),
            (scalar(), inner.clone()).prop_map(|(key, value)| map(&[key, value])),
            (name(), inner).prop_map(|(name, value)| [vec![0], symbol(&name), value].concat()),
            // The strict decoder misreads what follows an empty array that names its type.
            (with_code(&[0x50, 0x71, 0x82, 0x98], 32), 1..3_usize).prop_map(|(bytes, count)| {
                let width = (1 << (bytes[0] >> 4)) / 32;
                compound(0xf0, count, &bytes[..=count * width])
            }),
        ]
    })
}

fn standard_properties() -> impl Strategy<Value = Vec<u8>> {
    let id = || {
        prop_oneof![
            name().prop_map(string),
            with_code(&[0x80], 8),
            with_code(&[0x98], 16)
        ]
    };
    (
        id(),
        name(),
        id(),
        with_code(&[0x83], 8),
        any::<u16>(),
        0..14_usize,
    )
        .prop_map(|(id, name, correlation, time, set, count)| {
            let (text, symbol, user) = (string(&name), symbol(&name), sized(0xb0, name.as_bytes()));
            let number = vec![0x52, 9];
            let all = [
                &id,
                &user,
                &text,
                &text,
                &text,
                &correlation,
                &symbol,
                &symbol,
                &time,
                &time,
                &text,
                &number,
                &text,
            ];
            let field = |at: usize| {
                if set >> at & 1 == 1 {
                    all[at].clone()
                } else {
                    NULL.into()
                }
            };
            list(&Vec::from_iter((0..count).map(field)))
        })
}

/// The sender's annotations, and its other sections. A structured body is left out: it now keeps
/// its sender's encoding.
fn message() -> impl Strategy<Value = (Vec<Vec<u8>>, Vec<u8>)> {
    let key = prop_oneof![
        name().prop_map(|name| symbol(&name)),
        (0..3_u8).prop_map(|code| vec![0x53, code])
    ];
    let data = vec(any::<u8>(), 0..20).prop_map(|bytes| section(0x75, &sized(0xb0, &bytes)));
    let body = prop_oneof![
        vec(data, 0..4).prop_map(|sections| sections.concat()),
        name().prop_map(|text| section(0x77, &string(text))),
        Just(section(0x77, NULL)),
    ];
    let application = entries(name().prop_map(string), scalar());
    let sections = (
        option::of(standard_properties()),
        option::of(application),
        body,
    );
    let sections = sections.prop_map(|(standard, application, body)| {
        let standard = standard.map(|fields| section(0x73, &fields));
        let application = application.map(|items| section(0x74, &map(&items)));
        [
            standard.unwrap_or_default(),
            application.unwrap_or_default(),
            body,
        ]
        .concat()
    });
    (entries(key, value()), sections)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn whatever_a_strict_decoder_reads_gives_the_released_record((own, sections) in message()) {
        let annotations = [own, hubs_own()].concat();
        let bytes = [section(0x72, &map(&annotations)), sections.clone()].concat();
        let strict: Result<Deserializable<fe2o3_amqp_types::messaging::Message<Body<_>>>, _> = serde_amqp::from_slice(&bytes);
        // Too many such rejections fail the test.
        prop_assume!(strict.is_ok());
        let expected = released::event(strict.unwrap().0).unwrap();
        // As text, in which a NaN equals itself.
        prop_assert_eq!(format!("{:?}", annotated(&annotations, &sections)), format!("{expected:?}"));
    }

    #[test]
    fn any_bytes_after_the_hubs_annotations_give_one_record_of_like_size(
        (own, sections) in message(),
        damage in vec(any::<(usize, u8)>(), 0..4),
        cut in 0..8_usize,
    ) {
        let mut bytes = [section(0x74, &map(&own)), sections].concat();
        for (at, byte) in damage {
            let at = at % bytes.len();
            bytes[at] = byte;
        }
        bytes.truncate(bytes.len() - cut * cut / 25);
        let event = sent(&bytes);
        prop_assert!(event.size() <= 20 * bytes.len() + 4096);
        prop_assert!(!event.is_undecoded() || event.body == Some(bytes.into()));
    }
}
