//! Places and edits that a table refuses, having changed nothing.

use serde_json::json;

use super::files::DATE_FIRST;
use super::site::{Site, TABLE_PATH, snapshot};
use crate::support::python;

#[track_caller]
fn assert_refused(site: &Site, reason: &str) -> String {
    let before = snapshot(&site.path(""));
    let error = site.fails_with(reason);
    assert!(snapshot(&site.path("")) == before, "it wrote: {error}");
    error
}

#[test]
fn a_table_may_lie_beside_the_archive_and_never_over_it() {
    let mut site = Site::in_folder();
    site.grow();
    site.set("table.blobContainer", "archive");
    // The last is a partition that has no file yet.
    for path in ["sandbox", "sandbox/telemetry/0", "sandbox/telemetry/7"] {
        site.set("table.path", path);
        assert_refused(&site, "TableUnsuitable");
    }
    site.set("table.path", "sandbox-table");
    site.catch_up();

    site.set("archive.archiveNameFormat", DATE_FIRST);
    site.set("table.path", "2099");
    assert_refused(&site, "TableUnsuitable");
}

#[test]
fn a_folder_that_is_somebody_elses_is_refused() {
    let mut site = Site::in_folder();
    site.grow();
    let (notes, invoices) = (site.path("tables/notes"), site.path("tables/invoices"));
    std::fs::create_dir(&notes).unwrap();
    std::fs::write(notes.join("todo.txt"), "keep this").unwrap();
    python::spawn("write_foreign_table.py", &[invoices.to_str().unwrap()]).succeeds();

    for path in ["notes", "invoices", "invoices/within/it"] {
        site.set("table.path", path);
        assert_refused(&site, "TableUnsuitable");
    }
}

#[test]
fn a_changed_type_is_refused_with_how_to_rebuild() {
    let mut site = Site::in_folder();
    site.grow();
    site.catch_up();
    site.grow();

    site.set(
        "columns",
        json!([{"name": "temperature", "type": "string"}]),
    );
    let error = assert_refused(&site, "ColumnConflict");
    for word in ["temperature", "double", "string", "table.path"] {
        assert!(error.contains(word), "{error}");
    }

    site.set(
        "columns",
        json!([{"name": "temperature", "type": "double"}]),
    );
    site.catch_up();
    site.assert_complete();
}

#[test]
fn a_log_with_a_damaged_or_missing_commit_is_not_written_to() {
    let mut site = Site::in_folder();
    for _ in 0..2 {
        site.grow();
        site.catch_up();
    }
    site.grow();
    let commit = site.path(&format!("tables/{TABLE_PATH}/_delta_log/{:020}.json", 1));

    std::fs::write(&commit, r#"{"add":{"path":"#).unwrap();
    assert_refused(&site, "TableDamaged");
    std::fs::remove_file(&commit).unwrap();
    assert_refused(&site, "TableDamaged");
}
