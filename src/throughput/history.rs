//! Who changed a namespace's units, and when, from successive descriptions of it.

use jiff::{SignedDuration, Timestamp};

use super::auto_deflate::Provisioned;
use crate::api::Scale;

/// How long a step that we asked for may take to show.
const STEP_LIMIT: SignedDuration = SignedDuration::from_mins(10);
const BY_OTHERS: &str = "auto-inflate or someone else changed them";

#[derive(Debug, Default)]
pub(crate) struct History {
    seen: Option<Provisioned>,
    /// A step of ours that has not finished.
    asked: Option<Scale>,
    pub last_scale: Option<Scale>,
    pub changed_by_us: Option<Timestamp>,
    pub changed_by_others: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnitsChange {
    None,
    OurStep,
    OthersStep,
    /// Our step never showed.
    StepIgnored,
}

impl History {
    /// Also if the reply was lost, since the request may have arrived.
    pub fn ask(&mut self, step: Scale) {
        self.asked = Some(step);
    }

    pub fn awaited_units(&self) -> Option<i32> {
        self.asked.as_ref().map(|step| step.to)
    }

    pub fn observe(&mut self, namespace: &Provisioned, now: Timestamp) -> UnitsChange {
        let Some(before) = self.seen.replace(namespace.clone()) else {
            // What happened before we looked can't be told from anyone else's doing.
            self.changed_by_others = namespace.updated.or(Some(now));
            return UnitsChange::None;
        };
        if let Some(step) = self.asked.take() {
            let is_late = now.duration_since(step.time) > STEP_LIMIT;
            if namespace.units == step.to && (namespace.settled || is_late) {
                self.changed_by_us = Some(now);
                self.last_scale = Some(step);
                return UnitsChange::OurStep;
            }
            if [step.from, step.to].contains(&namespace.units) {
                self.asked = (!is_late).then_some(step);
                return if is_late {
                    UnitsChange::StepIgnored
                } else {
                    UnitsChange::None
                };
            }
        }
        if namespace.units != before.units || namespace.updated != before.updated {
            self.changed_by_others = Some(now);
        }
        if namespace.units == before.units {
            return UnitsChange::None;
        }
        self.last_scale = Some(Scale {
            time: now,
            from: before.units,
            to: namespace.units,
            reason: BY_OTHERS.into(),
        });
        UnitsChange::OthersStep
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(minute: i64) -> Timestamp {
        Timestamp::from_second(60 * minute).unwrap()
    }

    fn namespace(units: i32, settled: bool, updated: i64) -> Provisioned {
        Provisioned {
            units,
            auto_inflate: true,
            settled,
            updated: Some(at(updated)),
        }
    }

    fn having_asked() -> History {
        let mut history = History::default();
        history.observe(&namespace(10, true, 0), at(500));
        history.ask(Scale {
            time: at(500),
            from: 10,
            to: 3,
            reason: "ours".into(),
        });
        history
    }

    #[test]
    fn our_own_step_counts_once_it_has_finished_and_is_nobody_elses() {
        let mut history = having_asked();
        let states = [
            namespace(10, false, 500),
            namespace(3, false, 501),
            namespace(3, true, 502),
            namespace(3, true, 502),
        ];
        let changes = states.map(|state| history.observe(&state, at(502)));
        assert_eq!(
            changes,
            [
                UnitsChange::None,
                UnitsChange::None,
                UnitsChange::OurStep,
                UnitsChange::None
            ]
        );
        assert_eq!(
            (history.changed_by_us, history.changed_by_others),
            (Some(at(502)), Some(at(0)))
        );
        assert_eq!(history.last_scale.unwrap().reason, "ours");
    }

    #[test]
    fn a_step_that_is_overtaken_or_ignored_is_not_ours() {
        let mut history = having_asked();
        assert_eq!(
            history.observe(&namespace(12, true, 0), at(501)),
            UnitsChange::OthersStep
        );
        assert_eq!(
            (history.awaited_units(), history.changed_by_others),
            (None, Some(at(501)))
        );
        let mut history = having_asked();
        assert_eq!(
            history.observe(&namespace(10, true, 0), at(511)),
            UnitsChange::StepIgnored
        );
        assert_eq!((history.awaited_units(), history.last_scale), (None, None));
    }

    #[test]
    fn any_edit_is_a_change_and_so_is_an_unknown_past() {
        let mut history = History::default();
        history.observe(
            &Provisioned {
                updated: None,
                ..namespace(10, true, 0)
            },
            at(500),
        );
        assert_eq!(history.changed_by_others, Some(at(500)));
        assert_eq!(
            history.observe(&namespace(10, true, 600), at(601)),
            UnitsChange::None
        );
        assert_eq!(history.changed_by_others, Some(at(601)));
    }
}
