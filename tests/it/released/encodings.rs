//! The release's files, with their blobs' metadata.

use serde_json::{Value, json};

use super::fixtures::{self, assert_keeps};
use super::stored::Stored;

fn events(lines: &str) -> Value {
    let parse = |line: &str| line.parse::<Value>().unwrap();
    lines.lines().map(parse).collect()
}

fn is_read_whole(encoding: &str) {
    let mut it = Stored::in_azurite(encoding);
    it.rig.set("encoding", encoding);
    it.rig.set("skipEmptyArchives", false);

    assert_keeps(
        &events(&it.read_with("cat", &[]).succeeds().stdout()),
        &events(&fixtures::text(format!("stored/{encoding}/cat.jsonl"))),
    );
    let report = it.read_with("verify", &["--json"]).succeeds().stdout();
    assert_keeps(
        &report.parse().unwrap(),
        &json!({"whole": true, "files": 3, "events": 4}),
    );

    // It would also have passed if it no longer understood the metadata.
    let (path, mut properties) = it.blobs().into_iter().next().unwrap();
    let name = path.strip_prefix("archive/").unwrap();
    properties["metadata"]["eventcount"] = json!("3");
    it.put_file(name, &it.rig.container.get(name).unwrap(), &properties);
    assert_keeps(
        &it.read_with("verify", &["--json"])
            .stdout()
            .parse()
            .unwrap(),
        &json!({"findings": [{"kind": "Damaged", "blob": name}]}),
    );
}

#[test]
fn avro() {
    is_read_whole("Avro");
}

#[test]
fn avro_deflate() {
    is_read_whole("AvroDeflate");
}

#[test]
fn parquet() {
    is_read_whole("Parquet");
}

#[test]
fn json_lines() {
    is_read_whole("JSONLines");
}
