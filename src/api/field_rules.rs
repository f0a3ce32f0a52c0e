//! Rules for single fields, as data: a resource's CRD and its local validation are both made from them.
//!
//! Paths are relative to `spec`, and `[]` stands for each item of a list. Patterns keep to what RE2
//! and `regex_lite` read alike.

pub(super) struct FieldRules {
    pub ranges: &'static [Range],
    pub lists: &'static [List],
    pub texts: &'static [Text],
    /// Only the API server knows the earlier value.
    pub immutable: &'static [&'static str],
    pub why_immutable: &'static str,
}

pub(super) struct List {
    pub path: &'static str,
    pub max_items: usize,
    /// What a message adds to "list at most N".
    pub otherwise: &'static str,
}

pub(super) struct Range {
    pub path: &'static str,
    pub min: i64,
    pub max: i64,
}

pub(super) struct Text {
    pub path: &'static str,
    /// Also bounds the cost that the API server estimates for the checks.
    pub max_length: usize,
    pub checks: &'static [Check],
}

pub(super) struct Check {
    pub pattern: &'static str,
    pub must_match: bool,
    pub message: &'static str,
}

pub(super) const fn require(pattern: &'static str, message: &'static str) -> Check {
    Check {
        pattern,
        must_match: true,
        message,
    }
}

pub(super) const fn forbid(pattern: &'static str, message: &'static str) -> Check {
    Check {
        pattern,
        must_match: false,
        message,
    }
}

pub(super) const fn text(path: &'static str, max_length: usize, checks: &'static [Check]) -> Text {
    Text {
        path,
        max_length,
        checks,
    }
}

pub(super) const fn range(path: &'static str, min: i64, max: i64) -> Range {
    Range { path, min, max }
}
