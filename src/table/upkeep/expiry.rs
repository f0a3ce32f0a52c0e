//! Decides what may be deleted.

use std::collections::BTreeMap;
use std::time::Duration;

use delta_kernel::table_properties::TableProperties;
use jiff::Timestamp;

use super::merges::is_inside;
use crate::storage::Object;
use crate::table::data_file::is_our_name;
use crate::table::log::{LOG_FOLDER, LiveFile, is_checkpoint, version_of};

const DAY: Duration = Duration::from_secs(86_400);

/// The times before which things have expired.
#[derive(Clone, Copy)]
pub(super) struct Expiry {
    removed: Timestamp,
    /// Whatever the table says, a file that another worker has yet to commit must outlast that.
    uncommitted: Timestamp,
    log: Option<Timestamp>,
}

impl Expiry {
    pub fn new(properties: &TableProperties, now: Timestamp) -> Self {
        let ago = |age: Duration| now.checked_sub(age).unwrap_or(Timestamp::MIN);
        let retention = properties
            .deleted_file_retention_duration
            .unwrap_or(7 * DAY);
        let is_trimmed = properties.enable_expired_log_cleanup != Some(false);
        Self {
            removed: ago(retention),
            uncommitted: ago(retention.max(DAY)),
            log: is_trimmed.then(|| {
                ago(properties
                    .log_retention_duration
                    .unwrap_or(30 * DAY)
                    .max(DAY))
            }),
        }
    }

    /// `removed` is when the log removed it, in milliseconds.
    pub fn covers_removal(&self, name: &str, removed: Option<i64>) -> bool {
        let is_data = is_inside(name) && !name.starts_with('_') && name.ends_with(".parquet");
        is_data && removed.is_some_and(|time| time < self.removed.as_millisecond())
    }

    /// `objects` were listed before the log was read.
    pub fn data_files<'a>(
        &self,
        objects: &'a [Object],
        live: &BTreeMap<String, LiveFile>,
        removals: &BTreeMap<String, Option<i64>>,
    ) -> Vec<&'a str> {
        // A whole URL in the log could be another name for any file.
        let knows_all = live.keys().all(|name| is_inside(name));
        let has_expired = |it: &&Object| match removals.get(&it.name) {
            Some(time) => self.covers_removal(&it.name, *time),
            None => is_our_name(&it.name) && it.modified < self.uncommitted,
        };
        let unused = objects
            .iter()
            .filter(|it| knows_all && !live.contains_key(&it.name));
        unused.filter(has_expired).map(|it| &*it.name).collect()
    }

    /// Oldest first: all before the newest checkpoint that has itself expired, and is at `most` or before.
    pub fn log_files<'a>(&self, objects: &'a [Object], most: Option<u64>) -> Vec<&'a str> {
        let log = objects.iter().filter(|it| it.name.starts_with(LOG_FOLDER));
        let expired = log
            .clone()
            .filter(|it| Some(it.modified) < self.log && is_checkpoint(&it.name));
        let kept = expired
            .filter_map(|it| version_of(&it.name))
            .filter(|it| Some(*it) <= most)
            .max();
        let is_before = |it: &&Object| version_of(&it.name).is_some_and(|it| Some(it) < kept);
        log.filter(is_before).map(|it| &*it.name).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OURS: &str = "eh_date=2026-01-01/part-ehc-00000000-0000-4000-8000-00000000000";

    fn day(number: i64) -> Timestamp {
        Timestamp::from_second(number * 86_400).unwrap()
    }

    fn object(name: &str, modified: i64) -> Object {
        let (name, modified) = (name.into(), day(modified));
        Object {
            name,
            bytes: 1,
            modified,
        }
    }

    #[test]
    fn only_what_was_removed_or_never_committed_a_week_ago_is_deleted() {
        let ours = |digit| format!("{OURS}{digit}.parquet");
        let objects = [
            object(&ours(0), 1),
            object(&ours(1), 1),
            object(&ours(2), 94),
            object(&ours(3), 1),
            object("eh_date=2026-01-01/theirs-removed.parquet", 1),
            object("eh_date=2026-01-01/theirs-unknown.parquet", 1),
            object("notes.txt", 1),
        ];
        let file = LiveFile {
            day: None,
            bytes: 1,
            rows: None,
            rescued_rows: None,
            unparsed_rows: None,
            first_enqueued: None,
        };
        let removals = [(ours(3), 94), (objects[4].name.clone(), 92)];
        let removals = removals.map(|(name, at)| (name, Some(day(at).as_millisecond())));
        let expiry = Expiry::new(&TableProperties::default(), day(100));
        let deleted = expiry.data_files(&objects, &[(ours(0), file)].into(), &removals.into());
        assert_eq!(deleted, [&objects[1].name, &objects[4].name]);
        assert!(!expiry.covers_removal("../archive/a.parquet", Some(0)));
    }

    #[test]
    fn the_log_is_trimmed_up_to_the_newest_checkpoint_that_is_a_month_old() {
        let entry = |version: u64, end, at| object(&format!("_delta_log/{version:020}.{end}"), at);
        let objects = [
            entry(0, "json", 1),
            entry(1, "checkpoint.parquet", 2),
            entry(1, "json", 2),
            entry(2, "checkpoint.parquet", 69),
            entry(2, "json", 69),
            entry(3, "checkpoint.parquet", 71),
            object("_delta_log/_last_checkpoint", 1),
        ];
        let trimmed = |settings: &[(&str, &str)]| {
            let expiry = Expiry::new(&TableProperties::from(settings.iter().copied()), day(100));
            expiry.log_files(&objects, Some(3)).len()
        };
        assert_eq!(trimmed(&[]), 3);
        assert_eq!(trimmed(&[("delta.enableExpiredLogCleanup", "false")]), 0);
    }
}
