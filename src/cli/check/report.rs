//! What `check` prints.

use serde::Serialize;

use crate::cli::output;
use crate::worker::checks::{Finding, Outcome};

const FAILED: &str = "failed";
const WARNING: &str = "warning";
const UNPROVED: &str = "unproved";

#[derive(Serialize)]
pub(super) struct Report {
    pub passed: bool,
    checks: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    check: &'static str,
    result: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    message: String,
}

impl From<Finding> for Line {
    fn from(finding: Finding) -> Self {
        let (result, reason, message) = match finding.outcome {
            Outcome::Passed(message) => ("passed", None, message),
            Outcome::Failed(fault) => (FAILED, Some(fault.reason.name().into()), fault.message),
            Outcome::FailedInResourceManager(error) => (FAILED, Some(error.reason), error.message),
            Outcome::Warning(fault) => (WARNING, Some(fault.reason.name().into()), fault.message),
            Outcome::Unproved(message) => (UNPROVED, None, message),
            Outcome::Learnt(message) => ("learnt", None, message),
        };
        Self {
            check: finding.subject.name(),
            result,
            reason,
            message,
        }
    }
}

impl Report {
    pub fn of(findings: Vec<Finding>) -> Self {
        let checks = Vec::from_iter(findings.into_iter().map(Line::from));
        let passed = checks.iter().all(|line| line.result != FAILED);
        Self { passed, checks }
    }

    pub fn print(&self, as_json: bool) -> anyhow::Result<()> {
        let text = if as_json {
            serde_json::to_string_pretty(self)?
        } else {
            self.text()
        };
        Ok(output::print(&(output::harmless(&text) + "\n"))?)
    }

    fn text(&self) -> String {
        let lines = self.checks.iter().map(|line| {
            let result = line.result.replace(FAILED, "FAILED");
            let reason = line.reason.as_ref().map(|reason| format!("{reason}: "));
            let (check, reason, message) = (line.check, reason.unwrap_or_default(), &line.message);
            format!("{result:<8}  {check:<20}  {reason}{message}\n")
        });
        let count = |result| self.checks.iter().filter(|it| it.result == result).count();
        format!(
            "{}\n{}. Failures: {}, warnings: {}, unproved: {}.",
            lines.collect::<String>(),
            if self.passed { "Passed" } else { "Failed" },
            count(FAILED),
            count(WARNING),
            count(UNPROVED)
        )
    }
}
