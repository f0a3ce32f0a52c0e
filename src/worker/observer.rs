//! Passes what happens in the partitions to the metrics, the log and the shard's loop.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;
use tokio::time::Instant;

use super::state::WorkerState;
use crate::archive::Loss;
use crate::capture::{Claim, CommittedFile, Observer, Origin};
use crate::fault::{Fault, Reason};

/// One cause usually hits every partition, at every retry.
const REPEAT_AFTER: Duration = Duration::from_secs(300);
/// A fault is withdrawn for a moment while its partition starts over.
const CLEARED_AFTER: Duration = Duration::from_secs(3);

pub(super) struct LoggingObserver {
    pub worker: Arc<WorkerState>,
    /// Takes each committed file in place of the log.
    pub files: Option<UnboundedSender<CommittedFile>>,
    /// Takes the faults that end a run, with their partition, in place of the log.
    pub fatal: Option<UnboundedSender<(String, Fault)>>,
    pub logged: Mutex<BTreeMap<Fault, Instant>>,
    /// The reasons in the log, with when each was last seen.
    pub unresolved: Mutex<BTreeMap<Reason, Instant>>,
}

impl LoggingObserver {
    /// Says which of the faults in the log are over.
    pub fn log_recoveries(&self) {
        let unresolved = || {
            self.unresolved
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        // A report covers every partition, and this is called each second.
        if unresolved().is_empty() {
            return;
        }
        let report = self.worker.report();
        let of_partitions = report
            .partitions
            .iter()
            .flat_map(|it| &it.notification_problem);
        let present: BTreeSet<&str> = report
            .problems()
            .chain(of_partitions)
            .chain(&report.clock_problem)
            .map(|it| it.reason.as_str())
            .collect();
        unresolved().retain(|reason, last_seen| {
            if present.contains(reason.name()) {
                *last_seen = Instant::now();
            }
            let has_cleared = last_seen.elapsed() >= CLEARED_AFTER;
            if has_cleared {
                tracing::info!("{} has cleared", reason.name());
                let mut logged = self.logged.lock().unwrap_or_else(PoisonError::into_inner);
                logged.retain(|fault, _| fault.reason != *reason);
            }
            !has_cleared
        });
    }

    pub fn log_once(&self, fault: &Fault) {
        self.unresolved
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(fault.reason, Instant::now());
        let mut logged = self.logged.lock().unwrap_or_else(PoisonError::into_inner);
        logged.retain(|_, at| at.elapsed() < REPEAT_AFTER);
        logged.entry(fault.clone()).or_insert_with(|| {
            if fault.reason == Reason::OwnedByAnother {
                tracing::info!("{fault}");
            } else {
                tracing::warn!("{fault}");
            }
            Instant::now()
        });
    }
}

impl Observer for LoggingObserver {
    fn claimed(
        &self,
        partition: &str,
        Claim {
            origin,
            sequence,
            time,
        }: &Claim,
    ) {
        let place = match time {
            Some(time) => format!("the first event enqueued at or after {time}"),
            None => format!("sequence number {sequence}"),
        };
        let reads = format!("partition {partition} is read from {place}");
        match origin {
            _ if self.files.is_some() => {}
            Origin::Checkpoint => tracing::info!("{reads}, as its checkpoint says"),
            Origin::Start => tracing::info!("{reads}, which is its start"),
            Origin::Archive => tracing::info!("{reads}, where the existing archive ends"),
            Origin::OwnFile(name) => tracing::warn!(
                "{reads}. It has no checkpoint, but this capture has archived it before, so it goes on after its own file {}",
                name.escape_debug()
            ),
            Origin::StartUnchecked => tracing::warn!(
                "{reads}, which is its start. The container may not be listed, so if a checkpoint was lost, events may be archived twice. Allow listing to rule that out"
            ),
        }
    }

    fn committed(&self, partition: &str, file: &CommittedFile) {
        self.worker.metrics.committed(file);
        let CommittedFile {
            name,
            events,
            bytes,
            trigger,
            ..
        } = file;
        match &self.files {
            Some(files) => drop(files.send(file.clone())),
            None if *events == 0 => tracing::debug!(partition, name, "wrote an empty file"),
            None => {
                tracing::info!(partition, name, events, bytes, trigger = %trigger.name(), "wrote a file")
            }
        }
    }

    fn lost(&self, partition: &str, loss: &Loss) {
        self.worker.metrics.lost(loss);
        tracing::error!("DataLoss: in partition {partition}, {loss}");
    }

    fn failed(&self, partition: &str, fault: &Fault, reported: bool) {
        let fault = &self.worker.lock().explain(fault);
        self.worker.metrics.failed(fault);
        match &self.fatal {
            Some(fatal) if fault.reason.needs_person() => {
                drop(fatal.send((partition.into(), fault.clone())))
            }
            _ if reported => self.log_once(fault),
            _ => tracing::debug!(partition, "will retry after {fault}"),
        }
    }
}
