//! One shard's rounds: list the archive, load what is new, commit, and keep the table up.

use std::collections::BTreeMap;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::time::Instant;

use jiff::{SignedDuration, Timestamp};

use super::context::Context;
use super::load::{Draft, Loaded, NextFile, is_sound, load_file};
use super::log::{Landed, Log};
use super::rows::{Day, PartitionId, Splitter};
use super::source::{Partitions, ReadAhead, Schedule};
use super::upkeep::Upkeep;
use crate::archive::ArchivedFile;
use crate::fault::{Fault, Reason};
use crate::storage::Entry;

/// How often a damaged file that looks the same is read again.
const RECHECK_PERIOD: SignedDuration = SignedDuration::from_mins(1);

#[derive(Clone, Copy)]
pub(crate) enum Extent {
    /// Another round follows then, so upkeep that can wait does.
    Until(Instant),
    /// Ends with the table complete and compacted.
    Last,
}

pub(crate) struct Writer {
    cx: Arc<Context>,
    log: Log,
    splitter: Splitter,
    partitions: Partitions,
    upkeep: Upkeep,
    damaged: BTreeMap<PartitionId, Damage>,
}

struct Damage {
    entry: Entry,
    fault: Fault,
    checked: Timestamp,
}

enum Pass {
    Complete,
    /// What was read since the last commit is void.
    Again,
    Stopped,
}

impl Writer {
    pub fn new(cx: Arc<Context>) -> Result<Self, Fault> {
        let settings = &cx.settings;
        let splitter = Splitter::new(settings.format.clone(), settings.records_field.clone());
        Ok(Self {
            splitter: splitter.map_err(|error| {
                let message =
                    format!("spec.body.avroSchema is no Avro schema ({error:.300}). Correct it");
                Fault::new(Reason::InvalidSpec, message)
            })?,
            log: Log::new(cx.clone()),
            partitions: Partitions::default(),
            upkeep: Upkeep::new(cx.clone()),
            damaged: BTreeMap::new(),
            cx,
        })
    }

    /// After an error nothing is lost, and another round goes on from the log.
    pub fn round(&mut self, extent: Extent) -> Result<(), Fault> {
        let mut may_be_stale = true;
        let loaded = loop {
            match self.pass(extent) {
                Ok(Pass::Again) if !self.cx.stop.is_cancelled() => {}
                Ok(Pass::Complete) => break Ok(()),
                Ok(_) => return Ok(()),
                // A log that another engine trims while it is read looks damaged, once.
                Err(fault) if fault.reason == Reason::TableDamaged && may_be_stale => {
                    may_be_stale = false
                }
                Err(fault) => break Err(fault),
            }
        };
        let mut progress = self.cx.progress.lock();
        progress.fault = loaded.clone().err();
        progress.oldest_waiting = progress
            .oldest_waiting
            .filter(|it| loaded.is_ok() || it.is_some());
        drop(progress);
        loaded.map(|()| self.keep_up(Some(extent)))
    }

    fn pass(&mut self, extent: Extent) -> Result<Pass, Fault> {
        let (cx, began) = (self.cx.clone(), Instant::now());
        let state = self.log.refresh()?;
        let is_last = matches!(extent, Extent::Last);
        let is_thorough = self.partitions.begin_pass(&cx, &state.places, is_last)?;
        let mut draft = Draft::new(cx.clone(), state);
        cx.progress.lock().partitions = self.partitions.cursors.len();
        let ahead = cx.memory(16, 64 << 20);
        let archive = Arc::new(ReadAhead::new(
            cx.source.reader.clone(),
            cx.blocking.clone(),
            ahead,
        ));
        let mut stalled = BTreeMap::new();
        let mut schedule = Schedule::new(&self.partitions.cursors);
        while let Some((partition, file)) = schedule.take(&self.partitions.cursors, &archive) {
            let oldest = stalled
                .values()
                .copied()
                .chain(draft.oldest_file)
                .fold(file.time, Timestamp::min);
            cx.progress.lock().oldest_waiting = Some(Some(oldest));
            if self.is_still_damaged(&partition, &file.entry)? {
                self.partitions.cursor(&partition)?.stall();
                stalled.insert(partition, file.time);
                continue;
            }
            if let Break(end) = self.take_file(&archive, &partition, file, &mut draft)? {
                return Ok(end);
            }
            schedule.put_back(&self.partitions.cursors, &partition);
            if cx.stop.is_cancelled() {
                return Ok(Pass::Stopped);
            } else if draft.is_due() {
                if self.commit(draft)? == Landed::Superseded {
                    return Ok(Pass::Again);
                }
                self.keep_up(None);
                draft = Draft::new(cx.clone(), self.log.state()?);
            }
        }
        if self.commit(draft)? == Landed::Superseded {
            return Ok(Pass::Again);
        }
        self.damaged
            .retain(|partition, _| stalled.contains_key(partition));
        self.report_damage();
        let mut progress = cx.progress.lock();
        progress.oldest_waiting = Some(stalled.values().copied().min());
        if is_thorough && stalled.is_empty() {
            progress.caught_up = Some(began);
        }
        Ok(Pass::Complete)
    }

