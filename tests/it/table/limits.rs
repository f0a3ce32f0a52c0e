//! Bodies that would exhaust memory or the stack, were they taken at their word.

use std::ops::Range;

use bytes::Bytes;
use parquet::file::metadata::ParquetMetaDataReader;
use serde_json::{Value, json};

use super::files::{File, gzip};
use super::rows::{columns, contents, unparsed};
use super::site::{Site, snapshot, wait_rows};

const LIMIT_KIB: u64 = 512 << 10;

/// Loads that many rows, within the default memory limit, and gives the status.
#[track_caller]
fn load_within_memory(site: &Site, rows: usize) -> Value {
    let mut worker = site.run(&[]);
    let report = wait_rows(&mut worker, rows as i64);
    if cfg!(target_os = "linux") {
        let status = std::fs::read_to_string(format!("/proc/{}/status", worker.id())).unwrap();
        let peak = status
            .split_once("VmHWM:")
            .unwrap()
            .1
            .split_whitespace()
            .next();
        let peak_kib: u64 = peak.unwrap().parse().unwrap();
        assert!(peak_kib < LIMIT_KIB, "it took {peak_kib} KiB");
    }
    worker.stop();
    report
}

fn object_with_keys(keys: Range<u32>) -> String {
    let fields = Vec::from_iter(keys.map(|key| format!("\"k{key}\":1")));
    format!("{{{}}}", fields.join(","))
}

fn nested(levels: usize) -> String {
    format!("{}1{}", r#"{"a":"#.repeat(levels), "}".repeat(levels))
}

#[test]
fn a_body_beyond_a_limit_is_one_unparsed_row_and_the_next_is_read() {
    let gibibyte_of_spaces = gzip(vec![b' '; 16 << 20]).repeat(64);
    let beyond = [
        [gibibyte_of_spaces, gzip("{}")].concat(),
        nested(129).into(),
        nested(100_000).into(),
        "[".repeat(1_000_000).into(),
        gzip(object_with_keys(0..1_000_000)),
        gzip(format!("[{}{{}}]", "{},".repeat(200_000))),
    ];
    let site = Site::in_folder();
    site.add(&File::of(&beyond));
    site.add(&File::of([nested(128)]).at(0, 1, beyond.len() as i64));

    load_within_memory(&site, beyond.len() + 1);

    let rows = contents(&site.table().audit());
    assert_eq!(rows.len(), beyond.len() + 1);
    for (index, body) in beyond.iter().enumerate() {
        assert!(rows[index] == unparsed(body), "body {index}");
    }
    assert_eq!(rows[beyond.len()], json!({"a": nested(127)}));
}

#[test]
fn long_values_that_take_no_room_in_a_file_take_none_in_memory() {
    let body = gzip(json!({"text": "x".repeat(4 << 20)}).to_string());
    let site = Site::in_folder();
    site.add(&File::of(vec![body; 40]));

    let status = load_within_memory(&site, 40);

    assert_eq!(status["table"]["unparsedRows"], 0);
}

/// Either would cost a writer or a compaction several copies of each.
#[test]
fn a_huge_value_ends_its_row_group_and_is_no_statistic() {
    let body = gzip(json!({"text": "x".repeat(17 << 20)}).to_string());
    let site = Site::in_folder();
    site.add(&File::of(vec![body; 2]));

    site.catch_up();

    let files = snapshot(&site.table_folder());
    let (_, file) = files.last().unwrap();
    let footer = ParquetMetaDataReader::new().parse_and_finish(&Bytes::from(file.clone()));
    let groups = footer.unwrap().row_groups().to_vec();
    assert_eq!(groups.len(), 2);
    assert!(groups[0].columns().last().unwrap().statistics().is_none());
}

#[test]
fn a_million_distinct_keys_across_events_fill_the_columns_and_are_then_rescued() {
    let bodies = (0..50).map(|index| object_with_keys(20_000 * index..20_000 * (index + 1)));
    let site = Site::in_folder();
    site.add(&File::of(bodies));

    load_within_memory(&site, 50);

    let table = site.table().read();
    assert_eq!(columns(&table).len(), 200);
    assert!(table.rows.iter().all(|row| row["eh_error"].is_null()));
    site.assert_gives_back_records();
}
