//! Finds where an existing archive ends: Azure's, or any other of this hub.

use jiff::{SignedDuration, Timestamp};
use tokio::sync::Mutex;

use crate::archive::{
    ArchivedFile, Event, FileReader, Listing, Order, PartitionState, ReadError, Stated,
};
use crate::capture::checkpoint::Position;
use crate::capture::context::{PartitionContext, Start};
use crate::capture::read::first_event_from;
use crate::fault::{Fault, Reason};
use crate::storage::Entry;

/// Azure's longest window is 15 minutes, and a file is named for its window's start. So the file
/// after the newest can appear two windows after that name, and a little later under load.
const AZURE_MAY_WRITE: SignedDuration = SignedDuration::from_mins(35);
/// No Avro file with an event is as small as Azure's empty one.
const EMPTY_AVRO_BYTES: u64 = 508;

/// What an earlier attempt has read, so that a stalled partition does not download it for ever.
#[derive(Default)]
pub(super) struct LastEventCache(Mutex<Option<(Entry, LastEvent)>>);

/// The last event in the archive.
#[derive(Clone)]
struct LastEvent {
    file: String,
    sequence: i64,
    enqueued: Timestamp,
}

pub(super) async fn position_after_archive(
    cx: &PartitionContext,
    state: PartitionState,
    cache: &LastEventCache,
) -> Result<Position, Fault> {
    let all_time = Timestamp::MIN..=Timestamp::MAX;
    let mut files = Listing::new(
        cx.hub.storage.clone(),
        &cx.hub.settings.names,
        Some(&cx.partition),
        all_time,
        Order::NewestFirst,
    );
    let Some(newest) = files.next().await.map_err(unreadable)? else {
        return if state.end == 0 {
            Ok(Position::default())
        } else {
            Err(no_files(cx))
        };
    };
    let name_time = Some(newest.time);
    if Stated(&newest.entry.metadata).intent().is_none() && cx.now() - AZURE_MAY_WRITE < newest.time
    {
        return Err(still_written(cx, &newest));
    }
    // If all are empty, the hub had nothing for the archive before the newest of them.
    let if_all_empty = Position {
        name_time,
        ..Position::starting(Start::Time(newest.time), state)
    };
    let mut file = Some(newest);
    while let Some(candidate) = file {
        if let Some(last) = cache.last_event(cx, candidate.entry).await? {
            let successor =
                first_event_from(&*cx.hub.source, &cx.partition, last.sequence, state).await?;
            if !continues(&last, state, successor.as_ref()) {
                return Err(mismatch(cx, &last));
            }
            let next_sequence = last.sequence.saturating_add(1);
            return Ok(Position {
                next_sequence,
                name_time,
                newest_time: Some(last.enqueued),
                ..Position::default()
            });
        }
        file = files.next().await.map_err(unreadable)?;
    }
    Ok(if_all_empty)
}

impl LastEventCache {
    async fn last_event(
        &self,
        cx: &PartitionContext,
        file: Entry,
    ) -> Result<Option<LastEvent>, Fault> {
        let mut known = self.0.lock().await;
        if let Some((_, last)) = known.as_ref().filter(|(entry, _)| *entry == file) {
            return Ok(Some(last.clone()));
        }
        let last = last_event(cx, file.clone()).await?;
        if let Some(last) = &last {
            *known = Some((file, last.clone()));
        }
        Ok(last)
    }
}

async fn last_event(cx: &PartitionContext, file: Entry) -> Result<Option<LastEvent>, Fault> {
    let name = file.name.clone();
    if name.ends_with(".avro") && file.bytes == EMPTY_AVRO_BYTES {
        return Ok(None);
    }
    let _turn = cx.process.file_readers.acquire().await;
    let mut events = FileReader::new(cx.hub.storage.clone(), file);
    let mut last = None;
    loop {
        match events.next().await {
            Ok(Some(event)) => last = Some((event.sequence, event.enqueued)),
            Ok(None) => {
                return Ok(last.map(|(sequence, enqueued)| LastEvent {
                    file: name,
                    sequence,
                    enqueued,
                }));
            }
            Err(ReadError::Storage(error)) => return Err(unreadable(error)),
            Err(damaged) => return Err(end_unknown(&damaged.to_string())),
        }
        tokio::task::coop::consume_budget().await;
    }
}