    /// Loads a partition's first file, and lists on if it was the last in the queue.
    fn take_file(
        &mut self,
        archive: &Arc<ReadAhead>,
        partition: &PartitionId,
        file: ArchivedFile,
        draft: &mut Draft,
    ) -> Result<ControlFlow<Pass>, Fault> {
        let (cx, most) = (&*self.cx, self.partitions.names_held());
        let cursor = self.partitions.cursor(partition)?;
        let next = NextFile {
            partition,
            cursor,
            file: &file,
        };
        let loading = load_file(cx, archive.clone(), &self.splitter, next, draft);
        match cx.blocking.wait(loading)? {
            Loaded::Whole => {}
            Loaded::Deferred => cx
                .blocking
                .wait(cursor.learn_again(&cx.source, partition))?,
            Loaded::Stopped => return Ok(Break(Pass::Stopped)),
            Loaded::Damaged(fault) => {
                let damage = Damage {
                    entry: file.entry,
                    fault,
                    checked: cx.now(),
                };
                self.damaged.insert(partition.clone(), damage);
                return Ok(Break(Pass::Again));
            }
        }
        let listing = cursor.fill(&cx.source.reader, &partition.id, most);
        cx.blocking.wait(listing).map(Continue)
    }

    fn is_still_damaged(&mut self, partition: &PartitionId, entry: &Entry) -> Result<bool, Fault> {
        let damage = self.damaged.get_mut(partition);
        let Some(damage) = damage.filter(|it| it.entry.name == entry.name) else {
            return Ok(false);
        };
        let now = self.cx.now();
        if damage.entry != *entry || now.duration_since(damage.checked).abs() >= RECHECK_PERIOD {
            (damage.entry, damage.checked) = (entry.clone(), now);
            if self
                .cx
                .blocking
                .wait(is_sound(self.cx.source.reader.clone(), entry))?
            {
                self.damaged.remove(partition);
            }
        }
        self.report_damage();
        Ok(self.damaged.contains_key(partition))
    }

    fn report_damage(&self) {
        let faults = self
            .damaged
            .iter()
            .map(|(id, it)| (id.clone(), it.fault.clone()));
        self.cx.progress.lock().stalled = faults.collect();
    }

    fn commit(&mut self, draft: Draft) -> Result<Landed, Fault> {
        let found = &self.partitions.found;
        let landed = match draft.is_empty(self.log.state()?, found) {
            true => Landed::Needless,
            false => draft.commit(&mut self.log, found)?,
        };
        // In a long backlog, the round's end is too late to say that a fault has cleared.
        self.cx.progress.lock().fault = None;
        Ok(landed)
    }

    /// `None` while the round goes on, when no day is finished. Its faults never hold up loading.
    fn keep_up(&mut self, extent: Option<Extent>) {
        if self.cx.settings.shard != 0 {
            return;
        }
        let (log, upkeep, today) = (&mut self.log, &mut self.upkeep, Day::of(self.cx.now()));
        let is_finished = |day| match extent {
            None => false,
            Some(Extent::Until(_)) => day < today,
            Some(Extent::Last) => true,
        };
        let has_time = || !matches!(extent, Some(Extent::Until(next)) if next <= Instant::now());
        let merged = loop {
            match upkeep.merge(log, is_finished) {
                Ok(true) if has_time() && !self.cx.stop.is_cancelled() => {}
                outcome => break outcome.map(drop),
            }
        };
        let checkpointed = upkeep.checkpoint_if_due(log);
        let swept = upkeep.sweep_if_due(log, matches!(extent, Some(Extent::Last)));
        self.cx.progress.lock().upkeep_fault = merged.and(checkpointed).and(swept).err();
    }
}
