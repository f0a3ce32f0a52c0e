//! Whatever a body holds, its rows give it back.

use std::io::Write;
use std::rc::Rc;

use apache_avro::BigDecimal;
use base64::prelude::{BASE64_STANDARD, Engine};
use delta_kernel::arrow::array::{Array, AsArray, RecordBatch};
use delta_kernel::arrow::util::display::array_value_to_string;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::*;
use crate::archive::Event;

const GROWTH: Growth = Growth {
    adds_columns: true,
    most_columns: 200,
};

struct Table {
    splitter: Splitter,
    shape: Shape,
    growth: Growth,
    tally: Tally,
}

/// A row's cells as text, by their columns' names. Nulls are absent.
type Row = std::collections::BTreeMap<String, String>;

impl Table {
    fn new(
        format: BodyFormat,
        records_field: Option<&str>,
        columns: &[(&str, &str, &str)],
    ) -> Self {
        let columns = columns.iter().map(|(name, kind, path)| Column {
            name: name.to_string(),
            kind: kind.parse().unwrap(),
            path: path.to_string(),
        });
        Self {
            splitter: Splitter::new(format, records_field.map(Into::into)).unwrap(),
            shape: Shape {
                columns: columns.collect(),
                foreign: Vec::new(),
            },
            growth: GROWTH,
            tally: Tally::default(),
        }
    }

    fn of_json() -> Self {
        Self::new(BodyFormat::Json, None, &[])
    }

    /// As one batch.
    fn load<B: AsRef<[u8]>>(&mut self, bodies: &[B]) -> Vec<Row> {
        let mut pending = Pending::default();
        for body in bodies {
            let event = Event {
                body: Some(body.as_ref().to_vec().into()),
                ..Event::default()
            };
            (self.splitter.split(Rc::default(), event)).for_each(|record| pending.push(record));
        }
        let rows = pending
            .take_rows(&mut self.shape, self.growth)
            .unwrap()
            .unwrap();
        self.tally.add(&rows.tally);
        Vec::from_iter((0..rows.batch.num_rows()).map(|row| cells(&rows.batch, row)))
    }

    fn types(&self) -> Vec<String> {
        Vec::from_iter(
            self.shape
                .columns
                .iter()
                .map(|it| format!("{} {}", it.name, it.kind)),
        )
    }

    /// The record, from the row alone.
    fn restore(&self, row: &Row) -> Tree {
        let mut record = row.get(RESCUED).map_or(Tree::Null, |it| Tree::of(it));
        for column in &self.shape.columns {
            let Some(cell) = row.get(&column.name) else {
                continue;
            };
            let value = match column.kind {
                ColumnType::String
                | ColumnType::Date
                | ColumnType::Timestamp
                | ColumnType::Binary => Tree::of(&json!(cell).to_string()),
                _ => Tree::of(cell),
            };
            *column.steps().fold(&mut record, Tree::child) = value;
        }
        if record == Tree::Null {
            Tree::of("{}")
        } else {
            record
        }
    }
}

fn cells(batch: &RecordBatch, row: usize) -> Row {
    let columns = batch.schema_ref().fields().iter().zip(batch.columns());
    let present = columns.filter(|(_, column)| column.is_valid(row));
    Row::from_iter(present.map(|(field, column)| {
        let text = match column.as_binary_opt::<i32>() {
            Some(bytes) => BASE64_STANDARD.encode(bytes.value(row)),
            None => array_value_to_string(column, row).unwrap(),
        };
        (field.name().clone(), text)
    }))
}

/// JSON as the promise compares it: numbers by their exact value, instants to the microsecond, and no null fields.
#[derive(Clone, Debug, PartialEq)]
enum Tree {
    Null,
    Number(BigDecimal),
    Instant(i128),
    Other(Value),
    Array(Vec<Tree>),
    Object(std::collections::BTreeMap<String, Tree>),
}

