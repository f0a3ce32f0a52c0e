use std::ops::RangeInclusive;

use jiff::Timestamp;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::archive::format::Encoding;
use crate::archive::naming::NameFormat;
use crate::archive::read::{Listing, Order};

const DEFAULT: &str =
    "{Namespace}/{EventHub}/{PartitionId}/{Year}/{Month}/{Day}/{Hour}/{Minute}/{Second}";
const EVER: RangeInclusive<Timestamp> = Timestamp::MIN..=Timestamp::MAX;
/// Shortly before 2026.
const START: i64 = 1_767_200_017;

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(START + second).unwrap()
}

fn archive(format: &NameFormat, files: impl Iterator<Item = (u16, i64)>) -> Arc<MemoryArchive> {
    let name = |(id, second): (u16, _)| format.name(&id.to_string(), at(second), Encoding::Avro);
    Arc::new(MemoryArchive {
        files: files.map(|file| (name(file), Bytes::new())).collect(),
        ..MemoryArchive::default()
    })
}

fn found(mut listing: Listing) -> impl Iterator<Item = (u16, i64)> {
    std::iter::from_fn(move || listing.next().now_or_never().unwrap().unwrap()).map(|file| {
        (
            file.partition.parse().unwrap(),
            file.time.as_second() - START,
        )
    })
}

#[test]
fn strangers_are_not_files_of_the_archive() {
    let format = NameFormat::new(&format!("{DEFAULT}-{{Day}}"), "ns", "hub").unwrap();
    assert!(
        format
            .parse("ns/hub/0/2026/02/28/00/00/00-28.avro")
            .is_some()
    );
    for name in [
        "ns/hub/0/2026/02/28/00/00/00-27.avro",
        "ns/hub/0/2026/02/30/00/00/00-30.avro",
        "ns/hub/x/2026/02/28/00/00/00-28.avro",
        "ns/hub2/0/2026/02/28/00/00/00-28.avro",
        "ns/hub/0/2026/02/28/00/00/00-28.avro.bak",
        "ns/hub/0/2026/02/28/00/00/00-28",
        "",
    ] {
        assert_eq!(format.parse(name), None, "{name}");
    }
}

#[test]
fn little_of_a_long_archive_is_listed() {
    let date_first =
        "{Year}/{Month}/{Day}/{Hour}/{Minute}/{Second}/{Namespace}/{EventHub}/{PartitionId}";
    let flat = DEFAULT.replace('/', "");
    for (format, most_calls, most_listed) in
        [(DEFAULT, 8, 24), (date_first, 8, 48), (&flat, 70, 40_000)]
    {
        let format = NameFormat::new(format, "ns", "hub").unwrap();
        let files = (0..24_000).flat_map(|window| [(1, window * 300), (10, window * 300)]);
        let archive = archive(&format, files);
        let cost = || {
            let calls = archive.calls.swap(0, Ordering::Relaxed);
            let listed = archive.listed.swap(0, Ordering::Relaxed);
            assert!(
                calls <= most_calls && listed <= most_listed,
                "{calls} {listed}"
            );
        };
        let list = |times, order| {
            found(Listing::new(
                archive.clone(),
                &format,
                Some("1"),
                times,
                order,
            ))
        };
        assert_eq!(
            list(EVER, Order::NewestFirst).next(),
            Some((1, 23_999 * 300))
        );
        cost();
        let span: Vec<_> = list(at(900_000)..=at(900_300), Order::OldestFirst).collect();
        assert_eq!(span, [(1, 900_000), (1, 900_300)]);
        cost();
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_format_is_parsed_and_listed_in_order(
        tokens in Just(DEFAULT.split('/').chain(["{PartitionId}", "{Month}"]).collect::<Vec<_>>()).prop_shuffle(),
        separators in prop::collection::vec("[/é1.]?", 11),
        files in prop::collection::btree_set((prop::sample::select(vec![1_u16, 11, 2, 1011]), 0..200_000_i64), 1..20),
        partition in prop::option::of(Just(1_u16)),
        (from, to) in (0..100_000_i64, 100_000..200_000_i64),
        newest_first: bool,
    ) {
        let format: String = tokens.iter().zip(&separators).map(|(a, b)| format!("{b}{a}")).collect();
        let format = NameFormat::new(&format, "n1", "1h").unwrap();
        for (id, second) in &files {
            let parsed = format.parse(&format.name(&id.to_string(), at(*second), Encoding::Avro)).unwrap();
            prop_assert_eq!((parsed.partition, parsed.time), (id.to_string(), at(*second)));
        }
        let order = if newest_first { Order::NewestFirst } else { Order::OldestFirst };
        let (archive, id) = (archive(&format, files.iter().copied()), partition.map(|id| id.to_string()));
        let mut listed: Vec<_> = found(Listing::new(archive, &format, id.as_deref(), at(from)..=at(to), order)).collect();
        let sign = if newest_first { -1 } else { 1 };
        prop_assert!(listed.is_sorted_by_key(|(_, second)| sign * second));
        listed.sort();
        let is_wanted = |(id, second): &(u16, i64)| partition.is_none_or(|only| only == *id) && (from..=to).contains(second);
        prop_assert_eq!(listed, files.into_iter().filter(is_wanted).collect::<Vec<_>>());
    }
}
