//! Picks the seeds of both simulations, and plays them on every core.
//!
//! `SIMULATION_SEEDS` is `A..B`, `A..` or one seed, whose every step is then printed. After
//! `SIMULATION_MINUTES`, if it is set, no further seed is begun.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::time::{Duration, Instant};

const MOST_FAILURES: usize = 10;

pub(crate) struct Seeds {
    range: Range<u64>,
    time_limit: Duration,
}

/// `make` passes an empty one for none.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|it| !it.is_empty())
}

fn parse_range(text: &str) -> Option<Range<u64>> {
    let number = |text: &str| text.parse::<u64>().ok();
    Some(match text.split_once("..") {
        Some((from, "")) => number(from)?..u64::MAX,
        Some((from, to)) => number(from)?..number(to)?,
        None => number(text)?..number(text)?.checked_add(1)?,
    })
}

impl Seeds {
    pub fn chosen_or(usual: Range<u64>) -> Self {
        let range = variable("SIMULATION_SEEDS").map_or(usual, |text| {
            parse_range(&text).expect("SIMULATION_SEEDS is a number, A..B or A..")
        });
        let time_limit = variable("SIMULATION_MINUTES").map_or(Duration::MAX, |text| {
            let minutes: f64 = text.parse().expect("SIMULATION_MINUTES is a number");
            Duration::from_secs_f64(minutes * 60.0)
        });
        Self { range, time_limit }
    }

    pub fn is_one(&self) -> bool {
        self.range.clone().take(2).count() == 1
    }

    /// Returns the seeds that it completed, and panics if one had a violation, which `play` returns.
    pub fn play(
        &self,
        make_target: &str,
        play: impl Fn(u64) -> Option<String> + Sync,
    ) -> Range<u64> {
        let (left, failures) = (Mutex::new(self.range.clone()), Mutex::new(BTreeMap::new()));
        let began = Instant::now();
        let next = || {
            let goes_on =
                began.elapsed() < self.time_limit && failures.lock().unwrap().len() < MOST_FAILURES;
            goes_on.then(|| left.lock().unwrap().next())?
        };
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        std::thread::scope(|scope| {
            for _ in 0..threads {
                scope.spawn(|| {
                    while let Some(seed) = next() {
                        let played = catch_unwind(AssertUnwindSafe(|| play(seed)));
                        let violation = played.unwrap_or_else(|_| Some("it panicked".into()));
                        if let Some(violation) = violation {
                            println!("seed {seed} fails: {violation}");
                            failures.lock().unwrap().insert(seed, violation);
                        }
                    }
                });
            }
        });
        let completed = self.range.start..left.into_inner().unwrap().start;
        println!(
            "completed {} seeds ({completed:?}) in {} s on {threads} threads",
            completed.end - completed.start,
            began.elapsed().as_secs()
        );
        let failures = failures.into_inner().unwrap();
        assert!(
            failures.is_empty(),
            "replay one with `make {make_target} SEEDS=<seed>`: {failures:#?}"
        );
        completed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seeds(text: &str, time_limit: Duration) -> Seeds {
        let range = parse_range(text).unwrap();
        Seeds { range, time_limit }
    }

    #[test]
    fn each_chosen_seed_is_played_once() {
        for (text, expected) in [("7", 7..8), ("3..90", 3..90)] {
            let (seeds, played) = (seeds(text, Duration::MAX), Mutex::new(Vec::new()));
            let completed = seeds.play("", |seed| {
                played.lock().unwrap().push(seed);
                None
            });
            let mut played = played.into_inner().unwrap();
            played.sort_unstable();
            assert_eq!((played, completed), (expected.clone().collect(), expected));
            assert_eq!(seeds.is_one(), text == "7");
        }
    }

    #[test]
    fn no_seed_is_begun_after_the_time_limit() {
        assert_eq!(seeds("5..", Duration::ZERO).play("", |_| None), 5..5);
    }

    #[test]
    #[should_panic(expected = "5: \"it panicked\"")]
    fn failures_end_an_open_run_and_name_their_seeds() {
        seeds("5..", Duration::MAX).play("", |_| panic!());
    }
}
