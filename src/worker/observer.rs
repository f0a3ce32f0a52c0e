//! Passes what happens in the partitions to the metrics, the log and the shard's loop.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;
use tokio::time::Instant;

use super::state::WorkerState;
use crate::archive::Loss;
use crate::capture::{CommittedFile, Observer};
use crate::fault::{Fault, Reason};

/// One cause usually hits every partition, at every retry.
const REPEAT_AFTER: Duration = Duration::from_secs(300);

pub(super) struct LoggingObserver {
    pub worker: Arc<WorkerState>,
    /// Takes each committed file in place of the log.
    pub files: Option<UnboundedSender<CommittedFile>>,
    /// Takes the faults that end a run, with their partition, in place of the log.
    pub fatal: Option<UnboundedSender<(String, Fault)>>,
    pub logged: Mutex<BTreeMap<Fault, Instant>>,
}

impl LoggingObserver {
    fn log_once(&self, fault: &Fault) {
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
