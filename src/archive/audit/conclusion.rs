//! Weighs what the files held against the checkpoint and the hub.

use super::coverage::Coverage;
use super::evidence::{CheckpointSummary, Evidence, HubView};
use super::numbers::{Numbers, unexplained};
use super::{Audit, Finding, Kind};
use crate::archive::loss::Loss;

pub(crate) struct Conclusion {
    pub files: u64,
    /// A changed byte in one of these may not show.
    pub files_without_checksum: u64,
    pub events: u64,
    pub first_sequence: Option<i64>,
    pub last_sequence: Option<i64>,
    pub coverage: Coverage,
    pub findings: Vec<Finding>,
}

impl Audit {
    pub fn conclude(mut self, evidence: &Evidence) -> Conclusion {
        let checkpoint = evidence.checkpoint.as_ref();
        let unarchived = (evidence.hub.as_ref()).map(|hub| self.unarchived(hub, checkpoint));
        let coverage = self.coverage(evidence, self.is_caught_up(evidence));
        self.add_hub_of(checkpoint);
        let mut absent = Vec::new();
        for index in 0..self.hubs.len() {
            absent.extend(self.gaps(index, evidence));
            absent.extend(self.restart(index, evidence));
        }
        let losses = evidence.losses.iter();
        absent.extend(losses.filter_map(|loss| self.data_loss(loss)));
        // No file is written over a loss, and a gap says all that a missing window would.
        let last = self.sequences.map(|(_, last)| last);
        if !absent.iter().any(|gap| gap.first_sequence > last) {
            self.miss_newest_file(checkpoint);
            self.miss_end_of_span(checkpoint);
            self.findings.append(&mut self.missing_windows);
        }
        if absent.is_empty() {
            let at_start = self.missing_start_of_span(checkpoint);
            let others = self.window_in_gap.take();
            self.findings.extend(at_start.into_iter().chain(others));
        }
        self.findings.extend(absent);
        self.findings.extend(unarchived.flatten());
        Conclusion {
            files: self.files,
            files_without_checksum: self.files_without_checksum,
            events: self.events,
            first_sequence: self.sequences.map(|(first, _)| first),
            last_sequence: last,
            coverage,
            findings: self.findings,
        }
    }

    /// The checkpoint may be of a hub that no file has an event of.
    fn add_hub_of(&mut self, checkpoint: Option<&CheckpointSummary>) {
        let created = checkpoint.map(|at| at.hub_created);
        let is_older = |hub: &Numbers| hub.hub_created.is_some() && hub.hub_created < created;
        if created.is_some() && self.hubs.last().is_none_or(is_older) {
            self.hubs.push(Numbers::new(created));
        }
    }

    fn gaps(&self, index: usize, evidence: &Evidence) -> Vec<Finding> {
        let (hub, checkpoint) = (&self.hubs[index], evidence.checkpoint.as_ref());
        if self.rules.compacted || (self.is_idle(checkpoint) && self.events == 0) {
            return Vec::new();
        }
        let losses = evidence.losses.iter();
        let losses: Vec<_> = losses
            .filter(|loss| hub.could_be(loss.hub_created_time))
            .collect();
        let checkpoint = checkpoint.filter(|at| hub.could_be(at.hub_created));
        let origin = match index {
            // With no start asked for, the oldest files may be gone by a lifecycle policy.
            0 => (self.rules.span.from).and(checkpoint.and_then(|at| at.first_sequence)),
            _ => self.is_recreation_recorded(index, evidence).then_some(0),
        };
        let end = checkpoint.filter(|_| index + 1 == self.hubs.len());
        let mut findings = Vec::new();
        for hole in hub.absent(origin, end.map(|at| at.next_sequence)) {
            let place = match hole.file {
                Some(_) if hole.is_after_file => " after this file",
                Some(_) => " in or before this file",
                None => "",
            };
            let doubt = match self.rules.span.is_bounded() {
                true => "They may be of the span. ",
                false => "",
            };
            let message = format!(
                "these events are absent{place}, and no recorded loss explains it. {doubt}Restore their file, or \
                 archive them again while the hub has them"
            );
            let gap = Finding::new(Kind::Gap, hole.file, message);
            let parts = unexplained(hole.first, hole.last, &losses).into_iter();
            let parts = parts.filter(|(first, last)| {
                (self.timeline).may_hold_filed((index, *first), (index, *last))
            });
            findings.extend(parts.map(|(first, last)| gap.clone().over(first, last)));
        }
        findings
    }

    /// For the hub at `index`, which is not the first.
    fn is_recreation_recorded(&self, index: usize, evidence: &Evidence) -> bool {
        let before = &self.hubs[index - 1];
        let explains =
            |loss: &Loss| loss.last_sequence.is_none() && before.could_be(loss.hub_created_time);
        evidence.losses.iter().any(explains)
    }

