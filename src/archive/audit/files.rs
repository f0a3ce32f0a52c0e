//! Takes in one partition's files, and notes what is wrong within and between them.

use jiff::{SignedDuration, Timestamp};

use super::finding::{Finding, Kind};
use super::numbers::Numbers;
use crate::archive::event::Event;
use crate::archive::metadata::Stated;
use crate::storage::Entry;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rules {
    /// Gaps are the hub's own doing.
    pub compacted: bool,
    /// Set if every window of that length has a file.
    pub interval: Option<SignedDuration>,
}

#[derive(Default)]
pub(crate) struct Audit {
    pub(super) rules: Rules,
    /// One for each hub that has had this name, oldest first.
    pub(super) hubs: Vec<Numbers>,
    pub(super) file: AuditedFile,
    newest_event: Option<Timestamp>,
    /// They count only if no gap explains them, which the next event will show.
    pub(super) missing_windows: Vec<Finding>,
    pub(super) findings: Vec<Finding>,
    pub(super) files: u64,
    pub(super) events: u64,
}

/// The one being read, or else the last.
#[derive(Default)]
pub(super) struct AuditedFile {
    pub entry: Entry,
    pub time: Option<Timestamp>,
    /// An index into `hubs`.
    hub: usize,
    events: u64,
    /// The sequence numbers of its first and last events.
    ends: Option<(i64, i64)>,
    /// Where the unbroken run up to its last event began.
    run_start: i64,
}

impl AuditedFile {
    pub fn stated(&self) -> Stated<'_> {
        Stated(&self.entry.metadata)
    }

    /// Our files' metadata gives their windows. Azure's names drift, so they get some slack.
    /// After a takeover, a window that has events in Azure's last file gets no empty one.
    fn follows(
        &self,
        previous: &Self,
        newest_event: Option<Timestamp>,
        interval: SignedDuration,
    ) -> bool {
        let windows = previous
            .stated()
            .window_end()
            .zip(self.stated().window_start());
        match (windows, previous.time.zip(self.time)) {
            (Some((end, start)), _) => start <= end,
            (None, Some((before, time))) => {
                let is_on_grid = time.as_second() % interval.as_secs().max(1) == 0;
                let slack = interval / 2 * i32::from(!is_on_grid);
                let covered = newest_event.map_or(before, |event| event.max(before));
                time.duration_since(before) <= interval + slack
                    || (is_on_grid && time.duration_since(covered) <= interval)
            }
            (None, None) => true,
        }
    }
}

impl Audit {
    pub fn new(rules: Rules) -> Self {
        Self {
            rules,
            ..Self::default()
        }
    }

    /// About how many findings there will be, which is what takes memory.
    pub fn burden(&self) -> usize {
        let runs: usize = self.hubs.iter().map(Numbers::runs).sum();
        let gaps = if self.rules.compacted { 0 } else { runs };
        self.findings.len() + self.missing_windows.len() + gaps
    }

    /// Files come in the order of the times in their names.
    pub fn open_file(&mut self, entry: &Entry, time: Option<Timestamp>) {
        let file = AuditedFile {
            entry: entry.clone(),
            time,
            ..AuditedFile::default()
        };
        let previous = std::mem::replace(&mut self.file, file);
        if let (Some(interval), Some(before)) = (self.rules.interval, previous.time)
            && !self.file.follows(&previous, self.newest_event, interval)
        {
            self.miss_window(before);
        }
        self.files += 1;
    }

    pub fn event(&mut self, event: &Event) {
        let sequence = event.sequence;
        match self.file.ends {
            None => {
                self.file.hub = self.hub_of(event);
                self.settle_windows(sequence);
                self.file.run_start = sequence;
            }
            Some((_, last)) if self.continues(last, sequence) => {}
            Some(_) => {
                self.end_run();
                self.file.run_start = sequence;
            }
        }
        self.file.ends.get_or_insert((sequence, sequence)).1 = sequence;
        self.file.events += 1;
        self.events += 1;
        self.newest_event = self.newest_event.max(Some(event.enqueued));
    }

    /// `damage` is why the file could not be read to its end.
    pub fn close_file(&mut self, damage: Option<String>) {
        self.end_run();
        let file = &self.file;
        let stated = file.stated().sequences();
        let count = file.stated().event_count();
        let differs = count.is_some_and(|count| (count, stated) != (file.events, file.ends));
        let mismatch = || "its events are not those that its metadata states".to_owned();
        if let Some(how) = damage.or_else(|| differs.then(mismatch)) {
            let message = format!("{how}. Restore the file");
            let finding = Finding::new(Kind::Damaged, Some(&file.entry.name), message);
            self.findings.push(match stated.or(file.ends) {
                Some((first, last)) => finding.over(first, last),
                None => finding,
            });
        }
    }

    fn continues(&self, last: i64, next: i64) -> bool {
        last < next && (self.rules.compacted || last + 1 == next)
    }

    fn end_run(&mut self) {
        if let Some((_, last)) = self.file.ends {
            let numbers = &mut self.hubs[self.file.hub];
            let findings = numbers.add(self.file.run_start, last, &self.file.entry.name);
            self.findings.extend(findings);
        }
    }

    /// Without metadata, a new hub shows as an old number on an event newer than any before it.
    fn hub_of(&mut self, first: &Event) -> usize {
        let created = self.file.stated().hub_created();
        let is_stated = |hub: &Numbers| created.is_some() && hub.hub_created == created;
        if let Some(index) = self.hubs.iter().rposition(is_stated) {
            return index;
        }
        let is_newest = Some(first.enqueued) > self.newest_event;
        let goes_on = |hub: &&mut Numbers| {
            created.is_none_or(|created| hub.could_be(created))
                && !(is_newest && Some(first.sequence) <= hub.last())
        };
        match self.hubs.last_mut().filter(goes_on) {
            Some(hub) => hub.hub_created = hub.hub_created.or(created),
            None => self.hubs.push(Numbers::new(created)),
        }
        self.hubs.len() - 1
    }

    pub(super) fn miss_window(&mut self, after: Timestamp) {
        let message = format!(
            "a window after the file of {after} has no file, though it should have at least an empty one. \
             Restore it, if anything waits for it"
        );
        let finding = Finding::new(Kind::MissingWindow, Some(&self.file.entry.name), message);
        self.missing_windows.push(finding);
    }

    fn settle_windows(&mut self, next: i64) {
        let missing = std::mem::take(&mut self.missing_windows);
        let last = self.hubs[self.file.hub].last();
        if self.events == 0 || last.is_some_and(|last| self.continues(last, next)) {
            self.findings.extend(missing);
        }
    }
}
