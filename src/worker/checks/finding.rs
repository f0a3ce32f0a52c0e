//! What a check found.

use crate::azure::ArmError;
use crate::fault::Fault;

/// In the order in which they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Subject {
    Spec,
    HubList,
    Hub,
    Link,
    Memory,
    Archive,
    Listing,
    CheckpointContainer,
    Checkpoints,
    Table,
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
            Self::HubList => "hub-list",
            Self::Hub => "hub",
            Self::Link => "link",
            Self::Memory => "memory",
            Self::Archive => "archive",
            Self::Listing => "listing",
            Self::CheckpointContainer => "checkpoint-container",
            Self::Checkpoints => "checkpoints",
            Self::Table => "table",
            Self::RoundTrip => "round-trip",
            Self::Clock => "clock",
            Self::ResourceManager => "resource-manager",
            Self::Notification => "notification",
        }
    }

    pub fn found(self, outcome: Outcome) -> Finding {
        Finding {
            subject: self,
            hub: None,
            outcome,
        }
    }

    pub fn failed(self, fault: Fault) -> Finding {
        self.found(Outcome::Failed(fault))
    }

    pub(in crate::worker) fn passed(self, what: impl Into<String>) -> Finding {
        self.found(Outcome::Passed(what.into()))
    }

    pub(in crate::worker) fn unproved(self, why: impl Into<String>) -> Finding {
        self.found(Outcome::Unproved(why.into()))
    }

    /// It can't be tried until the other is mended.
    pub(in crate::worker) fn waits_for(self, other: Self) -> Finding {
        self.unproved(format!("not tried, since {} failed", other.name()))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Finding {
    pub subject: Subject,
    /// Which of several hubs it is about.
    pub hub: Option<String>,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Outcome {
    Passed(String),
    Failed(Fault),
    FailedInResourceManager(ArmError),
    /// Capture works all the same.
    Warning(Fault),
    WarningFromResourceManager(ArmError),
    Unproved(String),
    /// A fact about the service, neither good nor bad.
    Learnt(String),
}

/// Sorted, and with a fault that several checks met shown once.
pub(in crate::worker) fn tidy(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| finding.subject);
    let mut shown: Vec<Finding> = Vec::new();
    for finding in findings {
        let is_failure = matches!(finding.outcome, Outcome::Failed(_));
        let is_same = |it: &&Finding| it.outcome == finding.outcome && it.hub == finding.hub;
        let earlier = shown.iter().find(is_same);
        match earlier.filter(|_| is_failure).map(|it| it.subject) {
            Some(subject) if subject == finding.subject => {}
            Some(subject) => {
                let same = format!("it met the same fault as {}", subject.name());
                shown.push(Finding {
                    outcome: Outcome::Unproved(same),
                    ..finding
                });
            }
            None => shown.push(finding),
        }
    }
    shown
}

/// One list for several hubs. What all of them have in common is said once, and so is a pass that
/// some have.
pub(super) fn merge(of_hubs: Vec<(String, Vec<Finding>)>) -> Vec<Finding> {
    let hub_count = of_hubs.len();
    let mut groups: Vec<(Finding, Vec<String>)> = Vec::new();
    for (hub, findings) in of_hubs {
        for finding in findings {
            match groups.iter_mut().find(|(it, _)| *it == finding) {
                Some((_, hubs)) => hubs.push(hub.clone()),
                None => groups.push((finding, vec![hub.clone()])),
            }
        }
    }
    let lines = groups.into_iter().flat_map(|(finding, hubs)| {
        let of_hub = |hub| Finding {
            hub: Some(hub),
            ..finding.clone()
        };
        match &finding.outcome {
            _ if hubs.len() == 1 => hubs.into_iter().map(of_hub).collect(),
            Outcome::Passed(what) => {
                let count = hubs.len();
                vec![finding.subject.passed(format!("{what} ({count} hubs)"))]
            }
            _ if hubs.len() == hub_count => vec![finding],
            _ => hubs.into_iter().map(of_hub).collect(),
        }
    });
    lines.collect()
}
