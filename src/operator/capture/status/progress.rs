//! The totals over a resource's hubs.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::hub::{HubProgress, add_backlogs, window};
use crate::api::{
    Backlog, Blob, DeletedHub, EventHubCaptureStatus, HubStatus, Loss, NotificationStatus,
    Partition, ThroughputStatus, Window,
};
use crate::operator::status::signed;
use crate::protocol::{Ingress, PartitionReport, Problem};
use crate::throughput::required_units;

const LISTED_PARTITIONS: usize = 32;
const LISTED_HUBS: usize = 50;

pub(crate) struct Progress<'a> {
    /// By name, with those that are left to an older resource.
    pub(super) hubs: Vec<HubProgress<'a>>,
    /// `hubs` are all that the spec selects.
    pub(super) is_whole: bool,
    /// The last status knew of more, and no worker has listed them since.
    pub(super) is_partial: bool,
    /// With patterns: a hub that was created since may be missing.
    pub(super) listed_time: Option<Timestamp>,
    /// Those that the latest listing has dropped.
    pub(super) unlisted: Vec<DeletedHub>,
    /// Reported or remembered, and so with repeats.
    pub(super) losses: Vec<Loss>,
}

impl<'a> Progress<'a> {
    /// The hubs that are this resource's to capture.
    pub(super) fn ours(&self) -> impl Iterator<Item = &HubProgress<'a>> {
        self.hubs.iter().filter(|it| it.held_by.is_none())
    }

    fn reports(&self) -> impl Iterator<Item = &'a PartitionReport> {
        self.ours().flat_map(HubProgress::reports)
    }

    fn every_hub(&self, holds: fn(&HubProgress<'a>) -> bool) -> bool {
        self.is_whole && !self.has_nothing_to_do() && self.ours().all(holds)
    }

    /// Of some hub, and of every other that has no fault. So one hub's fault blocks nothing.
    fn every_sound_hub(&self, holds: fn(&HubProgress<'a>) -> bool) -> bool {
        self.is_whole
            && self.ours().any(holds)
            && self.ours().all(|it| it.problem.is_some() || holds(it))
    }

    pub(super) fn has_nothing_to_do(&self) -> bool {
        self.is_whole && self.ours().next().is_none()
    }

    /// Every partition is in some worker's report.
    pub(super) fn is_complete(&self) -> bool {
        self.every_hub(HubProgress::is_complete)
    }

    /// No worker is silent.
    pub(super) fn is_reported(&self) -> bool {
        self.every_sound_hub(HubProgress::is_complete)
    }

    pub(super) fn all_capturing(&self) -> bool {
        self.every_hub(HubProgress::all_capturing)
    }

    pub(super) fn sound_hubs_are_capturing(&self) -> bool {
        self.every_sound_hub(HubProgress::all_capturing)
    }

    pub(super) fn has_faulty_hub(&self) -> bool {
        self.ours().any(|it| it.problem.is_some())
    }

    pub(super) fn has_troubled_holder(&self) -> bool {
        self.ours().any(|it| it.has_troubled_holder)
    }

    pub(super) fn hub_count(&self) -> Option<i32> {
        i32::try_from(self.hubs.len())
            .ok()
            .filter(|_| self.is_whole)
    }

    /// It limits the number of workers at once, so it waits for every hub that may yet answer.
    pub(crate) fn partition_count(&self, previous: &EventHubCaptureStatus) -> Option<i32> {
        let counts = self.ours().filter_map(|it| it.known.partition_count);
        let is_known = self.has_nothing_to_do()
            || self.every_sound_hub(|it| it.known.partition_count.is_some());
        let total = is_known.then(|| counts.fold(0, i32::saturating_add));
        total.or(previous.partition_count)
    }

    /// The latest start time of any partition, and the events that all of them skipped.
    pub(super) fn beginning(&self) -> Option<(Timestamp, i64)> {
        let starts = self.reports().filter_map(|it| it.start.as_ref());
        starts
            .map(|it| (it.time, signed(it.skipped_events)))
            .reduce(|sum, it| (sum.0.max(it.0), sum.1.saturating_add(it.1)))
    }

    /// The ingress of all that can be read is known as of now.
    pub(super) fn is_measured(&self) -> bool {
        self.has_nothing_to_do() || self.every_sound_hub(HubProgress::is_measured)
    }

    fn ingress(&self) -> Ingress {
        let measured = self
            .reports()
            .filter(|it| it.capturing)
            .filter_map(|it| it.ingress);
        measured.fold(Ingress::default(), |sum, it| Ingress {
            events_per_second: sum.events_per_second + it.events_per_second,
            bytes_per_second: sum.bytes_per_second + it.bytes_per_second,
        })
    }

    /// A lower bound, unless [`Self::is_measured`].
    pub(super) fn required_units(&self) -> i32 {
        let ingress = self.ingress();
        required_units(ingress.events_per_second, ingress.bytes_per_second)
    }

    pub(super) fn throughput(&self) -> Option<ThroughputStatus> {
        let ingress = self.is_measured().then(|| self.ingress())?;
        Some(ThroughputStatus {
            ingress_bytes_per_second: Some(ingress.bytes_per_second.round() as i64),
            ingress_events_per_second: Some(ingress.events_per_second.round() as i64),
            ..Default::default()
        })
    }

    /// The slowest hub's, and unknown if any hub's is.
    pub(super) fn complete_through_time(
        &self,
        previous: &EventHubCaptureStatus,
    ) -> Option<Timestamp> {
        if self.is_partial && !self.is_whole {
            return previous.complete_through_time;
        }
        let slowest = self.ours().map(|it| it.known.complete_through).min()??;
        let total = self.listed_time.map_or(slowest, |it| it.min(slowest));
        self.is_whole.then_some(total)
    }

    pub(super) fn window(&self) -> Option<Window> {
        let open = || self.reports().filter_map(|it| it.window.as_ref());
        let oldest = open().map(|it| it.start_time).min()?;
        open()
            .filter(|it| it.start_time == oldest)
            .map(window)
            .reduce(|sum, it| Window {
                events: sum.events.saturating_add(it.events),
                bytes: sum.bytes.saturating_add(it.bytes),
                percent: sum.percent.max(it.percent),
                ..sum
            })
    }

    /// Unknown unless every hub's is known: a part would pass for the whole.
    pub(super) fn backlog(&self) -> Option<Backlog> {
        let backlogs = self.ours().filter_map(HubProgress::backlog);
        backlogs.reduce(add_backlogs).filter(|_| self.is_complete())
    }

    /// With the reason why some are not getting through, if any.
    pub(super) fn notification(&self) -> Option<(NotificationStatus, Option<&'a Problem>)> {
        let waiting = signed(
            self.reports()
                .map(|it| it.notifications_waiting)
                .fold(0, u64::saturating_add),
        );
        let problem = self
            .reports()
            .find_map(|it| it.notification_problem.as_ref());
        self.is_reported()
            .then_some((NotificationStatus { waiting }, problem))
    }

    pub(super) fn last_blob(&self) -> Option<Blob> {
        let blobs = self.ours().filter_map(|it| it.known.last_blob.as_ref());
        blobs.max_by_key(|it| it.write_time).cloned()
    }

    pub(super) fn partitions(&self) -> Vec<Partition> {
        let all = self.ours().flat_map(|hub| {
            let holders = hub.holders.iter();
            holders.map(move |holder| (&hub.known.name, holder))
        });
        let listed = foremost(all, LISTED_PARTITIONS, |(_, holder)| {
            let it = holder.report;
            let behind = Reverse((it.lag_seconds, it.backlog_events));
            (it.capturing, it.complete_through_time, behind)
        });
        listed.map(|(hub, holder)| holder.status(hub)).collect()
    }

    pub(super) fn hub_statuses(&self) -> Vec<HubStatus> {
        // Without a name, it is a released worker's and the spec can't be read.
        let named = self.hubs.iter().filter(|it| !it.known.name.is_empty());
        let listed = foremost(named.map(HubProgress::status), LISTED_HUBS, |it| {
            let backlog = it.backlog.as_ref();
            let behind = Reverse(backlog.map(|it| (it.lag_seconds, it.events)));
            let is_sound = it.reason.is_none();
            (
                it.held_by.is_some(),
                is_sound,
                it.complete_through_time,
                behind,
            )
        });
        listed.collect()
    }
}

/// The `most` with the least `rank`, in the order in which they came.
fn foremost<T, R: Ord>(
    all: impl Iterator<Item = T>,
    most: usize,
    rank: impl Fn(&T) -> R,
) -> impl Iterator<Item = T> {
    let mut listed: Vec<_> = all.enumerate().collect();
    listed.sort_by_key(|(_, it)| rank(it));
    listed.truncate(most);
    listed.sort_by_key(|(index, _)| *index);
    listed.into_iter().map(|(_, it)| it)
}