impl Tree {
    fn of(json: &str) -> Self {
        match json.as_bytes()[0] {
            b'n' => Self::Null,
            b'-' | b'0'..=b'9' => Self::Number(json.parse().unwrap()),
            b'[' => {
                let elements: Vec<&RawValue> = serde_json::from_str(json).unwrap();
                Self::Array(elements.iter().map(|it| Self::of(it.get())).collect())
            }
            b'{' => {
                let fields: std::collections::BTreeMap<String, &RawValue> =
                    serde_json::from_str(json).unwrap();
                let fields = fields
                    .into_iter()
                    .map(|(key, it)| (key, Self::of(it.get())));
                Self::Object(fields.filter(|(_, it)| *it != Self::Null).collect())
            }
            _ => {
                let value: Value = serde_json::from_str(json).unwrap();
                let time = value
                    .as_str()
                    .and_then(|it| it.parse::<jiff::Timestamp>().ok());
                time.map_or(Self::Other(value), |it| {
                    Self::Instant(it.as_nanosecond().div_euclid(1000))
                })
            }
        }
    }

    fn child(&mut self, step: String) -> &mut Self {
        match self {
            Self::Array(elements) => &mut elements[step.parse::<usize>().unwrap()],
            Self::Object(fields) => fields.entry(step).or_insert(Self::Null),
            _ => {
                *self = Self::of("{}");
                self.child(step)
            }
        }
    }
}

fn any_key() -> impl Strategy<Value = String> {
    prop_oneof![4 => "[abcdAB0]", 1 => "(eh_|EH_)?[a /~=_é\"\\\\\n]{0,2}"]
}

fn any_object(value: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    prop::collection::btree_map(any_key(), value, 0..6).prop_map(|fields| {
        let fields = fields
            .iter()
            .map(|(key, value)| format!("{} : {value}", json!(key)));
        format!("{{{}}}", Vec::from_iter(fields).join(", "))
    })
}

fn any_record() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![
        "null|true|false",
        "-?(0|[1-9][0-9]{0,3})(\\.[0-9]{1,3})?",
        "-?(0|[1-9][0-9]{14,40})(\\.[0-9]{1,20})?([eE][-+]?[0-9]{1,3})?",
        "-?[0-9](\\.[0-9]{1,3})?e-?3[0-2][0-9]",
        any::<f64>().prop_map(|it| json!(it).to_string()),
        any::<i64>().prop_map(|it| it.to_string()),
        any::<String>().prop_map(|it| json!(it).to_string()),
        "\"[A-Za-z0-9]{2,3}={0,2}\"",
        "\"(0000|0001|1969|2026|9999)-[01][0-9]-[0-3][0-9]([T ][0-2][0-9]:[0-5][0-9]:[0-6]0(\\.[0-9]{1,10})?(Z|z|[-+]0[0-9]:30)?)?\"",
    ];
    any_object(leaf.prop_recursive(3, 16, 4, |inner| {
        let array =
            prop::collection::vec(inner.clone(), 0..3).prop_map(|it| format!("[{}]", it.join(",")));
        prop_oneof![array, any_object(inner)]
    }))
}

fn any_columns() -> impl Strategy<Value = Vec<(&'static str, &'static str)>> {
    let kinds = [
        "string",
        "long",
        "double",
        "boolean",
        "timestamp",
        "date",
        "decimal(6,2)",
        "decimal(38,0)",
        "binary",
        "json",
    ];
    let paths = ["/a", "/b", "/c", "/a/b", "/a/0", "/d/a", "/d/b", "/d/0/a"];
    prop::collection::vec(
        (
            prop::sample::select(kinds.to_vec()),
            prop::sample::select(paths.to_vec()),
        ),
        0..5,
    )
}

fn gzip(plain: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(plain).unwrap();
    encoder.finish().unwrap()
}

const AVRO_SCHEMA: &str = r#"{"type": "record", "name": "r", "fields": [
    {"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
    {"name": "price", "type": {"type": "bytes", "logicalType": "decimal", "precision": 5, "scale": 2}},
    {"name": "note", "type": ["null", "string"]},
    {"name": "more", "type": {"type": "array", "items": ["null", "r"]}}]}"#;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_json_record_comes_back_from_its_row(
        batches in prop::collection::vec(prop::collection::vec(any_record(), 1..6), 1..4),
        columns in any_columns(),
        most_columns in 1..12_usize,
    ) {
        let names = ["c0", "c1", "c2", "c3", "c4"];
        let columns = Vec::from_iter(names.into_iter().zip(columns).map(|(name, (kind, path))| (name, kind, path)));
        let mut table = Table::new(BodyFormat::Json, None, &columns);
        table.growth.most_columns = most_columns;
        for records in batches {
            for (row, record) in table.load(&records).iter().zip(&records) {
                prop_assert_eq!(table.restore(row), Tree::of(record), "{:?}", row);
            }
        }
    }

    #[test]
    fn any_bytes_give_a_row_that_keeps_them_unless_they_were_parsed(
        start in prop::sample::select(vec![&b""[..], b"{\"a\":", b"[", b"\x1f\x8b\x08", b"\xff\xfe", b"Obj\x01", b"\x02\x02\x01"]),
        rest in prop::collection::vec(prop_oneof![any::<u8>(), 0..4_u8, prop::sample::select(b"{}[]\",:1a\n".to_vec())], 0..12),
    ) {
        let body = [start, &rest].concat();
        for format in [BodyFormat::Json, BodyFormat::Avro(Some(AVRO_SCHEMA.into())), BodyFormat::Binary] {
            let rows = Table::new(format.clone(), None, &[]).load(&[&body]);
            prop_assert!(!rows.is_empty());
            if rows.len() == 1 && (rows[0].contains_key(ERROR) || format == BodyFormat::Binary) {
                prop_assert_eq!(&rows[0]["eh_body"], &BASE64_STANDARD.encode(&body));
            }
        }
    }
}

