//! What a blob's metadata says of it, and what follows from that.

use std::ops::RangeInclusive;

use jiff::Timestamp;

use super::checkpoint::{Pending, Span};
use crate::storage::Metadata;

/// The blob's own identity, apart from the intent.
pub(super) struct Identity<'a> {
    pub partition: &'a str,
    pub checkpoint_name: &'a str,
    pub hub_created: Timestamp,
}

/// `written` is less than `pending.events` when some expired before the file could be written again.
pub(super) fn describe(identity: &Identity, pending: &Pending, written: Option<Span>) -> Metadata {
    let mut entries = vec![
        ("partition", identity.partition.to_owned()),
        (
            "eventcount",
            written.map_or(0, |span| span.count).to_string(),
        ),
        ("windowstart", pending.window.start.to_string()),
        ("windowend", pending.window.end.to_string()),
        ("checkpoint", identity.checkpoint_name.to_owned()),
        ("hubcreated", identity.hub_created.to_string()),
        ("intent", pending.intent.clone()),
    ];
    if let Some(span) = written {
        entries.push(("firstsequence", span.first_sequence.to_string()));
        entries.push(("lastsequence", span.last_sequence.to_string()));
        entries.push(("firstenqueued", span.first_time.to_string()));
        entries.push(("lastenqueued", span.last_time.to_string()));
    }
    entries
        .into_iter()
        .map(|(key, value)| (key.to_owned(), value))
        .collect()
}

pub(super) fn is_ours(metadata: &Metadata) -> bool {
    metadata.contains_key("intent")
}

pub(super) fn fulfils(metadata: &Metadata, pending: &Pending) -> bool {
    metadata.get("intent") == Some(&pending.intent)
}

pub(super) fn span_of(metadata: &Metadata) -> Option<Span> {
    Some(Span {
        first_sequence: metadata.get("firstsequence")?.parse().ok()?,
        last_sequence: metadata.get("lastsequence")?.parse().ok()?,
        count: metadata.get("eventcount")?.parse().ok()?,
        first_time: metadata.get("firstenqueued")?.parse().ok()?,
        last_time: metadata.get("lastenqueued")?.parse().ok()?,
    })
}

/// The intended events that a file lacks. Where a hole is inside the file, its place is unknown,
/// and the answer is the whole range.
pub(super) fn missing(intended: Span, written: Option<Span>) -> Vec<RangeInclusive<i64>> {
    let whole = intended.first_sequence..=intended.last_sequence;
    match written {
        // A stored intent may count fewer than its span now yields, having stepped over some.
        Some(span) if span.count >= intended.count && span.first_sequence <= *whole.start() => {
            Vec::new()
        }
        Some(span) if span.last_sequence.abs_diff(span.first_sequence) < span.count => {
            let head = intended.first_sequence..=span.first_sequence.saturating_sub(1);
            let tail = span.last_sequence.saturating_add(1)..=intended.last_sequence;
            [head, tail]
                .into_iter()
                .filter(|range| !range.is_empty())
                .collect()
        }
        _ => vec![whole],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_file_lacks_is_exact_at_its_ends_and_overstated_inside() {
        let span = |first_sequence, last_sequence, count| Span {
            first_sequence,
            last_sequence,
            count,
            first_time: Timestamp::UNIX_EPOCH,
            last_time: Timestamp::UNIX_EPOCH,
        };
        let intended = span(10, 19, 10);
        assert_eq!(missing(intended, Some(intended)), []);
        assert_eq!(missing(intended, Some(span(13, 19, 7))), [10..=12]);
        assert_eq!(missing(intended, Some(span(11, 17, 7))), [10..=10, 18..=19]);
        assert_eq!(missing(intended, Some(span(10, 19, 9))), [10..=19]);
        assert_eq!(missing(intended, None), [10..=19]);
        assert_eq!(missing(span(10, 19, 9), Some(span(10, 19, 9))), []);
    }
}
