//! The deflation rule on day-long traces, against a simulated namespace that inflates and bills.

use std::f64::consts::TAU;

use jiff::Timestamp;
use serde_json::json;

use crate::api::{AutoDeflate, Scale};
use crate::throughput::{Decision, Evidence, History, Hold, Minute, OwnLoad, Provisioned, decide};

const HOUR: i64 = 60;
const DAY: i64 = 24 * HOUR;

fn at(minute: i64) -> Timestamp {
    Timestamp::from_second((20_000 * DAY + minute) * 60).unwrap()
}

fn defaults() -> AutoDeflate {
    serde_json::from_value(json!({})).unwrap()
}

#[derive(Debug, Default)]
struct Outcome {
    /// Minute, and units after.
    steps: Vec<(i64, i32)>,
    inflations: Vec<i64>,
    /// Each hour's peak.
    billed: Vec<i32>,
}

/// `load` is in units. Auto-inflate follows it within the minute, which counts as throttled.
/// Monitor shows a minute two minutes later, if `is_shown(now, minute)`.
fn simulate(
    settings: Option<AutoDeflate>,
    days: i64,
    units: i32,
    load: impl Fn(i64) -> f64,
    is_shown: impl Fn(i64, i64) -> bool,
) -> Outcome {
    let mut namespace = Provisioned {
        units,
        auto_inflate: true,
        settled: true,
        updated: Some(at(-DAY)),
    };
    let (mut history, mut outcome) = (History::default(), Outcome::default());
    for now in 0..days * DAY {
        if load(now) > f64::from(namespace.units) {
            namespace.units = load(now).ceil() as i32;
            outcome.inflations.push(now);
        }
        outcome.billed.resize((now / HOUR + 1) as usize, 0);
        let billed = outcome.billed.last_mut().unwrap();
        *billed = namespace.units.max(*billed);

        let Some(settings) = &settings else { continue };
        history.observe(&namespace, at(now));
        let shown = (now - 70..=now - 2).filter(|minute| is_shown(now, *minute));
        let minutes = Vec::from_iter(shown.map(|minute| Minute {
            start: at(minute),
            units: load(minute),
            throttled: outcome.inflations.contains(&minute),
        }));
        let evidence = Evidence {
            namespace: &namespace,
            minutes: &minutes,
            own: OwnLoad::default(),
            changed_by_others: history.changed_by_others,
            changed_by_us: history.changed_by_us,
            now: at(now),
        };
        if let Decision::Lower {
            to, is_due: true, ..
        } = decide(settings, evidence)
        {
            history.ask(Scale {
                time: at(now),
                from: namespace.units,
                to,
                reason: String::new(),
            });
            (namespace.units, namespace.updated) = (to, Some(at(now)));
            outcome.steps.push((now, to));
        }
    }
    outcome
}

fn day(units: i32, load: impl Fn(i64) -> f64) -> Outcome {
    simulate(Some(defaults()), 1, units, load, |_, _| true)
}

/// From 1 unit at midnight to 19.5 at noon.
fn wave(minute: i64) -> f64 {
    10.25 - 9.25 * (TAU * minute as f64 / DAY as f64).cos()
}

#[test]
fn a_daily_wave_is_followed_down_and_turns_twice_a_day() {
    let outcome = simulate(Some(defaults()), 3, 20, wave, |_, _| true);
    assert!(outcome.steps.len() > 15, "{outcome:?}");
    for &(minute, units) in &outcome.steps {
        assert_eq!(minute % HOUR, 50);
        assert!(wave(minute) <= 0.7 * f64::from(units));
    }
    let downs = outcome.steps.iter().map(|(minute, _)| (*minute, "down"));
    let mut moves =
        Vec::from_iter(downs.chain(outcome.inflations.iter().map(|minute| (*minute, "up"))));
    moves.sort_unstable();
    moves.dedup_by_key(|(_, direction)| *direction);
    // The first gives back what the namespace began with.
    assert_eq!(moves.len(), 1 + 3 * 2, "{moves:?}");
}

#[test]
fn the_manual_gives_the_units_billed_on_the_daily_wave() {
    let second_day = |settings| {
        let outcome = simulate(settings, 2, 20, wave, |_, _| true);
        outcome.billed[24..].iter().sum::<i32>()
    };
    let manual = include_str!("../../../docs/throughput.md");
    let rows = [
        format!("| Auto-inflate alone | {} |", second_day(None)),
        format!(
            "| With `autoDeflate: {{}}` | {} |",
            second_day(Some(defaults()))
        ),
    ];
    println!("{}", rows.join("\n"));
    assert!(rows.iter().all(|row| manual.contains(row)));
}

