//! What is wrong with a spec.

use std::fmt;

/// One broken rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation {
    /// The field's path, such as `spec.source.eventHub`.
    pub field: String,
    /// The cause and the remedy.
    pub message: String,
}

/// Everything that is wrong with a spec: at most one violation for each field.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InvalidSpec {
    /// Never empty.
    pub violations: Vec<Violation>,
}

impl fmt::Display for InvalidSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Violation { field, message }) in self.violations.iter().enumerate() {
            let separator = if index == 0 { "" } else { "; " };
            write!(f, "{separator}{field}: {message}")?;
        }
        Ok(())
    }
}

impl std::error::Error for InvalidSpec {}

#[derive(Default)]
pub(super) struct Violations(Vec<Violation>);

impl Violations {
    /// `path` is relative to `spec`. A field keeps its first violation.
    pub(super) fn add(&mut self, path: &str, message: &str) {
        let field = format!("spec.{path}");
        if self.0.iter().all(|known| known.field != field) {
            let message = message.into();
            self.0.push(Violation { field, message });
        }
    }

    pub(super) fn into_result(self) -> Result<(), InvalidSpec> {
        if self.0.is_empty() {
            Ok(())
        } else {
            Err(InvalidSpec { violations: self.0 })
        }
    }
}
