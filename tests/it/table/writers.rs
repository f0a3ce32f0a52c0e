//! Several of our own processes on one table.

use serde_json::json;

use super::files::File;
use super::rows::contents;
use super::site::{EACH_FILE_A_COMMIT, Site, wait_rows};
use crate::support::storage_proxy::{Moment, Step};

#[test]
fn two_processes_that_race_for_every_commit_load_each_event_once() {
    let (mut site, _proxy) = Site::in_azurite();
    (0..8).for_each(|_| site.grow());

    for mut racer in [(); 2].map(|()| site.run(&EACH_FILE_A_COMMIT)) {
        racer.succeeds();
    }

    site.assert_complete();
}

#[test]
fn a_writer_that_was_overtaken_in_one_partition_commits_only_the_other() {
    let (mut site, proxy) = Site::in_azurite();
    site.grow();
    let gate = proxy.hold(Moment::Before, Step::CommitRows);
    let mut overtaken = site.start_catching_up();
    gate.wait_reached();

    site.grow();
    let mut shard = site.start_shard(1);
    let status = wait_rows(&mut shard, site.events() / 2);
    assert_eq!(status["table"]["rows"], site.events() / 2);
    shard.stop();
    assert_eq!(gate.open(), 409);
    overtaken.succeeds();

    site.catch_up();
    site.assert_complete();
}

#[test]
fn shards_divide_the_partitions_and_the_first_compacts_for_both() {
    let (mut site, _proxy) = Site::in_azurite();
    site.grow();
    let mut shards = [0, 1].map(|shard| site.start_shard(shard));
    shards[0].wait_status("one file of both", |status| {
        status["table"]["rows"] == site.events() && status["table"]["files"] == 1
    });
    site.skip_to_the_present();
    site.grow();

    for (index, shard) in shards.iter_mut().enumerate() {
        let status = wait_rows(shard, site.events());
        assert_eq!(status["shard"], index);
        assert_eq!(status["partitions"], 1);
    }
    shards.iter_mut().for_each(|shard| shard.stop());
    site.assert_complete();
}

#[test]
fn of_two_shards_that_type_a_new_field_differently_the_later_rescues_it() {
    let (site, proxy) = Site::in_azurite();
    site.add(&File::of([r#"{"level": 3, "first": true}"#]));
    site.add(&File::of([r#"{"level": "high", "second": true}"#]).at(1, 0, 0));
    let gate = proxy.hold(Moment::Before, Step::CommitRows);
    let mut later = site.start_shard(0);
    gate.wait_reached();
    let mut earlier = site.start_shard(1);
    wait_rows(&mut earlier, 1);

    assert_eq!(gate.open(), 409);
    wait_rows(&mut later, 2);
    later.stop();
    earlier.stop();

    let outcomes = [
        json!([{"level": 3, "first": true}, {"eh_rescued": {"level": "high"}, "second": true}]),
        json!([{"eh_rescued": {"level": 3}, "first": true}, {"level": "high", "second": true}]),
    ];
    let rows = json!(contents(&site.table().audit()));
    assert!(outcomes.contains(&rows), "{rows}");
}
