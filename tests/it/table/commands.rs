//! `check` and `schema`.

use std::process::Command;

use serde_json::{Value, json};

use super::files::File;
use super::rows::{columns, contents};
use super::site::Site;
use crate::support::BINARY;
use crate::support::check::Checked;
use crate::support::process::Process;
use crate::support::storage_proxy::Fault;

#[track_caller]
fn assert_fails_check(site: &Site, reason: &str) {
    let checked = Checked::of(&site.manifest);
    let failures = checked.all("failed");
    let is_named = |failure: &String| failure.split(' ').any(|word| word == reason);
    assert!(failures.iter().any(is_named), "{checked:#?}");
}

#[test]
fn check_leaves_no_trace_and_finds_what_would_stall_a_table() {
    let (mut site, proxy) = Site::in_azurite();
    site.grow();
    let archived = site.archive().names();
    Checked::of(&site.manifest).assert_failures(&[]);
    assert_eq!(site.tables().names(), [""; 0]);
    assert_eq!(site.archive().names(), archived);

    let denial = Fault::Refuse(403, "AuthorizationPermissionMismatch");
    proxy.inject(move |request| (request.method == "PUT").then(|| denial.clone()));
    assert_fails_check(&site, "StorageAccessDenied");
    proxy.heal();

    site.catch_up();
    let written = site.tables().snapshot();
    Checked::of(&site.manifest).assert_failures(&[]);
    site.set("columns", json!([{"name": "temperature", "type": "long"}]));
    assert_fails_check(&site, "ColumnConflict");
    assert!(site.tables().snapshot() == written);

    site.set("table.blobContainer", "absent");
    assert_fails_check(&site, "ContainerNotFound");
    site.set("table.blobContainer", site.archive().name.clone());
    site.set("table.path", "sandbox");
    assert_fails_check(&site, "TableUnsuitable");
}

#[test]
fn what_schema_prints_pastes_into_a_manifest_that_takes_every_field() {
    let mut site = Site::in_folder();
    site.add(&File::of([
        r#"{"records":[{"level":1,"at":"2026-01-02T03:00:00Z","no":true,"tree":{}}]}"#,
        r##"{"records":[{"level":1.5,"a: b #c":"d","e/f":1,"123":"g","h\"\n":2}]}"##,
    ]));
    let mut command = Command::new(BINARY);
    command.arg("schema").arg(site.path("archive"));
    command.args(["--records-field", "records"]).env_clear();
    let printed = Process::spawn("schema", &mut command).succeeds().stdout();

    let pasted: Value = serde_saphyr::from_str(&printed).unwrap();
    site.set("columns", pasted["columns"].clone());
    site.set("body.recordsField", "records");
    site.set("newFields", "Rescue");
    let table = site.load();

    let expected = [
        "123 string",
        "a:_b_#c string",
        "at timestamp",
        "e/f long",
        "h\"_ long",
        "level double",
        "no boolean",
        "tree string",
    ];
    assert_eq!(columns(&table), expected, "{printed}");
    let rows = contents(&table);
    assert!(
        rows.iter().all(|row| row["eh_rescued"].is_null()),
        "{rows:?}"
    );
    site.assert_gives_back_records();
}
