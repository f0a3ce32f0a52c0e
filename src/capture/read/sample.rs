//! Reads a few events outside the flow of capture.

use std::time::Duration;

use jiff::Timestamp;

use crate::archive::{Event, PartitionState};
use crate::capture::context::{LinkEnd, ReadFrom, Source};
use crate::fault::{Fault, Reason};

const LINK_TIMEOUT: Duration = Duration::from_secs(60);

/// The hub's event with that number or, if it is gone, the next one.
pub(crate) async fn first_event_from(
    source: &dyn Source,
    partition: &str,
    sequence: i64,
    state: PartitionState,
) -> Result<Option<Event>, Fault> {
    if sequence.max(state.first) >= state.end {
        return Ok(None);
    }
    first_event(source, partition, ReadFrom::Sequence(sequence))
        .await
        .map(Some)
}

/// The hub must have one from there on.
pub(crate) async fn first_event(
    source: &dyn Source,
    partition: &str,
    from: ReadFrom,
) -> Result<Event, Fault> {
    // The hub's filter counts in milliseconds, so it may begin a little early.
    let not_before = match from {
        ReadFrom::Time(time) => time,
        _ => Timestamp::MIN,
    };
    let mut link = source.attach(partition, from);
    let first = async {
        loop {
            match link.next().await {
                Ok(events) => match events.into_iter().find(|it| it.enqueued >= not_before) {
                    Some(event) => return Some(Ok(event)),
                    None => continue,
                },
                Err(LinkEnd::Fault(fault)) => return Some(Err(fault)),
                Err(LinkEnd::Retired | LinkEnd::StartRefused) => return None,
            }
        }
    };
    tokio::time::timeout(LINK_TIMEOUT, first)
        .await
        .ok()
        .flatten()
        .unwrap_or_else(|| {
            let message = format!("the hub did not deliver an event that partition {partition} has. If this lasts, check the network");
            Err(Fault::new(Reason::HubUnreachable, message))
        })
}
