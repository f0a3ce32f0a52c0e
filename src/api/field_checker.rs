//! Applies the rules for single fields, as the API server would.

use regex_lite::Regex;
use serde::Serialize;
use serde_json::Value;

use super::common_rules::{MEMORY_LIMIT, QUANTITIES, QUANTITY};
use super::field_rules::{Check, FieldRules, List, Range, Text};
use super::violation::Violations;

pub(super) struct FieldChecker {
    rules: &'static FieldRules,
    texts: Vec<(&'static Text, Vec<CompiledCheck>)>,
    quantity: CompiledCheck,
    memory_limit: CompiledCheck,
}

impl FieldChecker {
    pub(super) fn new(rules: &'static FieldRules) -> Self {
        let compile =
            |text: &'static Text| (text, text.checks.iter().map(CompiledCheck::new).collect());
        Self {
            rules,
            texts: rules.texts.iter().map(compile).collect(),
            quantity: CompiledCheck::new(&QUANTITY),
            memory_limit: CompiledCheck::new(&MEMORY_LIMIT),
        }
    }

    pub(super) fn check(&self, spec: &impl Serialize) -> Violations {
        let spec = serde_json::to_value(spec).unwrap_or_default();
        let mut violations = Violations::default();
        for &Range { path, min, max } in self.rules.ranges {
            if let Some(value) = at(&spec, path).as_i64()
                && !(min..=max).contains(&value)
            {
                violations.add(
                    path,
                    &format!("{value} is out of range: use {min} to {max}"),
                );
            }
        }
        for (text, checks) in &self.texts {
            for (path, value) in self.texts_at(&spec, text.path) {
                let most = text.max_length;
                if value.chars().count() > most {
                    violations.add(
                        &path,
                        &format!("is too long: use at most {most} characters"),
                    );
                } else if let Some(broken) = checks.iter().find(|it| it.is_broken_by(value)) {
                    violations.add(&path, broken.check.message);
                }
            }
        }
        for list in self.overlong_lists(&spec) {
            let (most, otherwise) = (list.max_items, list.otherwise);
            violations.add(
                list.path,
                &format!("is too long: list at most {most}{otherwise}"),
            );
        }
        self.check_resources(&spec, &mut violations);
        violations
    }

    fn overlong_lists(&self, spec: &Value) -> impl Iterator<Item = &List> {
        let lists = self.rules.lists.iter();
        lists.filter(|list| at(spec, list.path).get(list.max_items).is_some())
    }

    /// Each with its own path. The items of a list that is too long are not looked at.
    fn texts_at<'a>(&self, spec: &'a Value, path: &str) -> Vec<(String, &'a str)> {
        let Some((list, within)) = path.split_once("[]") else {
            return Vec::from_iter(at(spec, path).as_str().map(|it| (path.into(), it)));
        };
        if self.overlong_lists(spec).any(|it| it.path == list) {
            return Vec::new();
        }
        let items = at(spec, list).as_array().into_iter().flatten().enumerate();
        let texts = items.filter_map(|(index, item)| {
            Some((
                format!("{list}[{index}]{within}"),
                at(item, within).as_str()?,
            ))
        });
        texts.collect()
    }

    fn check_resources(&self, spec: &Value, violations: &mut Violations) {
        for path in QUANTITIES {
            for (name, value) in at(spec, path).as_object().into_iter().flatten() {
                if value
                    .as_str()
                    .is_none_or(|it| self.quantity.is_broken_by(it))
                {
                    violations.add(&format!("{path}.{}", name.escape_debug()), QUANTITY.message);
                }
            }
        }
        // Without a limit, the request is the limit.
        let memory = ["limits", "requests"].into_iter().find_map(|map| {
            let path = format!("workers.resources.{map}.memory");
            Some((at(spec, &path).as_str()?, path))
        });
        if let Some((_, path)) = memory.filter(|(value, _)| self.memory_limit.is_broken_by(value)) {
            violations.add(&path, MEMORY_LIMIT.message);
        }
    }
}

struct CompiledCheck {
    check: &'static Check,
    regex: Regex,
}

impl CompiledCheck {
    fn new(check: &'static Check) -> Self {
        let regex = Regex::new(check.pattern).expect("a constant pattern");
        Self { check, regex }
    }

    fn is_broken_by(&self, value: &str) -> bool {
        self.regex.is_match(value) != self.check.must_match
    }
}

/// Null if it is absent.
fn at<'a>(object: &'a Value, path: &str) -> &'a Value {
    let names = path.split('.').filter(|name| !name.is_empty());
    names.fold(object, |parent, name| &parent[name])
}
