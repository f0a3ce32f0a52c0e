//! The losses that status lists, and the words for them.

use std::collections::BTreeMap;

use jiff::{Timestamp, ToSpan};

use super::progress::HubProgress;
use crate::api::{EventHubCaptureStatus, Loss};

const LISTED: usize = 32;
/// As many as leave room for the remedy in a condition's message.
const SPELT_OUT: usize = 6;

/// Oldest first, each once. What status knew is kept, since workers come and go.
pub(super) fn known(progress: &HubProgress, previous: &EventHubCaptureStatus) -> Vec<Loss> {
    let remembered = previous.losses.iter().chain(&previous.last_loss).cloned();
    let mut losses: Vec<Loss> = remembered.chain(progress.losses()).collect();
    // A checkpoint extends a loss that the next one adjoins, and the later account stands.
    losses.sort_by_key(|it| (it.detected_time, it.last_sequence));
    let key = |it: &Loss| (it.partition.clone(), it.first_sequence, it.cause.clone());
    let distinct: BTreeMap<_, _> = losses.into_iter().map(|it| (key(&it), it)).collect();
    let mut losses: Vec<Loss> = distinct.into_values().collect();
    losses.sort_by_key(|it| it.detected_time);
    losses
}

pub(super) fn unacknowledged(known: &[Loss], acknowledged: Option<Timestamp>) -> &[Loss] {
    // Whole seconds, as people type them.
    let through = acknowledged.map(Timestamp::as_second);
    &known[known.partition_point(|it| Some(it.detected_time.as_second()) <= through)..]
}

/// For when the spec can't be read: the losses that `previous` did not list were acknowledged.
pub(super) fn acknowledged_before(previous: &EventHubCaptureStatus) -> Option<Timestamp> {
    match previous.losses.first() {
        Some(open) => open.detected_time.checked_sub(1.second()).ok(),
        None => Some(previous.last_loss.as_ref()?.detected_time),
    }
}

pub(super) fn listed(losses: &[Loss]) -> Vec<Loss> {
    losses[losses.len().saturating_sub(LISTED)..].to_vec()
}

/// With the time that acknowledges them all.
pub(super) fn message(losses: &[Loss]) -> String {
    let (earlier, latest) = losses.split_at(losses.len().saturating_sub(SPELT_OUT));
    let mut sentences: Vec<_> = latest.iter().map(sentence).collect();
    if !earlier.is_empty() {
        sentences.push(format!(
            "There are at least {} more: status.losses has the latest {LISTED}, and the checkpoints the rest.",
            earlier.len()
        ));
    }
    sentences.extend(latest.last().map(|last| {
        format!(
            "A loss does not stop capture. To clear this, set spec.acknowledgeDataLossTime to {}.",
            last.detected_time
        )
    }));
    sentences.join(" ")
}

fn sentence(loss: &Loss) -> String {
    let (partition, first, cause) = (&loss.partition, loss.first_sequence, &loss.cause);
    let what = match loss.last_sequence {
        Some(last) => format!("lost sequence numbers {first} to {last}"),
        None => format!("may have lost sequence numbers {first} onwards"),
    };
    format!("Partition {partition} {what} ({cause}).")
}
