//! The time, as the hub stamps it.

pub(super) fn now_ms() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
