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

/// A report that no pass has read is not dropped: it may be a worker's last, of its last commits.
pub(crate) fn keep_unread<R>(latest: &mut Reports<R>, unread: Reports<R>) {
    for (pod, result) in unread.into_iter().filter(|(_, it)| it.report.is_some()) {
        if latest.get(&pod).is_none_or(|it| it.report.is_none()) {
            latest.insert(pod, result);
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

    #[test]
    fn an_unread_report_gives_way_only_to_a_newer_one() {
        let round = |results: &[(&str, Option<&'static str>)]| {
            let result = |report: Option<_>| PollResult {
                report: report.map(Arc::new),
                asked: None,
                failures: 0,
            };
            Reports::from_iter(results.iter().map(|it| (it.0.into(), result(it.1))))
        };
        let mut latest = round(&[("running", Some("new")), ("stopped", None)]);
        let unread = ["running", "stopped", "gone"].map(|pod| (pod, Some("old")));

        keep_unread(&mut latest, round(&unread));
        keep_unread(&mut latest, round(&[("never answered", None)]));

        let reports = ["running", "stopped", "gone"].map(|pod| latest[pod].report.as_deref());
        assert_eq!(reports, [Some(&"new"), Some(&"old"), Some(&"old")]);
        assert_eq!(latest.len(), 3);
    }
}
