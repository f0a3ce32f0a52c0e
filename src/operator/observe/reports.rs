//! What came of asking each worker for its report.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

/// A single failed request means little.
const FAILURES_TO_UNREACHABLE: u32 = 3;

/// By pod name. A pod that has not been asked yet is absent.
pub(crate) type Reports<R> = HashMap<String, PollResult<R>>;

#[derive(Clone, Debug)]
pub(crate) struct PollResult<R> {
    /// The latest, until the worker counts as unreachable.
    pub report: Option<Arc<R>>,
    /// When that report was asked for, which is before it was made.
    pub asked: Option<Instant>,
    /// Since that report.
    pub failures: u32,
}

impl<R> PollResult<R> {
    pub(crate) fn is_unreachable(&self) -> bool {
        self.failures >= FAILURES_TO_UNREACHABLE
    }

    pub(crate) fn after_failure(previous: Option<&Self>) -> Self {
        let failures = previous.map_or(0, |it| it.failures).saturating_add(1);
        let report = previous.and_then(|it| it.report.clone());
        Self {
            report: report.filter(|_| failures < FAILURES_TO_UNREACHABLE),
            asked: previous.and_then(|it| it.asked),
            failures,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_report_stands_until_the_third_failure() {
        let answered = PollResult {
            report: Some(Arc::new("report")),
            asked: None,
            failures: 0,
        };
        let fail = |previous| PollResult::after_failure(Some(&previous));
        let twice = fail(fail(answered));
        assert!(twice.report.is_some() && !twice.is_unreachable());
        let thrice = fail(twice);
        assert!(thrice.report.is_none() && thrice.is_unreachable());
    }
}
