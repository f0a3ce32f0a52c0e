//! Kills, lost replies and refusals at each step of a commit.

use std::collections::HashSet;

use serde_json::json;

use super::files::File;
use super::rows::{base64, contents};
use super::site::{Site, wait_problem, wait_rows};
use crate::support::storage_proxy::{Fault, Moment, Step};

const STEPS: [Step; 3] = [Step::Upload, Step::CommitRows, Step::CommitCompaction];

#[test]
fn a_kill_around_any_step_loses_and_repeats_nothing_even_if_its_request_lands_late() {
    let (mut site, proxy) = Site::in_azurite();
    for step in STEPS {
        for moment in [Moment::Before, Moment::After] {
            site.grow();
            let gate = proxy.hold(moment, step);
            let mut killed = site.start_catching_up();
            gate.wait_reached();
            killed.signal("KILL");
            killed.wait();

            site.grow();
            site.catch_up();

            let is_overtaken = moment == Moment::Before && step != Step::Upload;
            let expected = if is_overtaken { 409 } else { 201 };
            assert_eq!(gate.open(), expected, "{moment:?} {step:?}");
        }
    }
    assert_eq!(site.assert_complete().files.len(), 1);
}

#[test]
fn a_write_whose_reply_is_lost_counts_once() {
    let (mut site, proxy) = Site::in_azurite();
    site.grow();
    let mut lost = Some(Fault::LoseReply);
    proxy.inject(move |request| {
        let creates_table = request.target.contains("/00000000000000000000.json");
        lost.take_if(|_| request.method == "PUT" && creates_table)
    });
    site.catch_up();
    for step in STEPS {
        site.grow();
        proxy.inject_once(step, Fault::LoseReply);
        site.catch_up();
    }

    assert_eq!(proxy.faults(), 1 + STEPS.len());
    assert_eq!(site.assert_complete().files.len(), 1);
}

#[test]
fn a_file_of_several_blocks_is_whole_after_lost_replies() {
    let (mut site, proxy) = Site::in_azurite();
    site.set("body.format", "Binary");
    let mut noise = vec![0; 9 << 20];
    rand::fill(&mut noise[..]);
    site.add(&File::of(noise.chunks(1 << 20)));
    let mut lost = HashSet::new();
    proxy.inject(move |request| {
        let is_block_list = request.target.contains("comp=blocklist");
        let is_first = request.step == Step::Upload && lost.insert(is_block_list);
        is_first.then_some(Fault::LoseReply)
    });

    let rows = contents(&site.load());

    assert_eq!(proxy.faults(), 2);
    let row = |body| json!({"eh_body": base64(body)});
    assert!(rows.into_iter().eq(noise.chunks(1 << 20).map(row)));
}

#[test]
fn every_kind_of_call_is_tried_again_after_a_server_error() {
    let (mut site, proxy) = Site::in_azurite();
    site.grow();
    site.catch_up();
    site.grow();
    let (archive, mut refused) = (site.archive().name.clone(), HashSet::new());
    proxy.inject(move |request| {
        let traits = [&archive, "comp=list", "_delta_log"].map(|it| request.target.contains(it));
        let is_first = refused.insert((request.method.clone(), request.step, traits));
        is_first.then(|| match refused.len() % 2 {
            0 => Fault::Refuse(500, "InternalError"),
            _ => Fault::Refuse(503, "ServerBusy"),
        })
    });

    site.catch_up();

    assert!(proxy.faults() >= 7, "{}", proxy.faults());
    assert_eq!(site.assert_complete().files.len(), 1);
}

#[test]
fn a_denied_commit_stalls_until_it_is_allowed_and_denied_upkeep_does_not() {
    let (mut site, proxy) = Site::in_azurite();
    let deny = |step| {
        let denial = Fault::Refuse(403, "AuthorizationPermissionMismatch");
        proxy.inject(move |request| (request.step == step).then(|| denial.clone()));
    };
    site.grow();
    site.catch_up();
    site.grow();
    deny(Step::CommitRows);

    let error = site.fails_with("StorageAccessDenied");
    assert!(error.contains(&site.tables().name), "{error}");
    let mut worker = site.run(&[]);
    wait_problem(&mut worker, "StorageAccessDenied");

    deny(Step::CommitCompaction);
    worker.wait_status("upkeep to be denied", |status| {
        status["upkeepProblem"]["reason"] == "StorageAccessDenied"
    });
    site.skip_to_the_present();
    site.grow();
    wait_rows(&mut worker, site.events());
    worker.wait_status("loading to go on", |status| {
        status["loading"] == true && status["problems"][0].is_null()
    });
    worker.stop();
    site.assert_complete();
}
