//! Compaction, checkpoints and deletion.

use std::time::{Duration, SystemTime};

use serde_json::json;

use super::files::{DAY, File};
use super::rows::assert_readings;
use super::site::{EACH_FILE_A_COMMIT, Site};
use crate::support::python;

#[test]
fn many_commits_leave_a_file_a_day_and_a_checkpoint_to_go_on_from() {
    let site = Site::in_folder();
    let file = |index: i64| File::readings(0, index / 10 * DAY + index, 2 * index..2 * index + 2);
    (0..30).for_each(|index| site.add(&file(index)));
    site.run(&EACH_FILE_A_COMMIT).succeeds();

    let table = site.table().audit();
    assert!(table.version >= 30, "{}", table.version);
    let days = Vec::from_iter(table.files.iter().map(|name| &name[..18]));
    assert_eq!(days, [2, 3, 4].map(|day| format!("eh_date=2026-01-0{day}")));

    // DuckDB's reader of Delta logs is a download, so it is given the log's files.
    let query = format!(
        "SELECT avg(temperature), count(DISTINCT eh_date) FROM read_parquet({})",
        json!(table.files).to_string().replace('"', "'")
    );
    let (sql, folder) = (site.path("query.sql"), site.table_folder());
    std::fs::write(&sql, query).unwrap();
    let args = [&sql, &folder].map(|path| path.to_str().unwrap());
    let answer = python::spawn("run_query.py", &args).succeeds().stdout();
    assert_eq!(answer.trim(), "[[30.0, 3]]");

    for version in 0..20 {
        std::fs::remove_file(folder.join(format!("_delta_log/{version:020}.json"))).unwrap();
    }
    site.add(&file(30));
    assert_readings(&site.load(), &[("telemetry/0", &[(0, 61)])]);
}

#[test]
fn of_files_that_are_not_in_the_table_only_our_own_old_ones_are_deleted() {
    let mut site = Site::in_folder();
    for _ in 0..2 {
        site.grow();
        site.catch_up();
    }
    let day = site.table_folder().join("eh_date=2026-01-02");
    let own = |digit| day.join(format!("part-ehc-{}.parquet", uuid::Uuid::from_u128(digit)));
    let (abandoned, in_flight) = (own(1), own(2));
    for path in [&abandoned, &day.join("part-00000-theirs.parquet")] {
        std::fs::write(path, "PAR1").unwrap();
    }
    // The live file is among these, and those that compaction has only just removed.
    let entries = std::fs::read_dir(&day).unwrap();
    let mut kept = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    let long_ago = SystemTime::now() - Duration::from_secs(8 * 86_400);
    for path in &kept {
        let file = std::fs::File::open(path).unwrap();
        file.set_modified(long_ago).unwrap();
    }
    std::fs::write(&in_flight, "PAR1").unwrap();
    kept.retain(|path| *path != abandoned);
    kept.push(in_flight);

    site.catch_up();

    assert!(!abandoned.exists());
    kept.retain(|path| !path.exists());
    assert!(kept.is_empty(), "{kept:?} were deleted");
    site.assert_complete();
}
