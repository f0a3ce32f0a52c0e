//! What happens in a partition, for the log and the metrics.

use std::time::Duration;

use jiff::Timestamp;

use crate::archive::Loss;
use crate::capture::window::Trigger;
use crate::fault::Fault;

/// Hears of things as they happen. It must not block.
pub(crate) trait Observer: Send + Sync {
    fn claimed(&self, partition: &str, claim: &Claim);
    fn committed(&self, partition: &str, file: &CommittedFile);
    /// Called once the loss is in the checkpoint.
    fn lost(&self, partition: &str, loss: &Loss);
    /// Called for each failed attempt. `reported` is false for a first blip.
    fn failed(&self, partition: &str, fault: &Fault, reported: bool);
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CommittedFile {
    pub name: String,
    pub url: String,
    pub events: u64,
    pub late_events: u64,
    pub undecoded_events: u64,
    pub bytes: u64,
    pub trigger: Trigger,
    pub write_time: Timestamp,
    /// From the file's closing to the checkpoint's advance.
    pub latency: Duration,
}

/// Where reading begins, once a partition is ours.
#[derive(Debug)]
pub(crate) struct Claim {
    pub origin: Origin,
    pub sequence: i64,
    /// Events before this are passed over.
    pub time: Option<Timestamp>,
}

/// What decided where.
#[derive(Debug)]
pub(crate) enum Origin {
    Checkpoint,
    Start,
    /// The start, with no right to look for files of a lost checkpoint.
    StartUnchecked,
    /// The checkpoint was lost, and this is the newest file of ours that has events.
    OwnFile(String),
    /// The end of whatever archive is there, as the start asks.
    Archive,
}
