//! The workers' reports of one hub, joined.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::roster::KnownHub;
use crate::api::{Backlog, Blob, HubStatus, Partition, Window};
use crate::operator::observe::WorkerPod;
use crate::operator::status::signed;
use crate::protocol::{
    CHECKPOINT_TOO_NEW, HubReport, OWNED_BY_ANOTHER, PartitionReport, Problem, Report, WindowReport,
};

pub(super) const DUPLICATE_CAPTURE: &str = "DuplicateCapture";

/// A live pod that has reported.
#[derive(Clone, Copy)]
pub(super) struct Worker<'a> {
    pub pod: &'a WorkerPod,
    pub report: &'a Report,
    /// From the latest round of polling.
    pub fresh: bool,
    /// Pods of two specs or shard counts run, and take partitions from each other by design.
    pub in_handover: bool,
    pub has_younger: bool,
}

/// A worker, and what it says of one partition.
#[derive(Clone, Copy)]
pub(super) struct Holder<'a> {
    pub worker: Worker<'a>,
    pub report: &'a PartitionReport,
}

/// All that is said of one hub.
#[derive(Default)]
pub(super) struct Mentions<'a> {
    pub whole: Vec<(Worker<'a>, &'a HubReport)>,
    pub partitions: Vec<Holder<'a>>,
    /// Also from workers that are leaving: what they committed stays true.
    pub all_partitions: Vec<&'a PartitionReport>,
}

pub(super) struct HubProgress<'a> {
    pub known: KnownHub,
    /// For each partition, the worker that most likely holds it. In numerical order.
    pub holders: Vec<Holder<'a>>,
    /// What holds up some or all of this hub.
    pub problem: Option<&'a Problem>,
    /// Or else, what keeps a worker from this hub and all others.
    shared_problem: Option<&'a Problem>,
    /// One that holds a partition has a problem beyond it.
    pub has_troubled_holder: bool,
    /// The older resource that it is left to.
    pub held_by: Option<String>,
}

impl<'a> Holder<'a> {
    /// A released worker can't read the claim of its successor, and takes it for a fault.
    fn is_superseded(&self) -> bool {
        let problem = self.report.problem.as_ref();
        self.worker.in_handover
            && problem.is_some_and(|it| {
                it.reason == OWNED_BY_ANOTHER
                    || (it.reason == CHECKPOINT_TOO_NEW && self.worker.has_younger)
            })
    }

    fn fault(&self) -> Option<&'a Problem> {
        let problem = self.report.problem.as_ref();
        problem.filter(|_| !self.is_superseded())
    }

    pub(super) fn status(&self, hub: &str) -> Partition {
        let report = self.report;
        let reason = match self.fault() {
            Some(problem) => Some(&*problem.reason),
            None => self.is_superseded().then_some(OWNED_BY_ANOTHER),
        };
        Partition {
            hub: hub.into(),
            id: report.id.clone(),
            worker: self.worker.pod.name.clone(),
            capturing: report.capturing,
            reason: reason.map(String::from),
            window: report.window.as_ref().map(window),
            archived_sequence: report.archived_sequence,
            complete_through_time: report.complete_through_time,
            backlog: backlog(report),
        }
    }
}

impl<'a> HubProgress<'a> {
    pub(super) fn held(known: &KnownHub, elder: &str) -> Self {
        Self {
            known: KnownHub {
                name: known.name.clone(),
                ..Default::default()
            },
            holders: Vec::new(),
            problem: None,
            shared_problem: None,
            has_troubled_holder: false,
            held_by: Some(elder.into()),
        }
    }

    /// If nothing is archived or being read, it is taken to have waited since `seen`.
    pub(super) fn gather(known: KnownHub, mentions: Mentions<'a>, seen: Timestamp) -> Self {
        let holders = holders(&mentions.partitions);
        let holds_some = |worker: &Worker| {
            let mut pods = holders.iter().map(|it| &it.worker.pod.name);
            pods.any(|name| *name == worker.pod.name)
        };
        let problems = || {
            let whole = mentions.whole.iter();
            whole.filter_map(|(worker, hub)| Some((worker, hub.problem.as_ref()?)))
        };
        let of_holder = problems().find(|(worker, _)| holds_some(worker));
        let has_troubled_holder =
            of_holder.is_some() || holders.iter().any(|it| it.worker.report.problem.is_some());
        let mut hub = Self {
            known,
            holders,
            problem: None,
            shared_problem: None,
            has_troubled_holder,
            held_by: None,
        };
        hub.learn_settings(&mentions);
        hub.learn_archive(&mentions.all_partitions, seen);
        // A successor's fault is not the hub's while an earlier worker captures it.
        let of_others = problems().filter(|_| !hub.all_capturing());
        let of_whole = of_holder.into_iter().chain(of_others).map(|(_, it)| it);
        let of_partitions = hub.holders.iter().filter_map(Holder::fault);
        hub.problem = of_whole.chain(of_partitions).min_by_key(|it| !it.stalled);
        let mut workers = mentions.whole.iter().filter(|_| !hub.all_capturing());
        hub.shared_problem = workers.find_map(|(worker, _)| worker.report.problem.as_ref());
        hub
    }

