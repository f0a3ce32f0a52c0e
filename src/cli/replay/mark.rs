//! The properties by which a consumer tells a replayed event, and where it came from.

use crate::archive::{Event, Value};

const TIME: &str = "x-original-enqueued-time";
const PARTITION: &str = "x-original-partition";
const SEQUENCE: &str = "x-original-sequence-number";

/// An event that an earlier replay marked keeps those marks, which are the original ones.
pub(super) fn mark(event: &mut Event, partition: Option<&str>) {
    let is_mark = |name: &str| [TIME, PARTITION, SEQUENCE].contains(&name);
    if event.properties.iter().any(|(name, _)| is_mark(name)) {
        return;
    }
    let marks = [
        (TIME, Some(Value::Text(format!("{:.3}", event.enqueued)))),
        (PARTITION, partition.map(|id| Value::Text(id.into()))),
        (SEQUENCE, Some(Value::Long(event.sequence))),
    ];
    let known = marks.into_iter();
    let known = known.filter_map(|(name, value)| Some((name.into(), value?)));
    event.properties.extend(known);
}
