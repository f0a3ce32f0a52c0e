//! Cuts events into files, by window and size, and accounts for the events that are missing.

use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;

use super::commit::{commit_empty_file, commit_file};
use super::file::FileInProgress;
use crate::archive::{Cause, Event, Loss, record_loss};
use crate::capture::checkpoint::{Advance, Checkpoint, Intent, OwnedCheckpoint, Position};
use crate::capture::context::{Halt, PartitionContext};
use crate::capture::window::{Trigger, Window};

pub(crate) struct Writer<'a> {
    cx: &'a Arc<PartitionContext>,
    owned: &'a OwnedCheckpoint,
    hub_created: Timestamp,
    /// Counts the open file's events, unlike the checkpoint's.
    position: Position,
    open: Option<OpenFile>,
}

struct OpenFile {
    file: FileInProgress,
    window: Window,
    /// Whether the window has a name left for another file. If not, this one takes the rest.
    can_cut: bool,
    late_events: u64,
    losses: Vec<Loss>,
}

impl<'a> Writer<'a> {
    pub fn new(
        cx: &'a Arc<PartitionContext>,
        owned: &'a OwnedCheckpoint,
        checkpoint: Checkpoint,
    ) -> Self {
        Self {
            cx,
            owned,
            hub_created: checkpoint.hub_created_time,
            position: checkpoint.position,
            open: None,
        }
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn window(&self) -> Option<Window> {
        match &self.open {
            Some(open) => Some(open.window),
            None => self
                .position
                .open_window(self.cx.hub.settings.interval_seconds),
        }
    }

    /// Takes the next event. Any gap before it must have been accounted for.
    pub async fn append(&mut self, event: Event) -> Result<(), Halt> {
        let (cx, time) = (self.cx, event.enqueued);
        if self
            .open
            .as_ref()
            .is_none_or(|open| time >= open.window.end)
        {
            self.close_through(time).await?;
            // Expired events may precede the first. A shorter interval must find no blank window there.
            if self.window().is_none() {
                self.position.end_gap(time);
            }
            self.position.skip_to(event.sequence);
            self.position.not_before = None;
            self.position
                .close_through(Window::holding(time, cx.hub.settings.interval_seconds).start);
            self.owned.amend(&self.position).await;
            self.open = self.window().map(|window| self.open_file(window, time));
        }
        let open = self
            .open
            .as_mut()
            .ok_or_else(|| Halt::bug("an event has no window"))?;
        open.late_events += u64::from(time < open.window.start);
        self.position.next_sequence = event.sequence.saturating_add(1);
        self.position
            .offset
            .get_or_insert_default()
            .clone_from(&event.offset);
        self.position.newest_time = self.position.newest_time.max(Some(time));
        self.position.in_gap = false;
        open.file.push(event).await?;
        if (open.can_cut && open.file.bytes() >= cx.hub.settings.size_limit)
            || open.file.is_out_of_room()
        {
            self.commit(Trigger::Size).await?;
        }
        Ok(())
    }

    /// Frees the memory that the open file takes.
    pub async fn make_room(&mut self) -> Result<(), Halt> {
        match &mut self.open {
            Some(open) if open.file.is_mostly_footer() => self.commit(Trigger::Size).await,
            Some(open) => open.file.stage_early().await,
            None => Ok(()),
        }
    }

    /// Passes over events from before the start, or that compaction removed.
    pub async fn skip_to(&mut self, sequence: i64) {
        self.position.skip_to(sequence);
        self.settle().await;
    }

    pub async fn lose(&mut self, sequences: Range<i64>, cause: Cause) -> Result<(), Halt> {
        if self.open.as_ref().is_some_and(|open| open.can_cut) {
            self.commit(Trigger::Time).await?;
        }
        let loss = Loss {
            first_sequence: sequences.start,
            last_sequence: Some(sequences.end - 1),
            cause,
            detected_time: self.cx.now(),
            hub_created_time: self.hub_created,
        };
        self.position.skip_to(sequences.end);
        self.position.in_gap = true;
        match &mut self.open {
            Some(open) => record_loss(&mut open.losses, loss),
            None => {
                self.owned
                    .advance(Advance {
                        position: self.position.clone(),
                        losses: vec![loss],
                        ..Advance::default()
                    })
                    .await?
            }
        }
        Ok(())
    }

    /// Ends a gap whose last event was enqueued no later than `time`.
    pub async fn end_gap(&mut self, time: Timestamp) {
        self.position.end_gap(time);
        self.settle().await;
    }

    /// Begins the files of a partition that has no events.
    pub async fn begin_at(&mut self, window: Window) {
        self.position.close_through(window.start);
        self.settle().await;
    }

    /// Closes the windows that end by `time`. Every event before it must have been appended.
    pub async fn close_through(&mut self, time: Timestamp) -> Result<(), Halt> {
        let settings = &self.cx.hub.settings;
        while let Some(window) = self.window().filter(|window| window.end <= time) {
            if self.open.is_some() {
                self.position.close_through(window.end);
                self.commit(Trigger::Time).await?;
            } else if self.position.in_gap {
                break;
            } else if settings.skip_empty {
                self.position
                    .close_through(Window::holding(time, settings.interval_seconds).start);
            } else if self.position.is_blank(window) {
                // There may be years of these to write. Whoever comes next goes on with them.
                if self.cx.hub.stop.is_cancelled() {
                    return Err(Halt::Recover);
                }
                if !self.write_empty_file(window).await? {
                    self.open = Some(self.open_file(window, window.start));
                }
            } else {
                self.position.close_through(window.end);
            }
        }
        self.settle().await;
        Ok(())
    }

    /// False if it takes an intent: to be announced, or to sort out who has its name.
    async fn write_empty_file(&mut self, window: Window) -> Result<bool, Halt> {
        let (cx, owned) = (self.cx, self.owned);
        self.settle().await;
        let Some(id) = owned.begin_empty_file(window).await? else {
            return Ok(false);
        };
        let mut next = self.position.clone();
        next.pass_empty_file(window);
        let file = self.new_file(window.start);
        let intent = Intent {
            id,
            name: file.name.clone(),
            encoding: cx.hub.settings.encoding,
            window,
            trigger: Trigger::Time,
            events: None,
            next: next.clone(),
            losses: Vec::new(),
        };
        let is_written = commit_empty_file(cx, owned, file, intent).await?;
        if is_written {
            self.position = next;
            self.publish();
        } else {
            owned.end_empty_file(&self.position).await;
        }
        Ok(is_written)
    }

    /// Commits the open file, if there is one.
    pub async fn commit(&mut self, trigger: Trigger) -> Result<(), Halt> {
        let Some(OpenFile {
            file,
            window,
            late_events,
            losses,
            ..
        }) = self.open.take()
        else {
            return Ok(());
        };
        let (cx, owned) = (self.cx, self.owned);
        let intent = Intent {
            id: format!("{:032x}", cx.nonce()),
            name: file.name.clone(),
            encoding: cx.hub.settings.encoding,
            window,
            trigger,
            events: file.events,
            next: self.position.clone(),
            losses,
        };
        commit_file(cx, owned, file, intent, late_events).await?;
        self.publish();
        Ok(())
    }

    pub fn publish(&self) {
        let file = self.open.as_ref().map(|open| &open.file);
        let position = &self.position;
        let read_time = position
            .newest_time
            .max(position.closed_time)
            .or(position.not_before);
        self.cx
            .progress
            .read_up_to(position.next_sequence, read_time);
        let events = file.and_then(|file| file.events).map_or(0, |it| it.count);
        let bytes = file.map_or(0, FileInProgress::apparent_bytes);
        self.cx.progress.window_holds(self.window(), events, bytes);
    }

    fn open_file(&mut self, window: Window, first_event: Timestamp) -> OpenFile {
        let name_time = window.name_time(self.position.name_time, first_event);
        self.position.name_time = Some(name_time);
        OpenFile {
            file: self.new_file(name_time),
            window,
            can_cut: window.has_name_after(name_time),
            late_events: 0,
            losses: Vec::new(),
        }
    }

    fn new_file(&self, name_time: Timestamp) -> FileInProgress {
        let settings = &self.cx.hub.settings;
        let name = settings
            .names
            .name(&self.cx.partition, name_time, settings.encoding);
        FileInProgress::new(self.cx.clone(), name, settings.encoding)
    }

    /// With no file open, our position is one that the checkpoint may hold.
    async fn settle(&mut self) {
        if self.open.is_none() {
            self.owned.amend(&self.position).await;
        }
    }
}
