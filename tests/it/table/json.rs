//! JSON bodies: what becomes a column, what is rescued, and that each record can be had back.

use serde_json::{Value, json};

use super::files::{File, gzip};
use super::rows::{base64, columns, contents, unparsed};
use super::site::{Site, wait_rows};

fn loaded(site: &Site) -> Value {
    let rows = contents(&site.load());
    site.assert_gives_back_records();
    rows.into()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    marked.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn every_spelling_of_two_records_gives_the_same_two_rows() {
    let first = r#"{"city":"Zürich/😀","level":1.5,"at":"2026-01-02T03:00:00.25Z"}"#;
    let second = r#"{"city":"a\nb","level":20,"at":"2026-01-02T00:00:00Z"}"#;
    let (array, lines) = (format!("[{first},{second}]"), format!("{first}\n{second}"));
    let pretty = format!("{:#}", array.parse::<Value>().unwrap());
    let spellings: Vec<Vec<u8>> = vec![
        array.clone().into(),
        lines.clone().into(),
        pretty.replace('\n', "\r\n").replace("  ", "\t").into(),
        format!("\r\n{first}  \r\n\r\n {second}\r\n").into(),
        format!("\u{feff}{array}").into(),
        format!("\u{feff}{lines}\n").into(),
        gzip(&array),
        gzip(format!("\u{feff}{lines}")),
        [gzip(format!("{first}\n")), gzip(second)].concat(),
        utf16(&array, u16::to_le_bytes),
        utf16(&lines, u16::to_be_bytes),
        (array
            .replace("ü", r"\u00FC")
            .replace("/😀", r"\/\ud83d\ude00"))
        .into(),
        array.replace("city", r"\u0063ity").into(),
        array
            .replace("1.5", "15E-1")
            .replace(":20,", ":20.0,")
            .into(),
        array
            .replace("03:00:00.25Z", "04:30:00.2500000+01:30")
            .into(),
        array.replace('{', r#"{"absent":null,"#).into(),
    ];
    let site = Site::in_folder();
    site.add(&File::of(&spellings));

    let rows = loaded(&site);

    let expected = [
        json!({"city": "Zürich/😀", "level": 1.5, "at": "2026-01-02T03:00:00.250000Z"}),
        json!({"city": "a\nb", "level": 20.0, "at": "2026-01-02T00:00:00.000000Z"}),
    ];
    let pairs = Vec::from_iter(rows.as_array().unwrap().chunks(2));
    assert_eq!(pairs, vec![&expected; spellings.len()]);
}

#[test]
fn a_field_is_typed_by_its_first_batch_and_what_does_not_fit_later_is_rescued() {
    let site = Site::in_folder();
    site.add(&File::of([
        r#"{"n":1,"x":1,"t":"2026-01-02T03:00:00Z","local":"2026-01-02T03:00:00","mix":1}"#,
        r#"{"n":9223372036854775807,"x":0.1,"ok":true,"tree":{"a":[1e400]},"mix":2,"late":null}"#,
        r#"{"a b(c)":"d","a/~b":"e","eh_key":"mine","mix":"three"}"#,
    ]));
    let expected = [
        "a/~b string",
        "a_b_c_ string",
        "local string",
        "mix long",
        "n long",
        "ok boolean",
        "t timestamp",
        "tree string",
        "x double",
    ];
    assert_eq!(columns(&site.load()), expected);

    let misfits = [
        r#"{"n":1.5,"t":"2026-01-02T03:00:00","ok":"true","local":5}"#,
        r#"{"n":9223372036854775808,"x":9007199254740993,"t":"2016-12-31T23:59:60Z"}"#,
        r#"{"N":1,"a_b_c_":"another field","":1,"x":"1.5"}"#,
    ];
    site.add(&File::of(misfits).at(0, 1, 3));
    site.add(&File::of([r#"{"late":7,"x":2}"#]).at(0, 2, 6));
    let rows = loaded(&site);

    assert_eq!(rows[1]["n"], i64::MAX);
    assert_eq!(rows[1]["tree"], r#"{"a":[1e400]}"#);
    let rescued = json!({"eh_key": "mine", "mix": "three"});
    assert_eq!(
        rows[2],
        json!({"a_b_c_": "d", "a/~b": "e", "eh_rescued": rescued})
    );
    for (index, misfit) in (3..).zip(misfits) {
        let whole: Value = misfit.parse().unwrap();
        assert_eq!(rows[index], json!({"eh_rescued": whole}));
    }
    assert_eq!(rows[6], json!({"late": 7, "x": 2.0}));
}

#[test]
fn declared_columns_take_their_paths_and_all_else_is_rescued_in_its_own_shape() {
    let mut site = Site::in_folder();
    let declared = json!([
        {"name": "temperature", "type": "double", "path": "/reading/celsius"},
        {"name": "firstTag", "type": "string", "path": "/tags/0"},
        {"name": "price", "type": "decimal(38,2)"},
        {"name": "due", "type": "date"},
        {"name": "digest", "type": "binary"},
        {"name": "any", "type": "json"},
    ]);
    site.set("columns", declared.clone());
    site.set("newFields", "Rescue");
    site.add(&File::of([
        r#"{"reading":{"celsius":21,"unit":"C"},"tags":["a","b"],"other":1}"#,
        r#"{"price":123456789012345678901234567890123456.78,"due":"2026-02-28","digest":"/wA=","any":"a"}"#,
        r#"{"reading":"none","price":0.125,"due":"2026-02-30","digest":"?"}"#,
    ]));
    site.catch_up();
    let mut more = declared.as_array().unwrap().clone();
    more.push(json!({"name": "other", "type": "long"}));
    site.set("columns", more);
    site.add(&File::of([r#"{"other":2,"reading":{"celsius":-0.5}}"#]).at(0, 1, 3));

    let rescued = json!({"reading": {"unit": "C"}, "tags": [null, "b"], "other": 1});
    let price = "123456789012345678901234567890123456.78";
    let expected = json!([
        {"temperature": 21.0, "firstTag": "a", "eh_rescued": rescued},
        {"price": price, "due": "2026-02-28", "digest": base64([0xff, 0]), "any": "\"a\""},
        {"eh_rescued": {"reading": "none", "price": 0.125, "due": "2026-02-30", "digest": "?"}},
        {"temperature": -0.5, "other": 2},
    ]);
    assert_eq!(loaded(&site), expected);
}

#[test]
fn each_element_of_the_records_field_is_a_row_that_keeps_its_envelope() {
    let mut site = Site::in_folder();
    site.set("body.recordsField", "records");
    site.add(&File::of([
        r#"{"records":[{"id":1},{"id":2,"records":[0]},7],"tenant":"t"}"#,
        "{\"records\":[{\"id\":3}]}\n{\"records\":[{\"id\":4}]}",
        r#"{"records":[],"tenant":"u"}"#,
        r#"{"id":5}"#,
    ]));

    let beside = |tenant| json!({"eh_envelope": {"tenant": tenant}});
    let expected = json!([
        {"id": 1, "eh_rescued": beside("t")},
        {"id": 2, "records": "[0]", "eh_rescued": beside("t")},
        {"eh_body": base64("7"), "eh_error": true, "eh_rescued": beside("t")},
        {"id": 3},
        {"id": 4},
        {"eh_rescued": beside("u")},
        {"id": 5},
    ]);
    assert_eq!(loaded(&site), expected);
}

#[test]
fn what_is_no_record_is_an_unparsed_row_and_status_counts_it() {
    let cut_short = &gzip(r#"{"id":1}"#)[..15];
    let bodies: [&[u8]; 9] = [
        b"",
        b"plain text",
        b"42",
        b"[]",
        br#"{"id":1,"id":2}"#,
        br#"{"id":1"#,
        br#"{"id":NaN}"#,
        b"{\"id\":\"\xe9\"}",
        cut_short,
    ];
    let mut file = File::of(bodies);
    file.bodies.push(None);
    let lines = "{\"id\":1}\n{broken\n{\"id\":2,\"extra\":3}";
    file.bodies.push(Some(lines.into()));
    let mut site = Site::in_folder();
    site.set("maxColumns", 1);
    site.add(&file);

    let mut worker = site.run(&[]);
    let status = worker.wait_status("a commit", |status| status["lastCommit"]["rows"] == 13);
    let table = &wait_rows(&mut worker, 13)["table"];
    worker.stop();

    let counts = ["rows", "unparsedRows", "rescuedRows", "columns"].map(|name| &table[name]);
    assert_eq!(counts, [13, 11, 1, 1]);
    assert_eq!(status["rescuedFields"][0]["name"], "extra");
    let remedy = status["rescuedFields"][0]["remedy"].as_str().unwrap();
    assert!(remedy.contains("maxColumns"), "{remedy}");
    assert!(status["unparsedCause"].is_string(), "{status}");
    let mut expected = Vec::from(bodies.map(unparsed));
    expected.extend([json!({"eh_error": true}), json!({"id": 1})]);
    expected.extend([
        unparsed("{broken"),
        json!({"id": 2, "eh_rescued": {"extra": 3}}),
    ]);
    assert_eq!(loaded(&site), json!(expected));
}