/// Whether the hub is the one that was archived. Older files give times to the second only.
fn continues(last: &LastEvent, state: PartitionState, from_hub: Option<&Event>) -> bool {
    let second = last.enqueued.as_second();
    match from_hub {
        Some(event) if event.sequence == last.sequence => {
            event.enqueued == last.enqueued
                || (last.enqueued.subsec_nanosecond() == 0 && event.enqueued.as_second() == second)
        }
        // It has expired, so the most to ask is that the hub's events come after it.
        Some(later) => later.enqueued.as_second() >= second,
        None => {
            last.sequence < state.end
                && state
                    .last_time
                    .is_none_or(|time| time.as_second() >= second)
        }
    }
}

fn unreadable(fault: Fault) -> Fault {
    match fault.reason {
        Reason::FileUnreadable => end_unknown(&fault.message),
        _ => fault,
    }
}

fn end_unknown(cause: &str) -> Fault {
    let message = format!("the archive's end can't be read: {cause}, or set spec.start to a Time");
    Fault::new(Reason::ArchiveMismatch, message)
}

fn no_files(cx: &PartitionContext) -> Fault {
    let message = format!(
        "partition {} has had events, but the container has no file of it to continue from. Check \
         spec.destination.archiveNameFormat and the letter case of namespace and hub. If it really has none, set \
         spec.start.from to Earliest once the other partitions are capturing",
        cx.partition
    );
    Fault::new(Reason::ArchiveMismatch, message)
}

fn mismatch(
    cx: &PartitionContext,
    LastEvent {
        file,
        sequence,
        enqueued,
    }: &LastEvent,
) -> Fault {
    let message = format!(
        "{file} ends with sequence number {sequence}, enqueued at {enqueued}, which is no event of this hub's \
         partition {}. Check that these are this hub's files. If the hub was created again since, set spec.start.from \
         to Earliest",
        cx.partition
    );
    Fault::new(Reason::ArchiveMismatch, message)
}

fn still_written(cx: &PartitionContext, newest: &ArchivedFile) -> Fault {
    let message = format!(
        "Azure's Capture may still be writing partition {}, whose newest file is {}. Turn it off; capture takes over \
         at {} if no newer file appears, and the hub keeps the events meanwhile",
        cx.partition,
        newest.entry.name,
        newest
            .time
            .saturating_add(AZURE_MAY_WRITE)
            .unwrap_or(Timestamp::MAX),
    );
    Fault::new(Reason::AwaitingTakeover, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_archives_last_event_must_be_the_hubs_or_precede_what_it_retains() {
        let at = |millisecond| Timestamp::from_millisecond(millisecond).unwrap();
        let continues = |archived, end, hub: Option<(i64, i64)>| {
            let last = LastEvent {
                file: String::new(),
                sequence: 7,
                enqueued: at(archived),
            };
            let event = hub.map(|(sequence, time)| Event {
                sequence,
                enqueued: at(time),
                ..Event::default()
            });
            continues(
                &last,
                PartitionState {
                    first: 0,
                    end,
                    last_time: None,
                },
                event.as_ref(),
            )
        };
        assert!(continues(5250, 9, Some((7, 5250))));
        assert!(
            continues(5000, 9, Some((7, 5250))),
            "a file without milliseconds"
        );
        assert!(!continues(5100, 9, Some((7, 5250))));
        assert!(!continues(5000, 9, Some((7, 6000))));
        assert!(continues(5250, 20, Some((12, 9000))), "expired");
        assert!(!continues(5250, 20, Some((12, 4000))));
        assert!(continues(5250, 8, None), "all expired");
        assert!(!continues(5250, 7, None), "the hub never got that far");
    }
}
