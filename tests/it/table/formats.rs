//! Avro, Text and Binary bodies.

use serde_json::json;
use tempfile::TempDir;

use super::files::File;
use super::rows::{base64, columns, contents, unparsed};
use super::site::Site;
use crate::support::python;

#[test]
fn avro_containers_and_lone_datums_are_typed_by_their_schema() {
    let folder = TempDir::new().unwrap();
    python::spawn("write_avro_bodies.py", &[folder.path().to_str().unwrap()]).succeeds();
    let [schema, container, datum] =
        ["schema", "container", "datum"].map(|it| std::fs::read(folder.path().join(it)).unwrap());
    let (cut_container, cut_datum) = (&container[..container.len() - 20], &datum[..10]);
    let mut site = Site::in_folder();
    site.set("body.format", "Avro");
    site.set("body.avroSchema", String::from_utf8(schema).unwrap());
    site.add(&File::of([&container, &datum, cut_container, cut_datum]));

    let table = site.load();

    let expected = [
        "buyer string",
        "digest binary",
        "due date",
        "id long",
        "isOpen boolean",
        "lines string",
        "note string",
        "placed timestamp",
        "price decimal(9,2)",
        "ratio double",
        "state string",
    ];
    assert_eq!(columns(&table), expected);
    let order = |id| {
        json!({
            "id": id, "ratio": 2.0, "note": "2026-01-02T03:00:00Z", "isOpen": true,
            "digest": base64([0xff, 0]), "state": "PAID", "price": "-1234567.80",
            "due": "1969-12-31", "placed": "2026-01-02T03:04:05.678901Z",
            "buyer": r#"{"name":"é"}"#, "lines": "[1,2]",
        })
    };
    let damaged = [cut_container, cut_datum].map(unparsed);
    assert_eq!(
        contents(&table),
        [&[1, 2, 3].map(order)[..], &damaged].concat()
    );
}

#[test]
fn text_and_binary_bodies_are_kept_whole() {
    let (text, bytes) = ("{\"a\":1}\n{\"a\":\"é\0\"}", b"\x1f\x8b\xff");
    let mut file = File::of([text.as_bytes(), b"", bytes]);
    file.bodies.push(None);
    let load = |format| {
        let mut site = Site::in_folder();
        site.set("body.format", format);
        site.add(&file);
        let table = site.load();
        json!([columns(&table), contents(&table)])
    };

    let rows = json!([{"body": text}, {"body": ""}, unparsed(bytes), {}]);
    assert_eq!(load("Text"), json!([["body string"], rows]));
    let rows = json!([{"eh_body": base64(text)}, {"eh_body": ""}, {"eh_body": base64(bytes)}, {}]);
    assert_eq!(load("Binary"), json!([[], rows]));
}
