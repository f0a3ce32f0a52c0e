//! The audit of any span, of an archive that has lost any of its files, against what was written.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::archive::audit::{Audit, CheckpointSummary, Coverage, Evidence, Finding, Rules};

/// Long enough that a few windows reach beyond what a scan lists.
const WINDOW: i64 = 900;
const WINDOWS: usize = 14;

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(1_767_312_000 + second).unwrap()
}

#[derive(Clone, Copy, Debug)]
struct Setting {
    has_empty_files: bool,
    /// Paths come with no interval, unless the user gives one.
    knows_interval: bool,
    has_metadata: bool,
    has_checkpoint: bool,
    first_sequence: i64,
}

struct Written {
    file: ArchivedFile,
    events: Vec<Event>,
}

/// `counts` has each window's number of files with events. Each of those has two.
fn write(counts: &[i64], setting: Setting) -> Vec<Written> {
    let (mut files, mut next) = (Vec::new(), setting.first_sequence);
    for (start, count) in (0..).step_by(WINDOW as usize).zip(counts) {
        for index in 0..(*count).max(setting.has_empty_files.into()) {
            let first = start + 10 + 400 * index;
            let event = |step| Event {
                sequence: next + step,
                enqueued: at(first + 200 * step),
                ..Event::default()
            };
            let events = Vec::from_iter((0..2).filter(|_| *count > 0).map(event));
            let description = FileDescription {
                partition: "0",
                checkpoint_name: "default",
                hub_created: at(0),
                intent: "",
                window_start: at(start),
                window_end: at(start + WINDOW),
                events: (!events.is_empty()).then(|| EventRange {
                    first_sequence: next,
                    last_sequence: next + 1,
                    count: 2,
                    first_time: at(first),
                    last_time: at(first + 200),
                }),
                crc64: Crc64Digest::default().value(),
            };
            let mut metadata = description.metadata();
            metadata.retain(|key, _| setting.has_metadata && key != "crc64");
            let time = at(if index == 0 { start } else { first });
            let entry = Entry {
                name: format!("{time}.jsonl"),
                bytes: encode(Encoding::JsonLines, 1, &events).len() as u64,
                md5: None,
                metadata,
            };
            let file = ArchivedFile {
                partition: "0".into(),
                time,
                entry,
            };
            next += events.len() as i64;
            files.push(Written { file, events });
        }
    }
    files
}

fn checkpoint(files: &[Written], setting: Setting) -> Option<CheckpointSummary> {
    let last = files.iter().flat_map(|it| &it.events).last();
    setting.has_checkpoint.then(|| CheckpointSummary {
        hub_created: at(0),
        first_sequence: Some(setting.first_sequence),
        next_sequence: last.map_or(setting.first_sequence, |event| event.sequence + 1),
        newest_time: last.map(|event| event.enqueued),
        name_time: files.last().map(|it| it.file.time),
        closed_time: Some(at(WINDOW * WINDOWS as i64)),
        ..CheckpointSummary::default()
    })
}

async fn audit(
    kept: &[&Written],
    rules: Rules,
    checkpoint: Option<CheckpointSummary>,
) -> (Vec<Finding>, Option<Range<Timestamp>>) {
    let content = |it: &&Written| {
        let content = encode(Encoding::JsonLines, 1, &it.events);
        (it.file.entry.name.clone(), content.into())
    };
    let catalogue = Catalogue {
        reader: Arc::new(MemoryArchive {
            files: kept.iter().map(content).collect(),
            ..MemoryArchive::default()
        }),
        contents: Contents::Known(kept.iter().map(|it| it.file.clone()).collect()),
    };
    let files = catalogue.files(None, rules.span.name_times(), Order::OldestFirst);
    let mut scan = Scan::new(catalogue.reader.clone(), rules.span, vec![files], vec![]);
    let mut audit = Audit::new(rules);
    while let Some(Found::Archived(file)) = scan.next_file().await.unwrap() {
        audit.open_file(&file.entry, Some(file.time));
        while let Some(event) = scan.next_event().await.unwrap() {
            audit.event(&event);
        }
        audit.close_file(None);
    }
    if let Some(search) = audit.search_earlier(checkpoint.as_ref()) {
        audit.meet_earlier(catalogue.nearest("0", search).await.unwrap());
    }
    if let Some(search) = audit.search_later(checkpoint.as_ref()) {
        audit.meet_later(catalogue.nearest("0", search).await.unwrap());
    }
    let conclusion = audit.conclude(&Evidence {
        checkpoint,
        ..Evidence::default()
    });
    let covered = Coverage::shared(&[&conclusion.coverage]);
    (conclusion.findings, covered)
}

