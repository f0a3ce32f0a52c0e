//! Does whatever upkeep is due.

use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use jiff::{SignedDuration, Timestamp};

use super::compact::compact;
use super::expiry::Expiry;
use super::merges::next_merge;
use crate::fault::Fault;
use crate::table::context::Context;
use crate::table::log::{Landed, Log};
use crate::table::rows::Day;

const COMMITS_PER_CHECKPOINT: u64 = 25;
const SWEEP_PERIOD: SignedDuration = SignedDuration::from_hours(24);
const DELETIONS_AT_ONCE: usize = 8;

pub(crate) struct Upkeep {
    cx: Arc<Context>,
    last_sweep: Timestamp,
}

impl Upkeep {
    /// Its first sweep is some time off, so that a restart is quick however large the table.
    pub fn new(cx: Arc<Context>) -> Self {
        let last_sweep = cx.now() - (SWEEP_PERIOD - SignedDuration::from_mins(10));
        Self { cx, last_sweep }
    }

    /// Merges files once, and says whether there was anything to merge.
    pub fn merge(&self, log: &mut Log, is_finished: impl Fn(Day) -> bool) -> Result<bool, Fault> {
        let state = log.state()?;
        let Some(merge) = next_merge(&state.files, is_finished) else {
            return Ok(false);
        };
        let names = Vec::from_iter(merge.files.iter().map(|(name, _)| name.clone()));
        let output = match compact(&self.cx, state, &merge) {
            Ok(Some(output)) => output,
            Ok(None) => return Ok(false),
            // Another engine may have replaced a file meanwhile, and deleted it.
            Err(fault) => {
                let live = &log.refresh()?.files;
                let is_stale = names.iter().any(|name| !live.contains_key(name));
                return is_stale.then_some(true).ok_or(fault);
            }
        };
        if let Landed::Yes(version) = log.replace(&names, output)? {
            tracing::info!(version, files = names.len(), day = %merge.day, "compacted");
            self.cx.progress.lock().compactions += 1;
        }
        Ok(true)
    }

    pub fn checkpoint_if_due(&self, log: &mut Log) -> Result<(), Fault> {
        let snapshot = log.state()?.snapshot.clone();
        let interval = snapshot.table_properties().checkpoint_interval;
        let last = snapshot.log_segment().checkpoint_version.unwrap_or(0);
        if snapshot.version() - last < interval.map_or(COMMITS_PER_CHECKPOINT, u64::from) {
            return Ok(());
        }
        // A commit of ours that landed at a trimmed version must not be taken for the table.
        log.refresh()?;
        // The checkpoint will forget these, and nothing else says that another engine's file is unused.
        let expiry = self.expiry(log)?;
        let removals = log.removals()?;
        let expired = removals
            .iter()
            .filter(|(name, time)| expiry.covers_removal(name, **time));
        let deleted = self.delete(expired.map(|(name, _)| name.as_str()), DELETIONS_AT_ONCE);
        log.write_checkpoint().and(deleted)
    }

    /// A last round always sweeps, since its process may never live until one is due.
    pub fn sweep_if_due(&mut self, log: &mut Log, is_last: bool) -> Result<(), Fault> {
        let now = self.cx.now();
        if is_last || now.duration_since(self.last_sweep) >= SWEEP_PERIOD {
            self.sweep(log)?;
            self.last_sweep = now;
        }
        Ok(())
    }

    fn sweep(&self, log: &mut Log) -> Result<(), Fault> {
        let objects = self.cx.blocking.wait(self.cx.folder.list("", usize::MAX))?;
        log.refresh()?;
        let (expiry, removals) = (self.expiry(log)?, log.removals()?);
        let state = log.state()?;
        let files = expiry.data_files(&objects, &state.files, &removals);
        self.delete(files.into_iter(), DELETIONS_AT_ONCE)?;
        // One at a time, so that what is left of the log never has a hole.
        let entries = expiry.log_files(&objects, state.snapshot.log_segment().checkpoint_version);
        self.delete(entries.into_iter(), 1)
    }

    /// By the earlier clock, so that a fast one deletes nothing early.
    fn expiry(&self, log: &mut Log) -> Result<Expiry, Fault> {
        let now = self.cx.now();
        let now = self.cx.folder.store.time().map_or(now, |it| it.min(now));
        Ok(Expiry::new(log.state()?.snapshot.table_properties(), now))
    }

    fn delete<'a>(
        &self,
        names: impl Iterator<Item = &'a str>,
        at_once: usize,
    ) -> Result<(), Fault> {
        let names = names.take_while(|_| !self.cx.stop.is_cancelled());
        let deletions = stream::iter(names).map(|name| self.cx.folder.delete(name));
        self.cx
            .blocking
            .wait(deletions.buffered(at_once).try_collect())
    }
}
