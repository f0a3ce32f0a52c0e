//! Compares our clock with storage's.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use crate::capture::Clock;
use crate::fault::{Fault, Reason};
use crate::storage::Storage;

/// Storage's dates are to the second, and a reply takes time to arrive.
const TOLERATED: SignedDuration = SignedDuration::from_secs(5);
/// Storage refuses a request signed with a key if it is dated further from its own time.
const STORAGE_TOLERATES: SignedDuration = SignedDuration::from_mins(15);

pub(super) struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }
}

/// How far our clock is ahead of storage's, if storage has told its time.
pub(super) fn skew(storage: &dyn Storage) -> Option<SignedDuration> {
    Some(Timestamp::now().duration_since(storage.time()?))
}

/// A time by our clock, put back if that is fast.
pub(super) fn corrected(time: Timestamp, skew: Option<SignedDuration>) -> Timestamp {
    let ahead = skew.filter(|skew| *skew > TOLERATED);
    ahead
        .and_then(|skew| time.checked_sub(skew).ok())
        .unwrap_or(time)
}

pub(super) fn skew_fault(skew: SignedDuration) -> Option<Fault> {
    let effect = if skew.is_positive() {
        "so windows close by storage's"
    } else {
        "so windows close that much later"
    };
    (skew.abs() > TOLERATED).then(|| clock_fault(skew, effect))
}

/// A refusal that the clock explains is the clock's fault, and not the key's.
pub(super) fn blame(fault: Fault, skew: Option<SignedDuration>, token_lifetime: Duration) -> Fault {
    let effect = match (fault.reason, skew) {
        (Reason::HubAccessDenied, Some(skew))
            if skew.is_negative() && skew.unsigned_abs() >= token_lifetime / 2 =>
        {
            "so the hub takes our tokens for expired"
        }
        (Reason::StorageAccessDenied, Some(skew))
            if skew.abs() > STORAGE_TOLERATES && fault.message.contains("AuthenticationFailed") =>
        {
            "so storage refuses our signatures"
        }
        _ => return fault,
    };
    clock_fault(skew.unwrap_or_default(), effect)
}

fn clock_fault(skew: SignedDuration, effect: &str) -> Fault {
    let way = if skew.is_positive() {
        "ahead of"
    } else {
        "behind"
    };
    // To ten seconds, or the message would change with every measurement.
    let seconds = (skew.abs().as_secs() + 5) / 10 * 10;
    let message = format!(
        "this machine's clock is about {seconds} s {way} storage's, {effect}. Synchronise it, with NTP"
    );
    Fault::new(Reason::ClockSkewed, message)
}
