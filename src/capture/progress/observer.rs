//! What happens in a partition, for the log and the metrics.

use std::time::Duration;

use jiff::Timestamp;

use crate::archive::Loss;
use crate::capture::window::Trigger;
use crate::fault::Fault;

/// Hears of things as they happen. It must not block.
pub(crate) trait Observer: Send + Sync {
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
