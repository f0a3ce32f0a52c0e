//! Whether events that are absent could have been enqueued in the span, by the times of those around them.

use std::ops::Range;

use jiff::Timestamp;

use crate::archive::time_range::TimeRange;

/// Which of the hubs that have had this name, oldest first, and a sequence number in it.
pub(super) type Place = (usize, i64);

#[derive(Default)]
pub(super) struct Timeline {
    span: TimeRange,
    pub first_event: Option<Timestamp>,
    pub newest_event: Option<Timestamp>,
    /// The last event before the span.
    pub before: Option<Place>,
    /// An event such that no file of earlier ones can reach into the span.
    pub opening: Option<Place>,
    /// The first event after the span.
    pub after: Option<Place>,
    /// The windows of the latest unbroken row of empty files.
    quiet: Option<Range<Timestamp>>,
    /// How far empty files vouch for the span, from its start on.
    pub quiet_through: Option<Timestamp>,
}

impl Timeline {
    pub fn new(span: TimeRange) -> Self {
        Self {
            span,
            ..Self::default()
        }
    }

    pub fn empty_window(&mut self, window: Range<Timestamp>) {
        let start = self.quiet_since(window.start);
        self.quiet = Some(start..window.end);
        if (self.span.from).is_some_and(|from| (start..window.end).contains(&from)) {
            self.quiet_through = Some(window.end);
        }
    }

    /// The event at `place` is the first of the window that begins at `start`.
    pub fn open_window(&mut self, place: Place, start: Timestamp) {
        if !self.has_entered_span() && Some(self.quiet_since(start)) <= self.span.from {
            self.opening = self.opening.max(Some(place));
        }
    }

    pub fn event(&mut self, place: Place, time: Timestamp) {
        self.quiet = None;
        self.first_event.get_or_insert(time);
        self.newest_event = self.newest_event.max(Some(time));
        // A late event is stamped before the span, and still comes after events of it.
        if !self.has_entered_span() {
            self.before = self.before.max(Some(place));
        }
        if self.span.is_over_at(time) {
            self.after.get_or_insert(place);
        } else {
            self.after.take_if(|after| *after < place);
        }
    }

    pub fn has_entered_span(&self) -> bool {
        self.newest_event.is_some() && self.newest_event >= self.span.from
    }

    /// Empty files vouch for the whole span.
    pub fn is_quiet(&self) -> bool {
        self.quiet_through
            .is_some_and(|end| self.span.is_over_at(end))
    }

    /// For events that were in a file.
    pub fn may_hold_filed(&self, first: Place, last: Place) -> bool {
        self.may_hold_lost(first, last) && Some(last) > self.opening
    }

    /// For events that were in none. They may be of the same window as the next that is.
    pub fn may_hold_lost(&self, first: Place, (hub, last): Place) -> bool {
        !self.is_quiet()
            && Some((hub, last)) > self.before
            && Some((hub, last.saturating_add(1))) >= self.opening
            && self.after.is_none_or(|after| first < after)
    }

    fn quiet_since(&self, time: Timestamp) -> Timestamp {
        let quiet = self.quiet.as_ref().filter(|quiet| quiet.end >= time);
        quiet.map_or(time, |quiet| quiet.start.min(time))
    }
}