#[test]
fn a_new_field_is_typed_by_all_its_values() {
    let mut table = Table::of_json();
    let rows = table.load(&[
        r#"{"n": 1, "x": 1, "t": "2026-01-02T03:04:05+01:00", "s": "2026-01-02T03:04:05Z", "m": 1, "o": {}, "w": null, "a b": true}"#,
        r#"{"n": 2, "x": 2.0, "t": "2026-01-02t03:04:05.1234567z", "s": "2026-01-02T03:04:05", "m": "1", "o": [1]}"#,
        r#"{"m": "2", "N": 3, "eh_x": 1, "a=b": 1}"#,
    ]);
    assert_eq!(
        table.types(),
        [
            "n long",
            "x double",
            "t timestamp",
            "s string",
            "m string",
            "o json",
            "a_b boolean"
        ]
    );
    assert_eq!(
        (&*rows[0]["t"], &*rows[1]["t"]),
        ("2026-01-02T02:04:05Z", "2026-01-02T03:04:05.123456Z")
    );
    assert_eq!(
        (&*rows[0][RESCUED], rows[1].get(RESCUED)),
        (r#"{"m":1}"#, None)
    );
    assert_eq!(rows[2][RESCUED], r#"{"N":3,"eh_x":1,"a=b":1}"#);
    assert_eq!((table.tally.rows, table.tally.rescued_rows), (3, 2));
    let (_, _, remedy) = table.tally.rescued_fields().find(|it| it.0 == "m").unwrap();
    assert!(
        remedy.starts_with("its value is not exactly a string"),
        "{remedy}"
    );
}

#[test]
fn a_value_that_fits_exactly_is_taken_however_it_is_written() {
    for (kind, json, expected) in [
        ("long", "1e3", Some("1000")),
        ("long", "-7.00", Some("-7")),
        ("long", "9223372036854775808", None),
        ("long", "1.5", None),
        ("double", "0.30000000000000004", Some("0.30000000000000004")),
        ("double", "21.500000000000000000", Some("21.5")),
        ("double", "9007199254740993", None),
        ("double", "1e-400", None),
        ("decimal(4,2)", "-99.990", Some("-99.99")),
        ("decimal(4,2)", "100", None),
        ("decimal(4,2)", "0.001", None),
        ("string", r#""\ud800""#, None),
        ("timestamp", r#""2016-12-31T23:59:60Z""#, None),
        (
            "timestamp",
            r#""1969-12-31T23:59:59.9999999Z""#,
            Some("1969-12-31T23:59:59.999999Z"),
        ),
        ("date", r#""1969-12-31""#, Some("1969-12-31")),
        ("date", r#""2026-01-02T00:00:00Z""#, None),
    ] {
        let row = &Table::new(BodyFormat::Json, None, &[("v", kind, "/v")])
            .load(&[format!(r#"{{"v":{json}}}"#)])[0];
        assert_eq!(
            (row.get("v").map(|it| &**it), row.contains_key(RESCUED)),
            (expected, expected.is_none()),
            "{json}"
        );
    }
}

#[test]
fn records_are_found_however_the_body_is_saved() {
    let utf16 = Vec::from_iter(
        "\u{feff}[{\"a\":1},{\"a\":2}]"
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    let bodies = [
        b"\xef\xbb\xbf{\"a\":1}\r\n\r\n{\"a\":2}\r\n".to_vec(),
        b" [\n{\"a\":1},\n{\"a\":2}\n]\n".to_vec(),
        b"{\n \"records\": [\n{\"a\":1},\n{\"a\":2}\n]}".to_vec(),
        b"{\"records\":[{\"a\":1}]}\n{\"a\":2}".to_vec(),
        [gzip(b"\xef\xbb\xbf{\"a\":1}\n"), gzip(b"{\"a\":2}")].concat(),
        utf16,
    ];
    for body in bodies {
        let rows = Table::new(BodyFormat::Json, Some("records"), &[]).load(&[&body]);
        let found = Vec::from_iter(
            rows.iter()
                .map(|it| (&*it["eh_record"], &*it["a"], it.get(RESCUED))),
        );
        assert_eq!(found, [("0", "1", None), ("1", "2", None)], "{body:?}");
    }
}

#[test]
fn what_stands_beside_the_records_is_rescued_and_a_bad_record_spoils_no_other() {
    let mut table = Table::new(BodyFormat::Json, Some("records"), &[]);
    let rows = table.load(&[
        r#"{"a":0,"records":[{"a":1},{"a":2,"a":3}]}"#,
        r#"{"records":[],"a":4}"#,
        "{\"a\":5}\n{\"a\"",
    ]);
    let cell = |row: usize, name: &str| rows[row].get(name).map(|it| &**it);
    assert_eq!(
        (cell(0, "a"), cell(0, RESCUED)),
        (Some("1"), Some(r#"{"eh_envelope":{"a":0}}"#))
    );
    assert_eq!(
        (cell(1, "a"), cell(1, ERROR)),
        (None, Some("it has a key twice"))
    );
    assert_eq!(
        rows[1]["eh_body"],
        BASE64_STANDARD.encode(r#"{"a":2,"a":3}"#)
    );
    assert_eq!(
        (cell(2, ERROR), cell(2, RESCUED)),
        (None, Some(r#"{"eh_envelope":{"a":4}}"#))
    );
    assert_eq!(
        (cell(3, "a"), cell(4, ERROR)),
        (Some("5"), Some("it is not valid JSON"))
    );
}

#[test]
fn what_is_past_a_limit_is_one_unparsed_row() {
    let keys = Vec::from_iter((0..70_000).map(|it| format!("\"{it}\":0"))).join(",");
    let nested = |depth| format!("{{\"a\":{}{}}}", "[".repeat(depth), "]".repeat(depth));
    for (body, why) in [
        (gzip(&vec![b' '; 1 << 20]).repeat(33), "larger than 32 MiB"),
        (nested(128).into(), "nested more than 128"),
        (format!("{{{keys}}}").into(), "more than 65,536 fields"),
        (
            format!("[{}0]", "0,".repeat(200_000)).into(),
            "more than 200,000 records",
        ),
        ("[]".into(), "holds no record"),
        ("7".into(), "not a JSON object"),
    ] {
        let rows = Table::of_json().load(&[&body]);
        assert!(rows.len() == 1 && rows[0][ERROR].contains(why), "{why}");
        assert!(rows[0]["eh_body"] == BASE64_STANDARD.encode(&body), "{why}");
    }
    let within = [nested(127), format!(r#"{{"b":"\"{}"}}"#, "[".repeat(500))];
    assert!(
        Table::of_json()
            .load(&within)
            .iter()
            .all(|row| !row.contains_key(ERROR))
    );
}

#[test]
fn an_avro_schema_gives_the_types_even_of_a_field_that_is_null() {
    let mut table = Table::new(BodyFormat::Avro(Some(AVRO_SCHEMA.into())), None, &[]);
    // 1 ms, 1.27, null and an empty array; then with a byte too many; then 2^40 nulls.
    let rows = table.load(&[
        &b"\x02\x02\x7f\x00\x00"[..],
        b"\x02\x02\x7f\x00\x00\x00",
        b"\x02\x02\x7f\x00\x80\x80\x80\x80\x80\x40",
    ]);
    assert_eq!(
        table.types(),
        [
            "at timestamp",
            "price decimal(5,2)",
            "note string",
            "more json"
        ]
    );
    assert_eq!(
        [&rows[0]["at"], &rows[0]["price"], &rows[0]["more"]],
        ["1970-01-01T00:00:00.001Z", "1.27", "[]"]
    );
    assert!(rows[1][ERROR].contains("bytes after") && rows[2][ERROR].contains("not valid Avro"));
}