    fn restart(&self, index: usize, evidence: &Evidence) -> Option<Finding> {
        let (first, file) = self.hubs[index].first().filter(|_| index > 0)?;
        let between = (index, -1);
        let message = "sequence numbers begin again, as they do when a hub is recreated. Whatever the old hub \
                       held beyond the previous file is lost";
        (self.timeline.may_hold_lost(between, between)
            && !self.is_recreation_recorded(index, evidence))
        .then(|| Finding::new(Kind::Restart, Some(file), message).over(first, None))
    }

    /// `None` for a loss that lies outside the span.
    fn data_loss(&self, loss: &Loss) -> Option<Finding> {
        let created = loss.hub_created_time;
        let index = self.hubs.iter().position(|hub| hub.could_be(created));
        let (first, last) = match (index, loss.last_sequence) {
            (Some(index), Some(last)) => ((index, loss.first_sequence), (index, last)),
            (Some(index), None) => ((index, loss.first_sequence), (index + 1, -1)),
            (None, _) => {
                let older = self.hubs.iter().filter(|it| it.hub_created < Some(created));
                let between = (older.count(), -1);
                (between, between)
            }
        };
        let holes = index.into_iter().flat_map(|index| self.hubs[index].holes());
        let mut holes = holes.filter(|it| (it.first..=it.last).contains(&loss.first_sequence));
        let message = format!("capture recorded at {:.0} that {loss}", loss.detected_time);
        let finding = Finding::new(Kind::DataLoss, holes.next().and_then(|it| it.file), message);
        (Some(loss.detected_time) >= self.rules.span.from
            && self.timeline.may_hold_lost(first, last))
        .then(|| finding.over(loss.first_sequence, loss.last_sequence))
    }

    fn miss_newest_file(&mut self, checkpoint: Option<&CheckpointSummary>) {
        let newest = checkpoint.and_then(|at| at.name_time);
        let newest = newest.filter(|time| self.rules.span.holds(*time));
        if let Some(time) = newest.filter(|time| Some(*time) > self.file.time) {
            let last_file = self.file.time.map(|_| &*self.file.entry.name);
            let message =
                format!("the checkpoint records a file of {time}, which is absent. Restore it");
            (self.missing_windows).push(Finding::new(Kind::MissingWindow, last_file, message));
        }
    }

    /// Capture has passed the span's end, and the files stop short of it.
    fn miss_end_of_span(&mut self, checkpoint: Option<&CheckpointSummary>) {
        let newest = checkpoint.and_then(|at| at.name_time).max(self.later_file);
        let to = self.rules.span.to.filter(|to| Some(*to) <= newest);
        if let (Some(to), Some(interval), Some(time)) = (to, self.rules.interval, self.file.time)
            && self.file.stated().window_end().is_none_or(|end| to > end)
            && to.duration_since(time) > interval
        {
            self.miss_window(time);
        }
    }

    /// The archive has files before the span and after its start, and none for its first window.
    fn missing_start_of_span(&self, checkpoint: Option<&CheckpointSummary>) -> Option<Finding> {
        let from = self.rules.interval.and(self.rules.span.from)?;
        let newest = checkpoint.and_then(|at| at.name_time);
        let next = self.first_file.or(self.later_file).or(newest)?;
        let message = format!(
            "the window of {from} has no file, though it should have at least an empty one. Restore it, if \
             anything waits for it"
        );
        (self.has_earlier_file && next > from)
            .then(|| Finding::new(Kind::MissingWindow, None, message))
    }

    /// The number after the last that the archive accounts for, of this hub.
    fn next_of(&self, hub: &HubView, checkpoint: Option<&CheckpointSummary>) -> Option<i64> {
        let numbers = self.hubs.last().filter(|last| last.could_be(hub.created));
        let next = numbers.and_then(|it| Some(it.last()?.saturating_add(1)));
        let recorded = checkpoint.filter(|at| at.hub_created == hub.created);
        next.max(recorded.map(|at| at.next_sequence))
    }

    fn is_caught_up(&self, evidence: &Evidence) -> bool {
        evidence.hub.as_ref().is_some_and(|hub| {
            let next = self.next_of(hub, evidence.checkpoint.as_ref());
            next.unwrap_or(0).max(hub.in_span.start) >= hub.in_span.end
        })
    }

    fn unarchived(&self, hub: &HubView, checkpoint: Option<&CheckpointSummary>) -> Option<Finding> {
        // Then whatever is absent is a gap.
        if self.timeline.after.is_some() || self.timeline.is_quiet() {
            return None;
        }
        let first = (self.next_of(hub, checkpoint).unwrap_or(hub.oldest)).max(hub.in_span.start);
        let numbers = self.hubs.last().filter(|last| last.could_be(hub.created));
        let file = numbers.and_then(|it| Some(&*it.top.as_ref()?.1));
        let message = "the hub has had these events, and the archive has not. Let capture close its window, and \
                       verify again";
        let finding = Finding::new(Kind::Unarchived, file, message);
        (first < hub.in_span.end).then(|| finding.over(first, hub.in_span.end - 1))
    }
}
