//! What came of asking each worker for its report.

use std::collections::HashMap;
use std::sync::Arc;

use crate::protocol::{Problem, Report};

/// A single failed request means little.
const FAILURES_TO_UNREACHABLE: u32 = 3;

/// By pod name. A pod that has not been asked yet is absent.
pub(crate) type Reports = HashMap<String, PollResult>;

#[derive(Clone, Debug, Default)]
pub(crate) struct PollResult {
    /// The latest, until the worker counts as unreachable.
    pub report: Option<Arc<Report>>,
    /// Since that report.
    pub failures: u32,
}

impl PollResult {
    pub(crate) fn is_unreachable(&self) -> bool {
        self.failures >= FAILURES_TO_UNREACHABLE
    }

    pub(crate) fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.report.iter().flat_map(|report| {
            let of_partitions = report.partitions.iter().flat_map(|it| &it.problem);
            report.problem.iter().chain(of_partitions)
        })
    }

    pub(crate) fn after_failure(&self) -> Self {
        let failures = self.failures.saturating_add(1);
        Self {
            report: self
                .report
                .clone()
                .filter(|_| failures < FAILURES_TO_UNREACHABLE),
            failures,
        }
    }
}
