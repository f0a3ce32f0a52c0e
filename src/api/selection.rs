//! Which of a namespace's hubs a source names. Azure ignores the letter case of their names.

use serde::{Deserialize, Serialize};

/// The condition of a capture that leaves selected hubs to an older one. Tables and `run` go by it too.
pub(crate) const HUBS_HELD: &str = "HubsHeldByOlder";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct HubSelection {
    /// Names, and patterns in which `*` stands for any text.
    pub include: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exclude: Vec<String>,
}

impl HubSelection {
    pub fn selects(&self, hub: &str) -> bool {
        let is_in = |list: &[String]| list.iter().any(|it| matches(it, hub));
        is_in(&self.include) && !is_in(&self.exclude)
    }

    /// Whether only a listing of the namespace can tell which hubs these are.
    pub fn has_patterns(&self) -> bool {
        self.include.iter().any(|it| is_pattern(it))
    }

    pub fn may_overlap(&self, other: &Self) -> bool {
        !self.concerning(other).include.is_empty()
    }

    /// With only the entries that can select a hub of `other`'s. A pattern counts as excluded only
    /// if an exclusion covers it whole.
    pub fn concerning(&self, other: &Self) -> Self {
        let is_excluded = |entry: &String| {
            let mut exclusions = self.exclude.iter().chain(&other.exclude);
            exclusions.any(|it| matches(it, entry))
        };
        let meeting = |entries: &[String]| {
            let meets = |ours: &&String| {
                let mut theirs = other.include.iter().filter(|it| !is_excluded(it));
                theirs.any(|theirs| can_both_match(ours, theirs))
            };
            Vec::from_iter(entries.iter().filter(meets).cloned())
        };
        let mut include = meeting(&self.include);
        include.retain(|it| !is_excluded(it));
        Self {
            include,
            exclude: meeting(&self.exclude),
        }
    }

    /// Those that are named in full, as they are spelt there, and then those of `listed` that match.
    pub fn resolve<'a>(&'a self, listed: impl IntoIterator<Item = &'a str>) -> Vec<String> {
        let named = self.include.iter().filter(|it| !is_pattern(it));
        let mut seen = std::collections::HashSet::new();
        named
            .map(String::as_str)
            .chain(listed)
            .filter(|hub| self.selects(hub) && seen.insert(hub.to_ascii_lowercase()))
            .map(String::from)
            .collect()
    }
}

fn is_pattern(entry: &str) -> bool {
    entry.contains('*')
}

fn can_both_match(a: &str, b: &str) -> bool {
    match (ends(a), ends(b)) {
        (None, _) => matches(b, a),
        (_, None) => matches(a, b),
        (Some((start, end)), Some((their_start, their_end))) => {
            (start.starts_with(&their_start) || their_start.starts_with(&start))
                && (end.ends_with(&their_end) || their_end.ends_with(&end))
        }
    }
}

/// What a pattern has before its first `*` and after its last. Whatever lies between can be fitted in.
fn ends(entry: &str) -> Option<(String, String)> {
    let (start, end) = (entry.split_once('*')?.0, entry.rsplit_once('*')?.1);
    Some((start.to_ascii_lowercase(), end.to_ascii_lowercase()))
}

fn matches(entry: &str, hub: &str) -> bool {
    if !is_pattern(entry) {
        return entry.eq_ignore_ascii_case(hub);
    }
    wildmatch::WildMatch::new_case_insensitive(entry).matches(hub)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selection(include: &[&str], exclude: &[&str]) -> HubSelection {
        let owned = |list: &[&str]| list.iter().map(|it| it.to_string()).collect();
        HubSelection {
            include: owned(include),
            exclude: owned(exclude),
        }
    }

    #[test]
    fn a_pattern_matches_whole_names_in_any_case_and_an_exclusion_wins() {
        let it = selection(&["orders", "Insights-*", "a.*.z"], &["*-TEST"]);
        for hub in ["ORDERS", "insights-", "insights-logs", "a.b.c.z"] {
            assert!(it.selects(hub), "{hub}");
        }
        for hub in ["orders2", "my-insights-x", "insights-test", "axbxz", "a.z"] {
            assert!(!it.selects(hub), "{hub}");
        }
    }

    #[test]
    fn selections_overlap_if_some_name_could_match_both() {
        for (a, b, expected) in [
            ("Orders", "orders", true),
            ("orders", "o*", true),
            ("orders", "x*", false),
            ("a*", "*z", true),
            ("A-*", "a-b*c*", true),
            ("a-*", "b-*", false),
            ("*-a", "x*-b", false),
            ("old", "*", false),
            ("o*", "*", true),
            ("x-a*", "*", false),
        ] {
            let (a, b) = (selection(&[a], &[]), selection(&[b], &["old", "x-*"]));
            let both_ways = [a.may_overlap(&b), b.may_overlap(&a)];
            assert_eq!(both_ways, [expected; 2], "{a:?} {b:?}");
        }
    }

    #[test]
    fn entries_that_cannot_concern_another_selection_are_left_out() {
        let elder = selection(&["a", "b", "log-*", "x*"], &["log-test", "xy"]);
        assert_eq!(
            elder.concerning(&selection(&["A", "c", "l*"], &[])),
            selection(&["a", "log-*"], &["log-test"])
        );
    }

    #[test]
    fn each_hub_is_resolved_once_and_keeps_the_spelling_of_the_spec() {
        let it = selection(&["Orders", "o*", "orders", "unlisted", "old"], &["old"]);
        assert_eq!(
            it.resolve(["other", "orders", "old", "x"]),
            ["Orders", "unlisted", "other"]
        );
    }
}
