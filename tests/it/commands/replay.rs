use super::*;
use crate::support::archive::Archive;
use crate::support::sandbox::HUB;
use crate::support::wait::wait_until;

const TARGET: &str = "EVENTHUB_CONNECTION_STRING";

fn received(sandbox: &Sandbox) -> u64 {
    sandbox.stats()["hubs"][HUB]["events"].as_u64().unwrap()
}

fn archived(sandbox: &Sandbox) -> Capture {
    let capture = Capture::new(manifest(sandbox).with("skipEmptyArchives", true));
    capture.run(&["--until-caught-up", "--directory", &capture.path("")]);
    capture
}

#[test]
fn a_second_archive_has_the_same_bodies_keys_and_properties() {
    let [first, second] = [(); 2].map(|()| Sandbox::start(&["--partitions", "1"]));
    first.append(0, awkward_events());
    first.append(0, events_at("unkeyed", [130; 1500]));
    let original = archived(&first);
    let (file, folder) = (original.path("capture.yaml"), original.path(""));
    let args = ["replay", "-f", &file, "--directory", &folder];
    let target = [(TARGET, &*second.connection_string)];

    assert!(command(&args).fails().contains("no hub to send to"));
    let mut dry_run = command_with(&[&args[..], &["--dry-run"]].concat(), &target);
    assert_eq!(
        dry_run.succeeds().stderr(),
        "Events that would be sent: 1507\n"
    );
    let wrong_key = second.connection_string.replace("sandbox-key", "wrong-key");
    let refusal = command_with(&args, &[(TARGET, &wrong_key)]).fails();
    assert!(refusal.contains("Send right") && !refusal.contains("wrong-key"));
    assert_eq!((received(&first), received(&second)), (1507, 0));

    command_with(&args, &target).succeeds();
    let [before, after] = [original, archived(&second)].map(|capture| {
        Archive::at(capture.path("archive").as_ref())
            .records(0)
            .cloned()
            .collect::<Vec<_>>()
    });
    assert_eq!((before.len(), after.len()), (1507, 1507));
    for (before, after) in before.iter().zip(&after) {
        assert!(before.body == after.body, "event {}", before.sequence);
        assert_eq!(before.properties, after.properties);
        let key = "x-opt-partition-key";
        assert_eq!(before.system(key), after.system(key));
    }
    assert_eq!(after[4].system("message-id"), Some("string:m"));
}

#[test]
fn an_interrupted_replay_resumes_where_it_says() {
    let [first, second] = [(); 2].map(|()| Sandbox::start(&["--partitions", "2"]));
    first.append(0, events_at("a", 57..400));
    first.append(1, events_at("b", 57..400));
    let original = archived(&first);
    let archive = original.path("archive");
    let target = [(TARGET, &*second.connection_string)];

    let mut slow = command_with(&["replay", &archive, "--rate", "5"], &target);
    wait_until("the third file", || received(&second) >= 7);
    slow.signal("INT");
    assert_eq!(slow.fails(), "error: replay was interrupted");
    assert!(received(&second) < 686 && slow.stderr().contains("at least once"));
    let place = slow.stderr().split('\'').nth(1).unwrap().to_owned();
    command_with(&["replay", &archive, "--resume", &place], &target).succeeds();

    let copy = archived(&second);
    for partition in ["0", "1"] {
        let [before, after] = [&original, &copy].map(|capture| {
            let args = [
                "cat",
                "--body",
                "--partition",
                partition,
                &capture.path("archive"),
            ];
            command(&args).succeeds().stdout()
        });
        assert_eq!((before.lines().count(), before), (343, after));
    }
    let error = command_with(&["replay", &archive, "--resume", "other@1"], &target).fails();
    assert!(error.contains("'other@1'"), "{error}");
}

#[test]
fn a_stray_copy_is_refused_and_a_damaged_file_can_be_left_out() {
    let [first, second] = [(); 2].map(|()| Sandbox::start(&["--partitions", "1"]));
    first.append(0, events_at("at", [0, 1, 60, 120, 121, 122]));
    let original = archived(&first);
    let (archive, files) = (original.path("archive"), original.files());
    let target = [(TARGET, &*second.connection_string)];

    let copy = files[0].with_file_name("copy.avro");
    std::fs::copy(&files[0], &copy).unwrap();
    let error = command_with(&["replay", &archive], &target).fails();
    assert!(
        error.contains("copy.avro") && received(&second) == 0,
        "{error}"
    );
    std::fs::remove_file(copy).unwrap();

    std::fs::write(&files[1], "not Avro").unwrap();
    let mut stopped = command_with(&["replay", &archive], &target);
    assert!(stopped.fails().contains("is damaged"));
    let place = stopped.stderr().split('\'').nth(3).unwrap().to_owned();
    std::fs::remove_file(&files[1]).unwrap();
    command_with(&["replay", &archive, "--resume", &place], &target).succeeds();
    assert_eq!(received(&second), 5);
}

#[test]
fn a_throttle_is_waited_out_on_one_connection_and_doubles_nothing() {
    let [first, second] = [(); 2].map(|()| Sandbox::start(&["--partitions", "1"]));
    first.append(0, events_at("at", 0..200));
    let original = archived(&first);
    let args = ["replay", &original.path("archive")];
    let target = [(TARGET, &*second.connection_string)];
    let throttled = || second.stats()["sendsThrottled"].as_u64().unwrap();
    second.put("/server-busy", json!({"seconds": 3600}));

    let started = std::time::Instant::now();
    let mut replay = command_with(&args, &target);
    wait_until("more refusals than a failure has tries", || {
        replay.assert_running();
        throttled() > 5
    });
    assert!(started.elapsed().as_secs() >= 5 * 4);
    assert!(
        replay
            .stderr()
            .contains("throttling, with 0 events sent. Waiting 4 s")
    );
    second.put("/server-busy", json!({"seconds": 0}));
    replay.succeeds();
    assert_eq!(second.stats()["connectionsOpened"], 1);
    let [before, after] = [&original, &archived(&second)].map(|capture| {
        command(&["cat", "--body", &capture.path("archive")])
            .succeeds()
            .stdout()
    });
    assert_eq!((before.lines().count(), before), (200, after));

    second.put("/server-busy", json!({"seconds": 3600}));
    let mut replay = command_with(&args, &target);
    wait_until("the notice", || replay.stderr().contains("throttling"));
    replay.signal("INT");
    assert_eq!(replay.fails(), "error: replay was interrupted");
    assert!(replay.stderr().contains("--resume="));
}

#[test]
fn a_missing_hub_and_a_full_namespace_are_named() {
    let first = Sandbox::start(&["--partitions", "1"]);
    first.append(0, events_at("at", [0]));
    let original = archived(&first);
    let args = ["replay", &original.path("archive")];
    let missing = first.connection_string.replace(HUB, "other");
    let error = command_with(&args, &[(TARGET, &missing)]).fails();
    assert!(error.contains("has no event hub other"), "{error}");

    let full = Sandbox::start(&["--max-connections=1"]);
    let _occupant = crate::sandbox::wire::Wire::open(&full, 0);
    let error = command_with(&args, &[(TARGET, &full.connection_string)]).fails();
    assert!(error.contains("has reached a quota"), "{error}");
    assert_eq!(full.stats()["connectionsRefused"], 5);
}