#[test]
fn a_spike_is_given_back_in_one_step_after_two_hours() {
    let outcome = day(2, |minute| {
        if (600..605).contains(&minute) {
            15.0
        } else {
            1.0
        }
    });
    assert_eq!(
        (outcome.inflations, outcome.steps),
        (vec![600], vec![(12 * HOUR + 50, 2)])
    );
}

#[test]
fn an_hourly_job_keeps_its_units_whenever_it_runs() {
    for start in 0..HOUR {
        let outcome = day(20, |minute| {
            if minute.rem_euclid(HOUR) == start {
                6.9
            } else {
                0.1
            }
        });
        assert_eq!(
            (outcome.inflations, outcome.steps),
            (vec![], vec![(50, 10)])
        );
    }
}

#[test]
fn a_sawtooth_at_a_threshold_does_not_flap() {
    // Around where the target changes, and around where auto-inflate would act.
    for (middle, period) in [(2.8, 7), (2.8, 200), (4.0, 7), (4.0, 200)] {
        let outcome = day(10, |minute| {
            middle - 0.1 + 0.2 * minute.rem_euclid(period) as f64 / period as f64
        });
        assert!(
            outcome.inflations.is_empty() && (1..=2).contains(&outcome.steps.len()),
            "{outcome:?}"
        );
    }
}

#[test]
fn nothing_is_lowered_on_missing_or_stale_metrics() {
    let steps =
        |is_shown: fn(i64, i64) -> bool| simulate(Some(defaults()), 1, 20, |_| 1.0, is_shown).steps;
    assert_eq!(steps(|_, _| true), [(50, 2)]);
    assert_eq!(steps(|_, _| false), []);
    assert_eq!(steps(|now, minute| now - minute > 6), []);
    assert_eq!(steps(|_, minute| minute % HOUR != 17), []);
    assert_eq!(steps(|_, minute| minute > 10 * HOUR), [(11 * HOUR + 50, 2)]);
}

#[test]
fn each_safety_rule_holds_a_step_by_itself() {
    let quiet = |units| {
        Vec::from_iter((-20..48).map(|minute| Minute {
            start: at(minute),
            units,
            throttled: false,
        }))
    };
    let (minutes, zeros, mut throttled) = (quiet(1.0), quiet(0.0), quiet(1.0));
    throttled[10].throttled = true;
    let namespace = Provisioned {
        units: 10,
        auto_inflate: true,
        settled: true,
        updated: None,
    };
    let fixed = Provisioned {
        auto_inflate: false,
        ..namespace.clone()
    };
    let busy = Provisioned {
        settled: false,
        ..namespace.clone()
    };
    let own = |ingress_units, lag_seconds| OwnLoad {
        ingress_units,
        lag_seconds,
    };
    let clear = Evidence {
        namespace: &namespace,
        minutes: &minutes,
        own: own(0.5, 60),
        changed_by_others: Some(at(-70)),
        changed_by_us: Some(at(-4)),
        now: at(50),
    };
    assert_eq!(
        decide(&defaults(), clear),
        Decision::Lower {
            to: 2,
            peak: 1.0,
            is_due: true
        }
    );
    for (hold, evidence) in [
        (
            Hold::AutoInflateOff,
            Evidence {
                namespace: &fixed,
                ..clear
            },
        ),
        (
            Hold::NamespaceBusy,
            Evidence {
                namespace: &busy,
                ..clear
            },
        ),
        (
            Hold::MetricsMissing,
            Evidence {
                minutes: &zeros,
                ..clear
            },
        ),
        (
            Hold::NothingToSave,
            Evidence {
                own: own(6.5, 0),
                ..clear
            },
        ),
        (
            Hold::RecentThrottling,
            Evidence {
                minutes: &throttled,
                ..clear
            },
        ),
        (
            Hold::CatchingUp,
            Evidence {
                own: own(0.5, 61),
                ..clear
            },
        ),
        (
            Hold::RecentChange,
            Evidence {
                changed_by_others: Some(at(-69)),
                ..clear
            },
        ),
        (
            Hold::RecentChange,
            Evidence {
                changed_by_us: Some(at(45)),
                ..clear
            },
        ),
    ] {
        assert_eq!(decide(&defaults(), evidence), Decision::Hold(hold));
    }
    let floor = AutoDeflate {
        min_units: 7,
        ..defaults()
    };
    assert_eq!(
        decide(
            &floor,
            Evidence {
                now: at(49),
                changed_by_others: None,
                ..clear
            }
        ),
        Decision::Lower {
            to: 7,
            peak: 1.0,
            is_due: false
        }
    );
}
