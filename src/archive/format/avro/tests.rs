use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::read_avro;
use crate::archive::tests::{self, encode_with_marker as encode, written_by_azure};
use crate::archive::{Encoding, Event, Properties, Value};

fn decode(file: &[u8]) -> Vec<Event> {
    read_avro(file).unwrap().map(Result::unwrap).collect()
}

fn marker_of(file: &[u8]) -> [u8; 16] {
    file[474..490].try_into().unwrap()
}

#[test]
fn the_empty_file_is_azures_in_both_encodings() {
    for encoding in [Encoding::Avro, Encoding::AvroDeflate] {
        let ours = encode(encoding, [7; 16], 1024, &[]);
        assert_eq!(ours.len(), 508);
        assert_eq!(decode(&ours), []);
    }
    let Some(azures) = written_by_azure("cosh-empty.avro") else {
        return;
    };
    assert_eq!(
        encode(Encoding::Avro, marker_of(&azures), 1024, &[]),
        azures
    );
}

#[test]
fn azures_events_encode_to_azures_bytes() {
    let Some(azures) = written_by_azure("metering-p9--2022-12-09--16-50-12.avro") else {
        return;
    };
    let events = tests::decode("azure.avro", &azures).unwrap();
    assert!(encode(Encoding::Avro, marker_of(&azures), 1 << 20, &events) == azures);
}

#[test]
fn dates_are_truncated_on_a_twelve_hour_clock() {
    let dates = [
        ("2026-01-02T00:00:00.999Z", "1/2/2026 12:00:00 AM"),
        ("2026-01-02T12:00:00Z", "1/2/2026 12:00:00 PM"),
        ("2022-12-19T16:51:05.5Z", "12/19/2022 4:51:05 PM"),
    ];
    let events = dates.map(|(time, _)| Event {
        enqueued: time.parse().unwrap(),
        ..Event::default()
    });
    let file = encode(Encoding::Avro, [0; 16], 1024, &events);
    for (_, text) in dates {
        let with_length = format!("{}{text}", char::from(2 * text.len() as u8));
        assert!(
            String::from_utf8_lossy(&file).contains(&with_length),
            "{text}"
        );
    }
}

#[test]
fn a_null_system_property_becomes_text() {
    let event = Event {
        system_properties: vec![("x".into(), Value::Null)],
        ..Event::default()
    };
    let read = decode(&encode(Encoding::Avro, [0; 16], 1024, &[event]));
    assert_eq!(
        read[0].system_properties,
        [("x".into(), Value::Text("null".into()))]
    );
}

fn properties(nullable: bool) -> impl Strategy<Value = Properties> {
    let value = prop_oneof![
        Just(if nullable {
            Value::Null
        } else {
            Value::Long(i64::MIN)
        }),
        any::<i64>().prop_map(Value::Long),
        any::<f64>().prop_map(Value::Double),
        ".{0,20}".prop_map(Value::Text),
        vec(any::<u8>(), 0..20).prop_map(Value::Bytes),
    ];
    btree_map(".{0,8}", value, 0..4).prop_map(|map| {
        map.into_iter()
            .map(|(key, value)| (key.into(), value))
            .collect()
    })
}

prop_compose! {
    pub(in crate::archive) fn event()(
        sequence: i64,
        offset in ".{0,12}",
        second in 0..4_000_000_000_i64,
        system_properties in properties(false),
        properties in properties(true),
        body in proptest::option::of(vec(any::<u8>(), 0..200)),
    ) -> Event {
        let enqueued = jiff::Timestamp::from_second(second).unwrap();
        Event { sequence, offset, enqueued, system_properties, properties, body: body.map(Into::into) }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn apache_avro_reads_back_any_events(events in vec(event(), 1..10), deflate: bool, buffer in 1..2000_usize) {
        let marker = *b"a 16-byte marker";
        let file = encode(if deflate { Encoding::AvroDeflate } else { Encoding::Avro }, marker, buffer, &events);
        prop_assert_eq!(decode(&file), events);
        let empty_block = [&marker[..], &[0]].concat();
        prop_assert!(!file.windows(17).any(|bytes| bytes == empty_block));
    }

    #[test]
    fn large_bodies_keep_their_places_among_small_ones(events in vec((event(), 1..400_usize), 1..20), deflate: bool) {
        let events = Vec::from_iter(events.into_iter().map(|(event, times)| {
            Event { body: event.body.as_ref().map(|body| body.repeat(times).into()), ..event }
        }));
        let file = encode(if deflate { Encoding::AvroDeflate } else { Encoding::Avro }, [7; 16], 100_000, &events);
        prop_assert!(decode(&file) == events);
    }
}
