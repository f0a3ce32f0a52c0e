//! Which events a file holds.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Checkpoints store this. There are fewer events than the numbers suggest only around a gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct EventRange {
    pub first_sequence: i64,
    pub last_sequence: i64,
    pub count: u64,
    pub first_time: Timestamp,
    pub last_time: Timestamp,
}

impl EventRange {
    /// Those of these intended events that a file lacks. Where a hole is inside the file, its place is unknown,
    /// and the answer is the whole range.
    pub fn missing_from(self, written: Option<EventRange>) -> Vec<RangeInclusive<i64>> {
        let whole = self.first_sequence..=self.last_sequence;
        match written {
            // A stored intent may count fewer than its span now yields, having stepped over some.
            Some(span) if span.count >= self.count && span.first_sequence <= *whole.start() => {
                Vec::new()
            }
            Some(span) if span.last_sequence.abs_diff(span.first_sequence) < span.count => {
                let head = self.first_sequence..=span.first_sequence.saturating_sub(1);
                let tail = span.last_sequence.saturating_add(1)..=self.last_sequence;
                [head, tail]
                    .into_iter()
                    .filter(|range| !range.is_empty())
                    .collect()
            }
            _ => vec![whole],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_file_lacks_is_exact_at_its_ends_and_overstated_inside() {
        let span = |first_sequence, last_sequence, count| EventRange {
            first_sequence,
            last_sequence,
            count,
            first_time: Timestamp::UNIX_EPOCH,
            last_time: Timestamp::UNIX_EPOCH,
        };
        let missing = EventRange::missing_from;
        let intended = span(10, 19, 10);
        assert_eq!(missing(intended, Some(intended)), []);
        assert_eq!(missing(intended, Some(span(13, 19, 7))), [10..=12]);
        assert_eq!(missing(intended, Some(span(11, 17, 7))), [10..=10, 18..=19]);
        assert_eq!(missing(intended, Some(span(10, 19, 9))), [10..=19]);
        assert_eq!(missing(intended, None), [10..=19]);
        assert_eq!(missing(span(10, 19, 9), Some(span(10, 19, 9))), []);
    }
}