    fn learn_settings(&mut self, mentions: &Mentions) {
        let (known, whole) = (&mut self.known, || mentions.whole.iter());
        let released = mentions.partitions.iter().map(|it| it.worker.report);
        let released = released.filter(|it| it.hubs.is_empty());
        let counts = whole().map(|(_, hub)| hub.partition_count);
        let count = counts.chain(released.map(|it| it.partition_count)).max();
        if let Some(count) = count.flatten() {
            known.partition_count = i32::try_from(count).ok();
        }
        let listed = whole().filter_map(|(by, hub)| Some((by.report.listing.as_ref()?.time, hub)));
        if let Some((_, hub)) = listed.max_by_key(|(time, _)| *time) {
            known.retention_hours = hub.retention_hours;
            known.is_captured_by_azure = hub.is_captured_by_azure;
        } else if whole().any(|(by, _)| by.report.listing_problem.is_some()) {
            (known.retention_hours, known.is_captured_by_azure) = (None, false);
        }
    }

    fn learn_archive(&mut self, reports: &[&PartitionReport], seen: Timestamp) {
        let (is_complete, all_capturing) = (self.is_complete(), self.all_capturing());
        let known = &mut self.known;
        let times = &mut known.partitions_through;
        let time = |it: &PartitionReport| Some((it.id.clone(), it.complete_through_time?));
        for (id, time) in reports.iter().copied().filter_map(time) {
            let known = times.entry(id).or_insert(time);
            *known = time.max(*known);
        }
        // A holder has the last word: the hub or its checkpoints may have been replaced.
        if is_complete {
            times.clear();
        }
        times.extend(self.holders.iter().filter_map(|it| time(it.report)));
        if known
            .partition_count
            .is_some_and(|count| times.len() >= count as usize)
        {
            known.complete_through = times.values().min().copied();
        }
        let is_waiting = known.complete_through.is_none() && !all_capturing;
        known.waiting_since = is_waiting.then(|| known.waiting_since.unwrap_or(seen));

        let written = reports
            .iter()
            .filter_map(|it| Some((&it.id, it.last_blob.as_ref()?)));
        let latest = written.max_by_key(|&(id, blob)| (blob.write_time, id));
        let latest = latest.map(|(id, blob)| Blob {
            url: blob.url.clone(),
            name: blob.name.clone(),
            hub: String::new(),
            partition: id.clone(),
            events: signed(blob.events),
            bytes: signed(blob.bytes),
            trigger: blob.trigger.clone(),
            write_time: blob.write_time,
        });
        let blobs = known.last_blob.take().into_iter().chain(latest);
        known.last_blob = blobs.max_by_key(|it| it.write_time).map(|blob| Blob {
            hub: known.name.clone(),
            ..blob
        });
    }

    pub(super) fn reports(&self) -> impl Iterator<Item = &'a PartitionReport> {
        self.holders.iter().map(|it| it.report)
    }

    /// Every partition is in some worker's report.
    pub(super) fn is_complete(&self) -> bool {
        let count = self.known.partition_count;
        !self.holders.is_empty() && count.is_some_and(|count| self.holders.len() >= count as usize)
    }

    pub(super) fn all_capturing(&self) -> bool {
        self.is_complete() && self.reports().all(|it| it.capturing)
    }

    /// Every partition's ingress is known as of now.
    pub(super) fn is_measured(&self) -> bool {
        let mut holders = self.holders.iter();
        self.all_capturing() && holders.all(|it| it.worker.fresh && it.report.ingress.is_some())
    }

    /// Unknown unless every partition is accounted for: a part would pass for the whole.
    pub(super) fn backlog(&self) -> Option<Backlog> {
        let total = self.reports().map(backlog).reduce(add_backlogs);
        total.filter(|_| self.is_complete())
    }

    pub(super) fn status(&self) -> HubStatus {
        let known = &self.known;
        let held = self.held_by.as_ref().map(|_| DUPLICATE_CAPTURE);
        HubStatus {
            name: known.name.clone(),
            partition_count: known.partition_count,
            reason: held
                .or(self.problem.or(self.shared_problem).map(|it| &*it.reason))
                .map(String::from),
            held_by: self.held_by.clone(),
            backlog: self.backlog(),
            complete_through_time: known.complete_through,
            waiting_since_time: known.waiting_since,
            last_blob: known.last_blob.clone(),
            retention_time_in_hours: known.retention_hours,
            captured_by_azure: known.is_captured_by_azure,
        }
    }
}

fn holders<'a>(candidates: &[Holder<'a>]) -> Vec<Holder<'a>> {
    // A fenced worker may not know yet; of two that claim to capture, the younger claimed last.
    let rank = |it: &Holder| (it.report.capturing, it.worker.pod.created);
    let mut holders = BTreeMap::new();
    for candidate in candidates {
        let id = &candidate.report.id;
        let holder = holders.entry((id.len(), id)).or_insert(*candidate);
        if rank(candidate) > rank(holder) {
            *holder = *candidate;
        }
    }
    holders.into_values().collect()
}

pub(super) fn window(report: &WindowReport) -> Window {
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

pub(super) fn add_backlogs(a: Backlog, b: Backlog) -> Backlog {
    Backlog {
        events: a.events.saturating_add(b.events),
        lag_seconds: a.lag_seconds.max(b.lag_seconds),
        catch_up_seconds: None,
    }
}
