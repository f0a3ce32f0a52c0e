//! What a backlog sends to storage: its checksums, its blocks in flight, and its swaps.

use std::sync::{Arc, Mutex};

use crate::support::rig::{Rig, now_ms};
use crate::support::storage_proxy::Checksum::{self, Crc64, Md5};
use crate::support::storage_proxy::{Fault, Gate, Moment, Step, StorageProxy};

type Log<T> = Arc<Mutex<Vec<T>>>;

/// One partition, whose windows last a minute, and the start of one that ended an hour ago.
fn rig() -> (Rig, StorageProxy, i64) {
    let mut rig = Rig::new(1);
    rig.set("intervalInSeconds", 60);
    let proxy = rig.proxy_storage();
    (rig, proxy, (now_ms() / 60_000 - 61) * 60_000)
}

/// Archives four small files, and one of two blocks. Gives the checksum of each upload in turn.
fn uploads(
    mut fault: impl FnMut(usize, Checksum) -> Option<Fault> + Send + 'static,
) -> Vec<Checksum> {
    let (rig, proxy, start) = rig();
    rig.backlog(4, 100, start..start + 240_000);
    rig.backlog(50, 100_000, start + 240_000..start + 240_000);
    let log = Log::default();
    let sent = log.clone();
    proxy.inject(move |request| {
        let is_list = request.target.contains("comp=blocklist");
        if !matches!(request.step, Step::Stage | Step::Commit) || is_list {
            return None;
        }
        let (mut sent, checksum) = (sent.lock().unwrap(), request.checksum.unwrap());
        sent.push(checksum);
        fault(sent.len() - 1, checksum)
    });
    rig.catch_up();
    assert_eq!(rig.assert_complete().files.len(), 5);
    log.lock().unwrap().clone()
}

#[test]
fn every_upload_has_a_crc_that_another_implementation_accepts() {
    assert_eq!(uploads(|_, _| None), [Crc64; 6]);
}

#[test]
fn an_upload_that_is_damaged_on_its_way_is_sent_again_with_md5_and_later_ones_keep_the_crc() {
    let sent = uploads(|index, _| matches!(index, 0 | 2 | 5).then_some(Fault::Damage));
    let expected = [Crc64, Md5, Crc64, Md5, Crc64, Crc64, Md5, Crc64, Crc64];
    assert_eq!(sent, expected);
}

#[test]
fn storage_that_keeps_refusing_the_crc_gets_md5_alone() {
    let refusal = Fault::Refuse(400, "InvalidHeaderValue");
    let sent = uploads(move |_, checksum| (checksum == Crc64).then(|| refusal.clone()));
    assert_eq!(sent, [Crc64, Md5, Crc64, Md5, Crc64, Md5, Md5, Md5, Md5]);
}

#[test]
fn four_blocks_are_in_flight_at_once_and_may_land_in_any_order() {
    let (rig, proxy, start) = rig();
    rig.backlog(220, 100_000, start..start);
    let gates: [Gate; 4] = Default::default();
    let mut unused = gates.clone().into_iter();
    proxy.inject(move |request| {
        let gate = (request.step == Step::Stage).then(|| unused.next())??;
        Some(Fault::Hold(Moment::Before, gate))
    });
    let mut worker = rig.start();
    gates.iter().for_each(Gate::wait_reached);
    for gate in gates.iter().rev() {
        assert_eq!(gate.open(), 201);
    }
    rig.wait_archived(&mut worker);
    assert_eq!(rig.assert_complete().files.len(), 1);
}

#[test]
fn in_a_backlog_one_swap_advances_a_file_and_intends_the_next() {
    let (rig, proxy, start) = rig();
    rig.backlog(40, 100, start..start + 40 * 60_000);
    let log = Log::default();
    let steps = log.clone();
    proxy.inject(move |request| {
        steps.lock().unwrap().push(request.step);
        None
    });
    let mut worker = rig.start();
    // The last file has no next one, and must still be seen to be archived.
    rig.wait_archived(&mut worker);
    let count = |step| log.lock().unwrap().iter().filter(|it| **it == step).count();
    assert_eq!((count(Step::Intend), count(Step::Commit)), (40, 40));
    // A starved machine may keep a few waiting for too long.
    assert!((1..20).contains(&count(Step::Advance)));
    assert_eq!(rig.assert_complete().files.len(), 40);
}

#[test]
fn a_worker_that_is_killed_in_such_a_swap_writes_no_file_twice() {
    for moment in [Moment::Before, Moment::After] {
        let (mut rig, proxy, start) = rig();
        rig.backlog(12, 100, start..start + 6 * 60_000);
        let (gate, mut intents) = (Gate::default(), 0);
        let hold = Fault::Hold(moment, gate.clone());
        proxy.inject(move |request| {
            intents += u32::from(request.step == Step::Intend);
            (request.step == Step::Intend && intents == 3).then(|| hold.clone())
        });
        let mut victim = rig.start();
        gate.wait_reached();
        victim.signal("KILL");
        victim.wait();

        rig.set("intervalInSeconds", 10);
        assert!(!rig.catch_up().contains("DataLoss"));
        gate.open();
        rig.catch_up();
        rig.assert_complete();
    }
}
