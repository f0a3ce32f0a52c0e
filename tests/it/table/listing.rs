//! Listing is billed like writing, so it is counted.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::files::{AZURE_FORMAT, DATE_FIRST, DAY, File, present_minute};
use super::site::{Site, wait_rows};
use crate::support::storage_proxy::StorageProxy;
use crate::support::wait::{wait_for, wait_until};

/// Gathers the query of each listing of that container from now on.
fn watch_listings(proxy: &StorageProxy, container: &str) -> Arc<Mutex<Vec<String>>> {
    let queries = Arc::new(Mutex::new(Vec::new()));
    let (seen, container) = (queries.clone(), container.to_owned());
    proxy.inject(move |request| {
        let (path, query) = request.target.split_once('?')?;
        if path.contains(&container) && query.contains("comp=list") {
            seen.lock().unwrap().push(query.to_owned());
        }
        None
    });
    queries
}

/// How many listings a restart makes to find a new file, and how many files they give.
fn cost_of_a_new_file(format: &'static str, months_of_age: i64, now: i64) -> (usize, usize) {
    let (mut site, proxy) = Site::in_azurite();
    site.set("archive.archiveNameFormat", format);
    let file = |ago, sequence| File::readings(0, now - ago, sequence..sequence + 1).named(format);
    for month in 0..=months_of_age {
        site.add(&file((months_of_age - month) * 31 * DAY + 10, month));
    }
    site.catch_up();
    site.add(&file(5, months_of_age + 1));

    let listings = watch_listings(&proxy, &site.archive().name);
    site.catch_up();

    let runs = site.table().read().runs();
    assert_eq!(runs["telemetry/0"], [(0, months_of_age + 1)]);
    let listings = listings.lock().unwrap();
    let files = listings.iter().flat_map(|it| site.archive().listed_by(it));
    (listings.len(), files.count())
}

#[test]
fn finding_a_new_file_costs_the_same_in_a_year_old_archive_as_in_a_new_one() {
    for format in [AZURE_FORMAT, DATE_FIRST] {
        let [new, old] = wait_for("two runs within one hour", || {
            let now = present_minute();
            let costs = [0, 12].map(|months| cost_of_a_new_file(format, months, now));
            (present_minute() / 60 == now / 60).then_some(costs)
        });
        assert_eq!(old, new, "under {format}");
    }
}

#[test]
fn at_rest_there_is_at_most_one_listing_for_each_partition_and_interval() {
    const PARTITIONS: usize = 2;
    let (mut site, proxy) = Site::in_azurite();
    site.grow();
    let mut worker = site.run(&[]);
    wait_rows(&mut worker, site.events());

    let (began, listings) = (Instant::now(), watch_listings(&proxy, ""));
    let count = || listings.lock().unwrap().len();
    wait_until("some rounds of listings", || count() >= 8 * PARTITIONS);

    // A slow machine only lists less. One round may be under way at each end.
    let (made, intervals) = (count(), began.elapsed().as_secs() as usize + 2);
    assert!(made <= PARTITIONS * intervals, "{:#?}", listings.lock());
}
