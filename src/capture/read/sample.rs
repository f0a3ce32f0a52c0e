//! Reads a few events outside the flow of capture.

use std::time::Duration;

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
    let mut link = source.attach(partition, ReadFrom::Sequence(sequence));
    let first = async {
        loop {
            match link.next().await {
                Ok(events) if events.is_empty() => {}
                Ok(events) => return Some(Ok(events.into_iter().next())),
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
            let message =
                "the hub did not deliver an event that it has. If this lasts, check the network";
            Err(Fault::new(Reason::HubUnreachable, message))
        })
}
