//! Finds the files that this capture wrote under a checkpoint that has since been lost.

use jiff::Timestamp;

use crate::archive::{Beginning, EventRange, Listing, Order, PartitionState, Stated, TimeRange};
use crate::capture::checkpoint::Position;
use crate::capture::context::{PartitionContext, Start};
use crate::capture::read::first_event_from;
use crate::fault::Fault;

/// The end of what this capture has archived of a partition.
#[derive(Debug, Default)]
pub(super) struct OwnEnd {
    /// The time in the newest name, which no later file may take again.
    name_time: Option<Timestamp>,
    /// Where the window of `last` ends. Its last event need not be its latest.
    window_end: Option<Timestamp>,
    /// The newest file that has events of the present hub.
    pub last: Option<(String, EventRange)>,
}

/// Goes back from the newest file, but not past the start or the hub's oldest event: nothing before
/// those could be archived twice.
pub(super) async fn find_own_end(
    cx: &PartitionContext,
    hub_created: Timestamp,
    start: Start,
    state: PartitionState,
) -> Result<OwnEnd, Fault> {
    let names_from = |time| {
        TimeRange {
            from: Some(time),
            to: None,
        }
        .name_times()
    };
    let from = match start {
        Start::Time(time) => time.min(cx.now()),
        Start::Earliest | Start::FirstEvent | Start::Archive => Timestamp::MIN,
    };
    let settings = &cx.hub.settings;
    let mut files = Listing::new(
        cx.hub.storage.clone(),
        &settings.names,
        Some(&cx.partition),
        names_from(from),
        Order::NewestFirst,
    );
    // Asking for the oldest event takes a link, so that waits until a file is older than the newest.
    let (mut oldest, mut is_exact) = (state.last_time.unwrap_or(cx.now()), false);
    let mut end = OwnEnd::default();
    while let Some(file) = files.next().await? {
        if !names_from(oldest).contains(&file.time) && !std::mem::replace(&mut is_exact, true) {
            let event =
                first_event_from(&*cx.hub.source, &cx.partition, state.first, state).await?;
            oldest = event.map_or(oldest, |event| event.enqueued);
        }
        if !names_from(oldest).contains(&file.time) {
            break;
        }
        let stated = Stated(&file.entry.metadata);
        if stated.checkpoint_name() != Some(&settings.checkpoint_name) {
            continue;
        }
        end.name_time.get_or_insert(file.time);
        if let Some(events) = stated.events()
            && stated.hub_created() == Some(hub_created)
        {
            end.window_end = stated.window_end();
            end.last = Some((file.entry.name, events));
            break;
        }
    }
    Ok(end)
}

impl OwnEnd {
    /// After our last event, or at `start` if that is later.
    pub fn position(&self, start: Start, state: PartitionState) -> Position {
        let fresh = Position {
            name_time: self.name_time,
            unknown_until: self.window_end,
            ..Position::starting(start, state)
        };
        let Some((_, events)) = self.last else {
            // Nothing shows that the windows since our last file had no events.
            return Position {
                in_gap: self.name_time.is_some(),
                ..fresh
            };
        };
        let after = events.last_sequence.saturating_add(1);
        match start {
            // After a forced failover the hub's numbers are behind ours, and only the time holds.
            Start::Time(time) if time > events.last_time && after > state.end => fresh,
            Start::Time(time) if time > events.last_time => {
                let next_sequence = fresh.next_sequence.max(after);
                let skipped_events = next_sequence.abs_diff(after.max(state.first));
                Position {
                    next_sequence,
                    first_sequence: Some(next_sequence),
                    beginning: Some(Beginning {
                        time,
                        skipped_events,
                    }),
                    in_gap: after < state.first,
                    ..fresh
                }
            }
            _ => Position {
                next_sequence: after,
                name_time: self.name_time,
                newest_time: Some(events.last_time),
                unknown_until: self.window_end,
                ..Position::default()
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capture::window::Window;

    #[test]
    fn whatever_the_start_no_part_of_the_found_files_window_is_blank() {
        let at = |second| Timestamp::from_second(second).unwrap();
        let events = EventRange {
            first_sequence: 0,
            last_sequence: 4,
            count: 5,
            first_time: at(48),
            last_time: at(44),
        };
        let found = OwnEnd {
            name_time: Some(at(40)),
            window_end: Some(at(50)),
            last: Some(("file".into(), events)),
        };
        for (start, end) in [
            (Start::Earliest, 5),
            (Start::Time(at(45)), 5),
            (Start::Time(at(45)), 2),
        ] {
            let state = PartitionState {
                first: 0,
                end,
                last_time: Some(at(44)),
            };
            let position = found.position(start, state);
            let is_blank = |second| position.is_blank(Window::holding(at(second), 1));
            assert_eq!([48, 50].map(is_blank), [false, true], "{start:?}, {end}");
        }
    }
}