fn any_setting() -> impl Strategy<Value = Setting> {
    (any::<[bool; 4]>(), prop::sample::select(vec![0, 50])).prop_map(
        |(
            [
                has_empty_files,
                knows_interval,
                has_metadata,
                has_checkpoint,
            ],
            first_sequence,
        )| Setting {
            has_empty_files,
            knows_interval,
            has_metadata,
            has_checkpoint,
            first_sequence,
        },
    )
}

/// On the grid of windows or off it, and reaching beyond the archive or not.
fn any_span() -> impl Strategy<Value = TimeRange> {
    let bound = || prop::option::weighted(0.85, -3..3 * WINDOWS as i64 + 6);
    (bound(), bound()).prop_map(|(one, other)| {
        let (from, to) = match one.zip(other) {
            Some((one, other)) => (Some(one.min(other)), Some(one.max(other) + 1)),
            None => (one, other),
        };
        let [from, to] = [from, to].map(|third| third.map(|third| at(third * WINDOW / 3)));
        TimeRange { from, to }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 10_000, failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_span_is_called_whole_that_lacks_an_event_and_no_whole_archive_has_a_finding(
        counts in prop::collection::vec(prop::sample::select(vec![0, 0, 0, 1, 1, 2]), WINDOWS),
        setting in any_setting(),
        span in any_span(),
        deleted in prop::collection::vec((0..20_usize, 1..10_usize), 0..3),
    ) {
        let files = write(&counts, setting);
        let is_kept = |index| !deleted.iter().any(|(first, count)| (*first..first + count).contains(&index));
        let (kept, gone): (Vec<_>, Vec<_>) = files.iter().enumerate().partition(|(index, _)| is_kept(*index));
        let [kept, gone] = [kept, gone].map(|files| Vec::from_iter(files.into_iter().map(|(_, file)| file)));
        let rules = Rules {
            span,
            compacted: false,
            interval: (setting.has_empty_files && setting.knows_interval).then_some(SignedDuration::from_secs(WINDOW)),
        };
        let (findings, covered) = audit(&kept, rules, checkpoint(&files, setting)).now_or_never().unwrap();

        if gone.is_empty() {
            prop_assert_eq!(&findings, &[]);
            let mut in_span = files.iter().flat_map(|it| &it.events).filter(|it| span.holds(it.enqueued));
            prop_assert!(in_span.all(|event| covered.as_ref().is_some_and(|it| it.contains(&event.enqueued))));
        }
        // Only a checkpoint tells of a window's further file that no event follows.
        let newest = kept.iter().rfind(|it| !it.events.is_empty()).map(|it| it.file.time);
        let window = |time: Timestamp| time.as_second() / WINDOW;
        let is_hidden = |it: &Written| {
            !setting.has_checkpoint && Some(it.file.time) > newest && newest.map(window) == Some(window(it.file.time))
        };
        let lost = gone.iter().filter(|it| !is_hidden(it)).flat_map(|it| &it.events);
        for event in lost.filter(|_| findings.is_empty()) {
            prop_assert!(!covered.as_ref().is_some_and(|it| it.contains(&event.enqueued)), "{event:?} in {covered:?}");
            prop_assert!(!(setting.has_checkpoint && span.from.is_some() && span.holds(event.enqueued)), "{event:?}");
        }
    }
}
