//! Weighs what the files held against the checkpoint and the hub.

use super::evidence::Evidence;
use super::numbers::{Numbers, unexplained};
use super::{Audit, Finding, Kind};
use crate::archive::TimeRange;
use crate::archive::loss::Loss;

pub(crate) struct Conclusion {
    pub files: u64,
    pub events: u64,
    pub first_sequence: Option<i64>,
    pub last_sequence: Option<i64>,
    pub findings: Vec<Finding>,
}

impl Audit {
    pub fn conclude(mut self, evidence: &Evidence) -> Conclusion {
        let mut absent = Vec::new();
        for index in 0..self.hubs.len() {
            absent.extend(self.gaps(index, evidence));
            absent.extend(self.restart(index, evidence));
        }
        let losses = evidence.losses.iter();
        absent.extend(losses.filter_map(|loss| self.data_loss(loss, evidence.span)));
        // No file is written over a loss, and a gap says all that a missing window would.
        let last = self.hubs.last().and_then(Numbers::last);
        if !absent.iter().any(|gap| gap.first_sequence > last) {
            self.miss_newest_file(evidence);
            self.miss_end_of_span(evidence, last);
            self.findings.append(&mut self.missing_windows);
        }
        absent.extend(self.unarchived(evidence));
        self.findings.extend(absent);
        Conclusion {
            files: self.files,
            events: self.events,
            first_sequence: (self.hubs.first()).and_then(|hub| Some(hub.first()?.0)),
            last_sequence: last,
            findings: self.findings,
        }
    }

    /// A span is read up to the first file after it, so one that has none has met the archive's end.
    fn should_have_met_newest_file(&self, evidence: &Evidence) -> bool {
        let newest = evidence.checkpoint.as_ref().and_then(|at| at.name_time);
        evidence.span.to.is_none_or(|to| {
            self.file.time < Some(to) && newest <= Some(*evidence.span.name_times().end())
        })
    }

    fn gaps(&self, index: usize, evidence: &Evidence) -> Vec<Finding> {
        let hub = &self.hubs[index];
        let losses = evidence.losses.iter();
        let losses: Vec<_> = losses
            .filter(|loss| hub.could_be(loss.hub_created_time))
            .collect();
        let is_end = index + 1 == self.hubs.len() && self.should_have_met_newest_file(evidence);
        let checkpoint = evidence
            .checkpoint
            .as_ref()
            .filter(|at| is_end && hub.could_be(at.hub_created));
        let tail = hub.top.as_ref().zip(checkpoint);
        let tail = tail.filter(|((last, _), at)| last.saturating_add(1) < at.next_sequence);
        let tail =
            tail.map(|((last, file), at)| (last + 1, at.next_sequence - 1, "after", &**file));
        let holes = hub
            .holes()
            .map(|(first, last, file)| (first, last, "in or before", file));
        let mut findings = Vec::new();
        for (first, last, place, file) in holes.chain(tail).filter(|_| !self.rules.compacted) {
            let message = format!(
                "these events are absent {place} this file, and no recorded loss explains it. Restore their \
                 file, or archive them again while the hub has them"
            );
            let gap = Finding::new(Kind::Gap, Some(file), message);
            let parts = unexplained(first, last, &losses).into_iter();
            findings.extend(parts.map(|(first, last)| gap.clone().over(first, last)));
        }
        findings
    }

    fn restart(&self, index: usize, evidence: &Evidence) -> Option<Finding> {
        let before = &self.hubs[index.checked_sub(1)?];
        let explains =
            |loss: &Loss| loss.last_sequence.is_none() && before.could_be(loss.hub_created_time);
        let (first, file) = self.hubs[index].first()?;
        let message = "sequence numbers begin again, as they do when a hub is recreated. Whatever the old hub \
                       held beyond the previous file is lost";
        (!evidence.losses.iter().any(explains))
            .then(|| Finding::new(Kind::Restart, Some(file), message).over(first, None))
    }

    /// `None` for a loss that lies outside the span.
    fn data_loss(&self, loss: &Loss, span: TimeRange) -> Option<Finding> {
        let index = (self.hubs.iter()).position(|hub| hub.could_be(loss.hub_created_time));
        let hub = index.map(|index| &self.hubs[index]);
        let is_after_some = hub
            .and_then(Numbers::first)
            .is_some_and(|(first, _)| first < loss.first_sequence);
        let is_before_some = hub.and_then(Numbers::last) > Some(loss.first_sequence)
            || index.is_some_and(|index| index + 1 < self.hubs.len());
        let next = hub.and_then(|hub| {
            hub.holes()
                .find(|(_, last, _)| loss.first_sequence <= *last)
        });
        let next = next.filter(|(first, ..)| *first <= loss.first_sequence);
        let message = format!("capture recorded at {:.0} that {loss}", loss.detected_time);
        let finding = Finding::new(Kind::DataLoss, next.map(|hole| hole.2), message);
        ((span.from.is_none() || is_after_some) && (span.to.is_none() || is_before_some))
            .then(|| finding.over(loss.first_sequence, loss.last_sequence))
    }

    fn miss_newest_file(&mut self, evidence: &Evidence) {
        let newest = evidence.checkpoint.as_ref().and_then(|at| at.name_time);
        let newest = newest.filter(|time| evidence.span.holds(*time));
        if let Some(time) = newest.filter(|time| Some(*time) > self.file.time) {
            let last_file = self.file.time.map(|_| &*self.file.entry.name);
            let message =
                format!("the checkpoint records a file of {time}, which is absent. Restore it");
            (self.missing_windows).push(Finding::new(Kind::MissingWindow, last_file, message));
        }
    }

    /// Capture has passed the span's end, and the files stop short of it.
    fn miss_end_of_span(&mut self, evidence: &Evidence, last: Option<i64>) {
        let newest = evidence.checkpoint.as_ref().and_then(|at| at.name_time);
        let to = evidence.span.to.filter(|to| Some(*to) <= newest);
        let is_lost = evidence
            .losses
            .iter()
            .any(|loss| Some(loss.first_sequence) > last);
        if let (Some(to), Some(interval), Some(time)) = (to, self.rules.interval, self.file.time)
            && !is_lost
            && self.file.stated().window_end().is_none_or(|end| to > end)
            && to.duration_since(time) > interval
        {
            self.miss_window(time);
        }
    }

    fn unarchived(&self, evidence: &Evidence) -> Option<Finding> {
        let (created, hub) = evidence.hub?;
        let numbers = self.hubs.last().filter(|last| last.could_be(created));
        let top = numbers.and_then(|numbers| numbers.top.as_ref());
        let recorded = evidence
            .checkpoint
            .as_ref()
            .filter(|at| at.hub_created == created);
        let next = top.map(|(last, _)| last.saturating_add(1));
        let first = next
            .max(recorded.map(|at| at.next_sequence))
            .unwrap_or(hub.first);
        let is_in_span = hub.last_time.is_none_or(|time| evidence.span.holds(time));
        let message = "the hub has had these events, and the archive has not. Let capture close its window, and \
                       verify again";
        let finding = Finding::new(Kind::Unarchived, top.map(|(_, file)| &**file), message);
        (first < hub.end && is_in_span).then(|| finding.over(first, hub.end - 1))
    }
}
