//! The worker's clock is wrong. Here the hub's stamps and storage's dates are shifted instead.

use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, TcpStream};

use jiff::fmt::rfc2822::DateTimePrinter;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::support::azurite;
use crate::support::listener::Listener;
use crate::support::rig::{Rig, file_name, now_ms};
use crate::support::worker::{complete_through_ms, partition};

/// Workers started from now on see storage's clock that many seconds from their own.
fn shift_storages_clock(rig: &mut Rig, seconds: i64) -> Listener {
    let storage = rig.container.azurite.address;
    let proxy = Listener::start(move |mut client| {
        let server = TcpStream::connect(storage)?;
        let (mut from, mut to) = (client.try_clone()?, server.try_clone()?);
        std::thread::spawn(move || {
            let _ = std::io::copy(&mut from, &mut to);
            to.shutdown(Shutdown::Both)
        });
        // A body may end without a line feed, so only what has arrived is looked at.
        let mut replies = BufReader::with_capacity(1 << 20, server);
        loop {
            let mut piece = replies.fill_buf()?.to_vec();
            if piece.is_empty() {
                return client.shutdown(Shutdown::Both);
            }
            replies.consume(piece.len());
            if let Some(at) = piece
                .windows(8)
                .position(|it| it.eq_ignore_ascii_case(b"\r\ndate: "))
            {
                let time = Timestamp::now() + SignedDuration::from_secs(seconds);
                let date = DateTimePrinter::new()
                    .timestamp_to_rfc9110_string(&time)
                    .unwrap();
                piece[at + 8..][..date.len()].copy_from_slice(date.as_bytes());
            }
            client.write_all(&piece)?;
        }
    });
    rig.manifest.storage = Some(azurite::connection_string(proxy.address));
    proxy
}

#[test]
fn a_fast_clock_closes_no_window_of_the_future_and_is_reported() {
    let true_now = || now_ms() - 300_000;
    let mut rig = Rig::new(1);
    rig.set("skipEmptyArchives", false);
    let _proxy = shift_storages_clock(&mut rig, -300);
    rig.backlog(1, 100, true_now()..true_now() + 1);
    let mut worker = rig.start();
    worker.wait_complete_through(true_now() + 2000);

    let status = worker.wait_status("the skew", |it| {
        it["clockProblem"]["reason"] == "ClockSkewed"
    });
    assert!(complete_through_ms(partition(&status, 0)) <= Some(true_now()));
    assert!(rig.container.names().pop() <= Some(file_name(0, true_now())));
    let message = status["clockProblem"]["message"].as_str().unwrap();
    assert!(message.contains("about 300 s ahead"), "{message}");
    worker.wait_ready();

    rig.backlog(1, 100, true_now()..true_now() + 1);
    rig.wait_archived(&mut worker);
    rig.assert_complete();
    assert!(worker.stderr().contains(message));
}

#[test]
fn a_refusal_that_a_slow_clock_explains_is_blamed_on_the_clock() {
    let mut rig = Rig::new(1);
    // The hub refuses an expired token as it does a wrong key.
    rig.hub.put("/key", json!({"key": "another"}));
    rig.fails_with("HubAccessDenied");

    let _proxy = shift_storages_clock(&mut rig, 4000);
    let error = rig.fails_with("ClockSkewed");
    assert!(
        error.contains("about 4000 s behind") && error.contains("NTP"),
        "{error}"
    );
}
