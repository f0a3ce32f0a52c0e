//! Where a partition stands now, for the status.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jiff::Timestamp;

use super::ingress::IngressMeter;
use super::observer::CommittedFile;
use crate::archive::{Loss, PartitionState};
use crate::capture::window::Window;
use crate::fault::Fault;

/// The things that a partition does side by side, each of which can fail on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Activity {
    Recovering,
    Claiming,
    Checkpointing,
    Uploading,
    Reading,
    Asking,
    Probing,
    Announcing,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Progress {
    /// Claimed, and a link has attached.
    pub reading: bool,
    pub faults: BTreeMap<Activity, Fault>,
    pub window: Option<Window>,
    pub open_events: u64,
    pub open_bytes: u64,
    /// The first event that is neither in a committed file nor in a recorded loss.
    pub settled_sequence: Option<i64>,
    /// The first event not yet read.
    pub read_sequence: Option<i64>,
    /// The enqueued time that reading has reached.
    pub read_time: Option<Timestamp>,
    pub complete_through: Option<Timestamp>,
    pub last_file: Option<CommittedFile>,
    pub losses: Vec<Loss>,
    pub notices_waiting: u64,
    pub hub: Option<PartitionState>,
    pub ingress: IngressMeter,
}

impl Progress {
    /// The gravest of the faults that hold up the archive.
    pub fn fault(&self) -> Option<&Fault> {
        let faults = self
            .faults
            .iter()
            .filter(|(activity, _)| **activity != Activity::Announcing);
        faults.map(|(_, fault)| fault).min()
    }

    pub fn notification_fault(&self) -> Option<&Fault> {
        self.faults.get(&Activity::Announcing)
    }

    pub fn backlog_events(&self) -> u64 {
        let unread = self.hub.map(|hub| {
            hub.end
                .saturating_sub(hub.first.max(self.read_sequence.unwrap_or(hub.end)))
        });
        unread.map_or(0, |events| events.try_into().unwrap_or(0))
    }

    pub fn lag_seconds(&self) -> u64 {
        match self.hub.and_then(|hub| hub.last_time).zip(self.read_time) {
            Some((last, read)) if self.backlog_events() > 0 => {
                last.duration_since(read).as_secs().try_into().unwrap_or(0)
            }
            _ => 0,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SharedProgress(Arc<Mutex<Progress>>);

impl SharedProgress {
    pub fn lock(&self) -> MutexGuard<'_, Progress> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
