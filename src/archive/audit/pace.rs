//! Whether empty files follow each other without a break, where nobody has said how long a window is.

use jiff::SignedDuration;

/// Azure's longest window. A longer step is not taken for one.
const LONGEST_WINDOW: SignedDuration = SignedDuration::from_mins(15);

/// A step is the time from one file's name to the next.
#[derive(Clone, Copy, Default)]
pub(super) struct Pace {
    steps: u64,
    window: Option<SignedDuration>,
    longest_before_events: Option<SignedDuration>,
    longest_since_event: SignedDuration,
}

impl Pace {
    /// From a file that is named for its window's start. Azure's names drift, so it gets some slack.
    pub fn step_from_start(&mut self, step: SignedDuration) {
        self.window = Some(self.window.map_or(step, |window| window.min(step)));
        self.step(step * 2 / 3);
    }

    /// From a file that may be a further one of its window.
    pub fn step(&mut self, step: SignedDuration) {
        self.steps += 1;
        self.longest_since_event = self.longest_since_event.max(step);
    }

    pub fn event(&mut self) {
        let longest = std::mem::take(&mut self.longest_since_event);
        self.longest_before_events.get_or_insert(longest);
    }

    pub fn is_even_before_events(self) -> bool {
        let longest = self.longest_before_events;
        self.is_one_window(longest.unwrap_or(self.longest_since_event))
    }

    pub fn is_even_after_events(self) -> bool {
        self.is_one_window(self.longest_since_event)
    }

    /// A single step has nothing to be measured against.
    fn is_one_window(self, step: SignedDuration) -> bool {
        let window = self.window.filter(|_| self.steps > 1);
        step <= window.unwrap_or_default().min(LONGEST_WINDOW)
    }
}
