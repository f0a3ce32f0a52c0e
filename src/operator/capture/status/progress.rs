//! The workers' reports, joined into one view of the hub.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::api::{Backlog, Blob, Loss, NotificationStatus, Partition, ThroughputStatus, Window};
use crate::operator::observe::{Reports, WorkerPod};
use crate::protocol::{Ingress, PartitionReport, Problem, Report, WindowReport};
use crate::throughput::required_units;

const LISTED_PARTITIONS: usize = 32;

pub(crate) struct HubProgress<'a> {
    pub(super) partition_count: Option<i32>,
    /// For each partition, the report of the worker that most likely holds it. In numerical order.
    holders: Vec<Holder<'a>>,
    /// Also from workers that were fenced or are leaving: what they committed stays true.
    all_reports: Vec<&'a PartitionReport>,
}

#[derive(Clone, Copy)]
struct Holder<'a> {
    pod: &'a WorkerPod,
    report: &'a PartitionReport,
    /// From the latest round of polling.
    fresh: bool,
    /// Its worker as a whole has a problem.
    troubled: bool,
}

impl<'a> HubProgress<'a> {
    pub(crate) fn gather(
        pods: &'a [WorkerPod],
        reports: &'a Reports<Report>,
        known_count: Option<i32>,
    ) -> Self {
        // A pod may be gone by the time that its last report is looked at.
        let wholes = reports.values().filter_map(|it| it.report.as_deref());
        let all_reports = wholes.flat_map(|it| &it.partitions).collect();
        let (mut count, mut holders) = (None, BTreeMap::<_, Holder>::new());
        for pod in pods {
            let Some(result) = reports.get(&pod.name) else {
                continue;
            };
            let Some(whole) = &result.report else {
                continue;
            };
            if !(pod.is_live() && pod.started) {
                continue;
            }
            count = count.max(whole.partition_count);
            for report in &whole.partitions {
                let candidate = Holder {
                    pod,
                    report,
                    fresh: result.failures == 0,
                    troubled: whole.problem.is_some(),
                };
                // A fenced worker may not know yet; of two that claim to capture, the younger claimed last.
                let rank = |it: &Holder| (it.report.capturing, it.pod.created);
                let holder = holders
                    .entry((report.id.len(), &report.id))
                    .or_insert(candidate);
                if rank(&candidate) > rank(holder) {
                    *holder = candidate;
                }
            }
        }
        let partition_count = count
            .and_then(|count| i32::try_from(count).ok())
            .or(known_count);
        Self {
            partition_count,
            holders: holders.into_values().collect(),
            all_reports,
        }
    }

    fn reports(&self) -> impl Iterator<Item = &'a PartitionReport> {
        self.holders.iter().map(|it| it.report)
    }

    /// Every partition is in some worker's report.
    pub(super) fn is_complete(&self) -> bool {
        !self.holders.is_empty()
            && self
                .partition_count
                .is_some_and(|count| self.holders.len() >= count as usize)
    }

    pub(super) fn all_capturing(&self) -> bool {
        self.is_complete() && self.reports().all(|it| it.capturing)
    }

    pub(super) fn has_troubled_holder(&self) -> bool {
        self.holders.iter().any(|it| it.troubled)
    }

    /// The latest start time of any partition, and the events that all of them skipped.
    pub(super) fn beginning(&self) -> Option<(Timestamp, i64)> {
        let starts = self.reports().filter_map(|it| it.start.as_ref());
        starts
            .map(|it| (it.time, signed(it.skipped_events)))
            .reduce(|sum, it| (sum.0.max(it.0), sum.1.saturating_add(it.1)))
    }

    /// Every partition's ingress is known as of now.
    pub(super) fn is_measured(&self) -> bool {
        self.all_capturing()
            && self
                .holders
                .iter()
                .all(|it| it.fresh && it.report.ingress.is_some())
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

    /// The slowest partition's, and unknown if any partition's is. `known` carries each
    /// partition's from one call to the next, as workers make their last reports one by one.
    pub(super) fn complete_through_time(
        &self,
        known: &mut BTreeMap<String, Timestamp>,
    ) -> Option<Timestamp> {
        let time = |it: &PartitionReport| Some((it.id.clone(), it.complete_through_time?));
        for (id, time) in self.all_reports.iter().copied().filter_map(time) {
            let known = known.entry(id).or_insert(time);
            *known = time.max(*known);
        }
        // A holder has the last word: the hub or its checkpoints may have been replaced.
        if self.is_complete() {
            known.clear();
        }
        known.extend(self.reports().filter_map(time));
        let is_whole = self
            .partition_count
            .is_some_and(|count| known.len() >= count as usize);
        known.values().min().copied().filter(|_| is_whole)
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

    /// Unknown unless every partition is accounted for: a part would pass for the whole.
    pub(super) fn backlog(&self) -> Option<Backlog> {
        let total = self.reports().map(backlog).reduce(|sum, it| Backlog {
            events: sum.events.saturating_add(it.events),
            lag_seconds: sum.lag_seconds.max(it.lag_seconds),
            catch_up_seconds: None,
        });
        total.filter(|_| self.is_complete())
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
        self.is_complete()
            .then_some((NotificationStatus { waiting }, problem))
    }

    pub(super) fn last_blob(&self) -> Option<Blob> {
        let blobs = self
            .all_reports
            .iter()
            .filter_map(|it| Some((&it.id, it.last_blob.as_ref()?)));
        blobs
            .max_by_key(|&(id, blob)| (blob.write_time, id))
            .map(|(id, blob)| Blob {
                url: blob.url.clone(),
                name: blob.name.clone(),
                partition: id.clone(),
                events: signed(blob.events),
                bytes: signed(blob.bytes),
                trigger: blob.trigger.clone(),
                write_time: blob.write_time,
            })
    }

    pub(super) fn losses(&self) -> impl Iterator<Item = Loss> {
        self.all_reports
            .iter()
            .flat_map(|it| it.losses.iter().map(|loss| (&it.id, loss)))
            .map(|(id, loss)| Loss {
                partition: id.clone(),
                first_sequence: loss.first_sequence,
                last_sequence: loss.last_sequence,
                cause: loss.cause.clone(),
                detected_time: loss.detected_time,
            })
    }

    pub(super) fn partitions(&self) -> Vec<Partition> {
        let mut listed: Vec<_> = self.holders.iter().enumerate().collect();
        listed.sort_by_key(|(_, Holder { report, .. })| {
            (
                report.capturing,
                report.complete_through_time,
                Reverse((report.lag_seconds, report.backlog_events)),
            )
        });
        listed.truncate(LISTED_PARTITIONS);
        listed.sort_by_key(|&(index, _)| index);
        let partition = |(_, Holder { pod, report, .. }): (usize, &Holder)| Partition {
            id: report.id.clone(),
            worker: pod.name.clone(),
            capturing: report.capturing,
            reason: report.problem.as_ref().map(|it| it.reason.clone()),
            window: report.window.as_ref().map(window),
            archived_sequence: report.archived_sequence,
            complete_through_time: report.complete_through_time,
            backlog: backlog(report),
        };
        listed.into_iter().map(partition).collect()
    }
}

fn window(report: &WindowReport) -> Window {
    Window {
        start_time: report.start_time,
        end_time: report.end_time,
        events: signed(report.events),
        bytes: signed(report.bytes),
        percent: report.percent.into(),
    }
}

fn backlog(report: &PartitionReport) -> Backlog {
    Backlog {
        events: signed(report.backlog_events),
        lag_seconds: signed(report.lag_seconds),
        catch_up_seconds: None,
    }
}

fn signed(count: u64) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}
