//! Counts and times as a status holds them.

use jiff::Timestamp;

pub(crate) fn signed(count: u64) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}

/// As elsewhere in Kubernetes.
pub(crate) fn whole_seconds(time: Timestamp) -> Timestamp {
    Timestamp::from_second(time.as_second()).unwrap_or(time)
}
