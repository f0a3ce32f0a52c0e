//! Whether a resource is ready and, if not, why.

use crate::protocol::Problem;

pub(crate) const HANDING_OVER: &str = "HandingOver";
pub(crate) const STARTING: &str = "Starting";
pub(crate) const SUSPENDING: &str = "Suspending";
pub(crate) const SUSPENDED: &str = "Suspended";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Health {
    pub(crate) phase: Phase,
    pub(crate) reason: String,
    pub(crate) message: String,
    /// All that is wrong, beginning with what `reason` names.
    pub(crate) problems: Vec<Problem>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Phase {
    /// Ready, with nothing left to do.
    Settled,
    /// Ready, since the work is being done, but the workers are not yet as specified.
    Changing,
    /// Not ready, for a cause that usually passes within seconds.
    Interrupted,
    /// Not ready, for a cause that may pass by itself.
    Waiting,
    /// Not ready until a person acts.
    Stalled,
}

impl Health {
    pub(crate) fn new(phase: Phase, reason: &str, message: impl Into<String>) -> Self {
        Self {
            phase,
            reason: reason.into(),
            message: message.into(),
            problems: Vec::new(),
        }
    }

    pub(crate) fn troubled(phase: Phase, problem: &Problem) -> Self {
        Self {
            problems: vec![problem.clone()],
            ..Self::new(phase, &problem.reason, &problem.message)
        }
    }

    /// For a cause that only a person can remove.
    pub(crate) fn stalled(reason: &str, message: String) -> Self {
        let problem = Problem {
            reason: reason.into(),
            message,
            stalled: true,
        };
        Self::troubled(Phase::Stalled, &problem)
    }

    pub(crate) fn not_ready(problem: &Problem) -> Self {
        let phase = if problem.stalled {
            Phase::Stalled
        } else {
            Phase::Waiting
        };
        Self::troubled(phase, problem)
    }

    pub(crate) fn invalid_spec(error: &str) -> Self {
        let message = format!(
            "{error}. Correct the resource; until then any workers keep to the last valid spec."
        );
        Self::stalled("InvalidSpec", message)
    }

    pub(crate) fn is_ready(&self) -> bool {
        matches!(self.phase, Phase::Settled | Phase::Changing)
    }

    pub(crate) fn is_at_work(&self) -> bool {
        self.is_ready() && self.reason != SUSPENDED
    }

    /// Lists these too, behind the one that is named. A health that names none lists none.
    pub(crate) fn with_problems(mut self, others: impl IntoIterator<Item = Problem>) -> Self {
        if !self.problems.is_empty() {
            for problem in others {
                if !self.problems.contains(&problem) {
                    self.problems.push(problem);
                }
            }
        }
        self
    }
}
