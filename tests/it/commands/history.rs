//! An archive whose name format has changed.

use super::*;
use crate::support::azurite::{self, Azurite};
use crate::support::container::Container;
use crate::support::storage_proxy::{Fault, StorageProxy};

/// The second reads the first's names too, with another time, and the third sorts before both.
const FORMATS: [&str; 3] = [
    "{Namespace}/{EventHub}/{PartitionId}/{Year}/{Month}/{Day}/{Hour}/{Minute}/{Second}",
    "{Namespace}/{EventHub}/{PartitionId}/{Year}/{Day}/{Month}/{Hour}/{Minute}/{Second}",
    "a/{Year}{Month}{Day}{Hour}{Minute}{Second}-{Namespace}-{EventHub}-{PartitionId}",
];

#[test]
fn files_of_every_earlier_name_format_are_read_once_and_in_order() {
    let sandbox = Sandbox::start(&["--partitions", "2"]);
    let container = Container::create(Azurite::shared());
    let proxy = StorageProxy::start(container.azurite.address);
    let manifest = manifest(&sandbox).with_storage(&azurite::connection_string(proxy.address));
    let manifest = manifest.with("destination.blobContainer", &*container.name);
    let named = |index: usize| {
        Capture::new((manifest.clone()).with("destination.archiveNameFormat", FORMATS[index]))
    };
    for (minute, format) in (0..).zip([0, 1, 2, 0]) {
        sandbox.append(0, events_at("a", [60 * minute]));
        sandbox.append(1, events_at("b", [60 * minute]));
        named(format).run_until(60 * minute + 60);
    }
    let capture = named(2);
    let file = capture.path("capture.yaml");
    let read = |args: &[&str]| command(&[args, &["-f", &file]].concat());
    let of = |label: &str, all: &str| {
        Vec::from_iter(all.lines().filter(|line| line.starts_with(label))).join(",")
    };

    let mut cat = read(&["cat", "--body"]);
    let all = cat.succeeds().stdout();
    assert_eq!(of("a", &all), "a 0,a 60,a 120,a 180");
    assert_eq!(of("b", &all), "b 0,b 60,b 120,b 180");
    assert_eq!(cat.stderr(), "");
    let (from, to) = (time(60), time(180));
    let mut part = read(&[
        "cat",
        "--body",
        "--partition",
        "1",
        "--from",
        &from,
        "--to",
        &to,
    ]);
    assert_eq!(part.succeeds().stdout(), "b 60\nb 120\n");
    let report = read(&["verify"]).succeeds().stdout();
    assert!(report.ends_with("Whole: 8 files, 8 events\n"), "{report}");
    let dry_run = read(&["replay", "--dry-run"]).succeeds().stderr();
    assert_eq!(dry_run, "Events that would be sent: 8\n");

    let answer_for_checkpoints = |status, code| {
        proxy.inject(move |request| {
            let is_checkpoint = request.target.contains("eventhub-capture-state");
            is_checkpoint.then_some(Fault::Refuse(status, code))
        });
    };
    for (status, code, said) in [
        (
            403,
            "AuthorizationPermissionMismatch",
            "StorageAccessDenied",
        ),
        (404, "BlobNotFound", "no checkpoint was found"),
    ] {
        answer_for_checkpoints(status, code);
        for args in [&["cat"][..], &["replay", "--dry-run"]] {
            let warning = read(args).succeeds().stderr();
            assert!(
                warning.contains(said) && warning.contains("earlier archiveNameFormat"),
                "{warning}"
            );
        }
        let mut verify = read(&["verify"]);
        assert_eq!(
            verify.wait().code(),
            Some(if status == 403 { 2 } else { 0 })
        );
        assert!((verify.stdout() + &verify.stderr()).contains(said));
    }
}
