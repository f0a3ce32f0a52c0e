//! Asks the hub which of its events are of the span.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::archive::TimeRange;
use crate::archive::audit::{CheckpointSummary, HubView};
use crate::capture::{ReadFrom, Source, first_event};
use crate::cli::reading::Archive;
use crate::fault::Fault;
use crate::storage::with_retries;

/// By partition. To be called before any file is listed.
pub(super) async fn ask(
    source: &dyn Source,
    archive: &Archive,
) -> Result<BTreeMap<String, HubView>, Fault> {
    let hub = with_retries(|| source.hub()).await?;
    let (wanted, mut views) = (&archive.partitions, BTreeMap::new());
    for id in hub.partitions {
        if wanted.is_empty() || wanted.contains(&id) {
            let checkpoint = archive.checkpoints.found.get(&id);
            let view = || view(source, &id, hub.created, archive.span, checkpoint);
            views.insert(id.clone(), with_retries(view).await?);
        }
    }
    Ok(views)
}

/// Reads an event only where the span ends before the hub does, and capture may not have passed it.
async fn view(
    source: &dyn Source,
    id: &str,
    created: Timestamp,
    span: TimeRange,
    checkpoint: Option<&CheckpointSummary>,
) -> Result<HubView, Fault> {
    let asked = Timestamp::now();
    let state = source.partition(id).await?;
    let checkpoint = checkpoint.filter(|at| at.hub_created == created);
    let mut in_span = 0..state.end;
    let to = span.to.filter(|to| Some(*to) <= state.last_time);
    let settled = checkpoint.filter(|at| at.closed_time >= to || at.next_sequence >= state.end);
    match (to, settled) {
        _ if state.last_time.is_some() && state.last_time < span.from => in_span.start = state.end,
        (Some(_), Some(at)) => in_span.end = at.next_sequence.min(state.end),
        (Some(to), None) if state.first < state.end => {
            in_span.end = first_from(source, id, to).await?;
            if let Some(from) = span.from {
                // Events that have expired may have been of the span too.
                let first = first_from(source, id, from).await?;
                in_span.start = if first > state.first { first } else { 0 };
            }
        }
        _ => {}
    }
    Ok(HubView {
        created,
        asked,
        oldest: state.first,
        in_span,
    })
}

/// The number of the first event enqueued at or after `time`. The hub must have one.
async fn first_from(source: &dyn Source, id: &str, time: Timestamp) -> Result<i64, Fault> {
    Ok(first_event(source, id, ReadFrom::Time(time))
        .await?
        .sequence)
}
