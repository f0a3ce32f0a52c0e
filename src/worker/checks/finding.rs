//! What a check found.

use crate::azure::ArmError;
use crate::fault::Fault;

/// In the order in which they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Subject {
    Spec,
    Hub,
    Link,
    Memory,
    Archive,
    Listing,
    CheckpointContainer,
    Checkpoints,
    RoundTrip,
    Clock,
    ResourceManager,
    Notification,
}

impl Subject {
    /// Public: it appears in `check --json`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Spec => "spec",
            Self::Hub => "hub",
            Self::Link => "link",
            Self::Memory => "memory",
            Self::Archive => "archive",
            Self::Listing => "listing",
            Self::CheckpointContainer => "checkpoint-container",
            Self::Checkpoints => "checkpoints",
            Self::RoundTrip => "round-trip",
            Self::Clock => "clock",
            Self::ResourceManager => "resource-manager",
            Self::Notification => "notification",
        }
    }

    pub fn found(self, outcome: Outcome) -> Finding {
        let subject = self;
        Finding { subject, outcome }
    }

    pub fn failed(self, fault: Fault) -> Finding {
        self.found(Outcome::Failed(fault))
    }

    pub(super) fn passed(self, what: impl Into<String>) -> Finding {
        self.found(Outcome::Passed(what.into()))
    }

    pub(super) fn unproved(self, why: impl Into<String>) -> Finding {
        self.found(Outcome::Unproved(why.into()))
    }

    /// It can't be tried until the other is mended.
    pub(super) fn waits_for(self, other: Self) -> Finding {
        self.unproved(format!("not tried, since {} failed", other.name()))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Finding {
    pub subject: Subject,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Outcome {
    Passed(String),
    Failed(Fault),
    FailedInResourceManager(ArmError),
    /// Capture works all the same.
    Warning(Fault),
    Unproved(String),
    /// A fact about the service, neither good nor bad.
    Learnt(String),
}

/// Sorted, and with a fault that several checks met shown once.
pub(super) fn tidy(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| finding.subject);
    let mut shown: Vec<Finding> = Vec::new();
    for finding in findings {
        let is_failure = matches!(finding.outcome, Outcome::Failed(_));
        let earlier = shown.iter().find(|it| it.outcome == finding.outcome);
        match earlier.filter(|_| is_failure).map(|it| it.subject) {
            Some(subject) if subject == finding.subject => {}
            Some(subject) => {
                let same = format!("it met the same fault as {}", subject.name());
                shown.push(finding.subject.unproved(same));
            }
            None => shown.push(finding),
        }
    }
    shown
}
