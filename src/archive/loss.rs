//! Events that will never be archived.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// A checkpoint must stay small, however many gaps a hub has.
const MOST_KEPT: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Loss {
    pub first_sequence: i64,
    /// Absent when the hub was recreated, as nobody knows how far the old one went.
    pub last_sequence: Option<i64>,
    pub cause: Cause,
    pub detected_time: Timestamp,
    /// Which hub of that name the numbers belong to.
    pub hub_created_time: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Cause {
    Expired,
    HubRecreated,
    /// Only in stored checkpoints: no event is stepped over.
    Undecodable,
}

impl Cause {
    /// Public: it appears in status and metrics.
    pub fn name(self) -> &'static str {
        match self {
            Self::Expired => "Expired",
            Self::HubRecreated => "HubRecreated",
            Self::Undecodable => "Undecodable",
        }
    }
}

impl Loss {
    /// How many events, where that is known.
    pub fn events(&self) -> Option<u64> {
        Some(self.last_sequence?.abs_diff(self.first_sequence) + 1)
    }

    fn absorb(&mut self, later: Self) {
        self.first_sequence = self.first_sequence.min(later.first_sequence);
        self.last_sequence = self
            .last_sequence
            .zip(later.last_sequence)
            .map(|(a, b)| a.max(b));
        self.detected_time = self.detected_time.max(later.detected_time);
    }
}

impl std::fmt::Display for Loss {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.last_sequence {
            Some(last) => write!(f, "sequence numbers {} to {last} ", self.first_sequence)?,
            None => write!(
                f,
                "any events from sequence number {} on ",
                self.first_sequence
            )?,
        }
        f.write_str(match self.cause {
            Cause::Expired => {
                "left the hub before they were archived. Lengthen the hub's retention or, if its cleanup policy is \
                 Compact, set spec.source.compacted"
            }
            Cause::HubRecreated => {
                "were deleted with the hub, which has been created again. Let capture catch up before deleting a hub"
            }
            Cause::Undecodable => {
                "were stepped over by an earlier version, which could not decode them. While the hub still has \
                 them, `run` can archive that time again, to another container"
            }
        })
    }
}

/// Adds a loss to a bounded list. When it is full the oldest are joined, which overstates them.
pub(crate) fn record_loss(losses: &mut Vec<Loss>, loss: Loss) {
    let same_hub = |a: &Loss, b: &Loss| a.hub_created_time == b.hub_created_time;
    match losses.last_mut() {
        Some(last)
            if same_hub(last, &loss)
                && last.cause == loss.cause
                && last.last_sequence == loss.first_sequence.checked_sub(1) =>
        {
            last.absorb(loss);
        }
        _ => losses.push(loss),
    }
    if losses.len() > MOST_KEPT {
        match losses
            .windows(2)
            .position(|pair| same_hub(&pair[0], &pair[1]))
        {
            Some(index) => {
                let later = losses.remove(index + 1);
                losses[index].absorb(later);
            }
            None => drop(losses.remove(0)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recorded(ranges: impl IntoIterator<Item = (i64, i64)>) -> Vec<(i64, i64)> {
        let mut losses = Vec::new();
        for (first, last) in ranges {
            let time = Timestamp::UNIX_EPOCH;
            let (cause, last_sequence) = (Cause::Expired, Some(last));
            record_loss(
                &mut losses,
                Loss {
                    first_sequence: first,
                    last_sequence,
                    cause,
                    detected_time: time,
                    hub_created_time: time,
                },
            );
        }
        losses
            .iter()
            .map(|loss| (loss.first_sequence, loss.last_sequence.unwrap()))
            .collect()
    }

    #[test]
    fn only_adjacent_losses_are_joined() {
        assert_eq!(recorded([(0, 4), (5, 9), (11, 11)]), [(0, 9), (11, 11)]);
    }

    #[test]
    fn a_full_list_still_covers_every_loss() {
        let losses = recorded((0..100).map(|n| (2 * n, 2 * n)));
        assert_eq!(
            (losses.len(), losses[0], losses[1], losses[63]),
            (64, (0, 72), (74, 74), (198, 198))
        );
    }
}
