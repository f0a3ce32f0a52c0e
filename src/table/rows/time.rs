//! Instants and dates, from text and as the table holds them.

use std::fmt;
use std::str::FromStr;

use jiff::civil::{Date, date};
use jiff::{SignedDuration, Timestamp};

const EPOCH: Date = date(1970, 1, 1);
const SECONDS_A_DAY: i64 = 86_400;
/// The year 1. Spark and Python take nothing earlier.
const FIRST_DAY: i64 = -719_162;

/// A date in UTC, counted from the Unix epoch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Day(pub i32);

impl Day {
    pub fn of(time: Timestamp) -> Self {
        Self(microseconds(time).div_euclid(SECONDS_A_DAY * 1_000_000) as i32)
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let since = SignedDuration::from_secs(i64::from(self.0) * SECONDS_A_DAY);
        EPOCH.saturating_add(since).fmt(f)
    }
}

impl FromStr for Day {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let date: Date = has_form(text, "0000-00-00")
            .then(|| text.parse().ok())
            .flatten()
            .ok_or(())?;
        let days = date.duration_since(EPOCH).as_secs() / SECONDS_A_DAY;
        (days >= FIRST_DAY).then_some(Self(days as i32)).ok_or(())
    }
}

pub(super) fn microseconds(time: Timestamp) -> i64 {
    time.as_second() * 1_000_000 + i64::from(time.subsec_nanosecond()).div_euclid(1000)
}

/// RFC 3339 with a zone, in microseconds. `jiff` alone takes much more, and drops a leap second.
pub(super) fn timestamp(text: &str) -> Option<i64> {
    let has_zone = text.ends_with(['Z', 'z'])
        || (text.get(text.len().checked_sub(6)?..))
            .is_some_and(|zone| zone.starts_with(['+', '-']) && has_form(&zone[1..], "00:00"));
    let is_plain = has_zone
        && has_form(text.get(..10)?, "0000-00-00")
        && has_form(text.get(11..19)?, "00:00:00")
        && text.get(17..19)? != "60";
    let instant = microseconds(is_plain.then(|| text.parse().ok())??);
    (instant >= FIRST_DAY * SECONDS_A_DAY * 1_000_000).then_some(instant)
}

/// In `form`, a zero stands for any digit.
fn has_form(text: &str, form: &str) -> bool {
    let fits = |(it, wanted): (u8, u8)| it == wanted || (wanted == b'0' && it.is_ascii_digit());
    text.len() == form.len() && text.bytes().zip(form.bytes()).all(fits)
}
