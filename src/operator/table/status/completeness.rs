//! The time through which a table is complete.
//!
//! When the capture was seen to be complete through some time, all files up to that time existed.
//! So the table is complete through it once every shard has loaded all that existed at a later
//! moment. Those moments are on the operator's monotonic clock alone.

use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::facts::Facts;
use crate::api::{EventHubTableStatus, HUBS_HELD};
use crate::operator::children::digest;
use crate::operator::status::find;
use crate::operator::table::archive::Archive;

/// While the workers are stalled, sightings pile up.
const MOST_SIGHTINGS: usize = 256;

struct Sighting {
    at: Instant,
    complete_through: Timestamp,
}

#[derive(Default)]
pub(super) struct Completeness {
    /// Oldest first, and all of the archive that the status's `archive_revision` stands for.
    sightings: Vec<Sighting>,
}

impl Completeness {
    /// `status` has the last pass's claim, and its generation.
    pub(super) fn update(&mut self, facts: &Facts, status: &mut EventHubTableStatus) {
        let archive = facts.plan.archive.as_ref();
        let is_edited = status.observed_generation != facts.fleet.snapshot.resource.generation;
        let revision = match archive {
            Some(archive) => revision(archive),
            None if is_edited => None,
            None => return,
        };
        if status.archive_revision != revision {
            (status.archive_revision, status.complete_through_time) = (revision, None);
            self.sightings.clear();
        }

        if let Some(time) = archive.and_then(vouched_by_capture) {
            self.record(facts.capture_seen, time);
            status.complete_through_time = status.complete_through_time.map(|it| it.min(time));
        }
        let loaded = caught_up(facts).and_then(|moment| self.take_until(moment));
        status.complete_through_time = status.complete_through_time.max(loaded);
    }

    fn record(&mut self, at: Instant, complete_through: Timestamp) {
        let sightings = &mut self.sightings;
        // Should the capture take a time back, so does the table.
        sightings.retain(|it| it.complete_through <= complete_through);
        if sightings
            .last()
            .is_some_and(|it| it.complete_through == complete_through)
        {
            return;
        }
        if sightings.len() >= MOST_SIGHTINGS {
            *sightings = std::mem::take(sightings).into_iter().step_by(2).collect();
        }
        sightings.push(Sighting {
            at,
            complete_through,
        });
    }

    fn take_until(&mut self, moment: Instant) -> Option<Timestamp> {
        let earlier = self.sightings.partition_point(|it| it.at <= moment);
        let latest = self.sightings.drain(..earlier).next_back();
        latest.map(|it| it.complete_through)
    }
}

/// Of all that decides which events the table should have. None without `captureRef`.
fn revision(archive: &Archive) -> Option<String> {
    let (spec, capture) = (archive.spec, archive.capture_for_workers()?);
    Some(digest(&(&spec.archive, spec.start_time, capture)))
}

/// The capture's time, if it speaks for every hub of the table.
fn vouched_by_capture(archive: &Archive) -> Option<Timestamp> {
    let (capture, hubs) = (
        archive.capture.as_ref()?,
        archive.capture_spec()?.source.selection(),
    );
    let status = &capture.status;
    let mut named = archive
        .spec
        .archive
        .event_hubs
        .iter()
        .filter(|it| !it.contains('*'));
    let leaves_hubs_to_another = find(&status.conditions, HUBS_HELD).is_some();
    let speaks_for_all = status.observed_generation == capture.generation
        && !leaves_hubs_to_another
        && named.all(|hub| hubs.selects(hub));
    status.complete_through_time.filter(|_| speaks_for_all)
}

/// Every file that existed at this moment is in the table.
fn caught_up(facts: &Facts) -> Option<Instant> {
    let moments = facts.of_every_shard(|pod| {
        let result = facts.fleet.poll_result(pod)?;
        let ago = result.report.as_ref()?.caught_up_milliseconds_ago?;
        result.asked?.checked_sub(Duration::from_millis(ago))
    });
    moments?.into_iter().min()
}
