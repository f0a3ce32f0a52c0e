//! Picking events out of an archive, and telling where they came from.

use super::*;

fn orders() -> Capture {
    let sandbox = Sandbox::start(&["--partitions", "2"]);
    let event = |body: &str, key: &str, properties, second: i64| json!({"body": body, "partitionKey": key, "properties": properties, "enqueuedTimeMs": START_MS + 1000 * second + 5});
    sandbox.append(
        0,
        json!([event("a", "é 1", json!({"tenant": "x", "n": 1}), 0)]),
    );
    let events = [
        event("b", "two", json!({"tenant": "y", "n": 1}), 1),
        event("c", "two", json!({"tenant": "x", "n": 2}), 61),
        event("d", "three", json!({}), 62),
    ];
    sandbox.append(1, json!(events));
    Capture::in_folder(manifest(&sandbox), 120)
}

#[test]
fn cat_selects_by_key_and_property() {
    let capture = orders();
    let cat = |flags: &[&str]| capture.read(&[&["cat", "--body"], flags].concat());
    for (flags, expected) in [
        (&["--key", "two"][..], "b\nc\n"),
        (&["--key", "é 1", "--key", "three"], "a\nd\n"),
        (&["--property", "tenant=x"], "a\nc\n"),
        (&["--property", "tenant=x", "--property", "n=2"], "c\n"),
        (&["--key", "two", "--property", "n=1"], "b\n"),
    ] {
        let mut cat = cat(flags);
        assert_eq!((&*cat.succeeds().stdout(), &*cat.stderr()), (expected, ""));
    }
    let mut none = cat(&["--key", "Two"]);
    assert_eq!(none.succeeds().stdout(), "");
    assert!(
        none.stderr()
            .contains("no event matches --key and --property, of 4 read")
    );
    assert_eq!(cat(&["--property", "tenant"]).wait().code(), Some(2));
    assert_eq!(cat(&["--with-source"]).wait().code(), Some(2));
}

#[test]
fn cat_adds_the_source_only_when_asked() {
    let capture = orders();
    let plain = events_of(&mut capture.read(&["cat"]));
    let mut sourced = events_of(&mut capture.read(&["cat", "--with-source"]));
    let take_source = |event: &mut Value| {
        let fields = event.as_object_mut().unwrap();
        json!(["Hub", "Partition", "File"].map(|name| fields.remove(name).unwrap()))
    };
    let sources = Vec::from_iter(sourced.iter_mut().map(take_source));
    let name = "sandbox/telemetry/1/2026/01/02/03/01/00.avro";
    assert_eq!(sources[3], json!(["sandbox/telemetry", "1", name]));
    assert_eq!(sourced, plain);

    let (file, copy) = (
        capture.path(&format!("archive/{name}")),
        capture.path("\"copy\".avro"),
    );
    std::fs::copy(&file, &copy).unwrap();
    let source =
        |path| take_source(&mut events_of(&mut command(&["cat", "--with-source", path]))[0]);
    assert_eq!(source(&file), json!(["sandbox/telemetry", "1", file]));
    assert_eq!(source(&copy), json!([null, null, copy]));
}

#[test]
fn replay_sends_what_is_selected_and_its_marks_outlast_a_second_replay() {
    let replayed = |from: &Capture, flags: &[&str]| {
        let hub = Sandbox::start(&["--partitions", "1"]);
        let archive = from.path("archive");
        let target = [("EVENTHUB_CONNECTION_STRING", &*hub.connection_string)];
        command_with(&[&["replay", &archive, "--mark"], flags].concat(), &target).succeeds();
        let copy = Capture::new(manifest(&hub).with("skipEmptyArchives", true));
        copy.run(&["--until-caught-up", "--directory", &copy.path("")]);
        copy
    };
    let first = replayed(&orders(), &["--key", "two", "--property", "tenant=x"]);
    let second = replayed(&first, &[]);
    let expected = json!({
        "tenant": "x",
        "n": 2,
        "x-original-enqueued-time": "2026-01-02T03:01:01.005Z",
        "x-original-partition": "1",
        "x-original-sequence-number": 1,
    });
    for copy in [first, second] {
        let events = events_of(&mut copy.read(&["cat"]));
        assert_eq!((events.len(), &events[0]["Properties"]), (1, &expected));
    }
}
