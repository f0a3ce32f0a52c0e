//! A line on stderr, if that is a terminal.

use indicatif::{HumanBytes, ProgressBar, ProgressFinish, ProgressStyle};

use crate::archive::Found;

pub(in crate::cli) struct Spinner {
    bar: ProgressBar,
    pub files: u64,
    bytes: u64,
}

impl Spinner {
    pub fn new(is_wanted: bool) -> Self {
        let bar = if is_wanted {
            ProgressBar::new_spinner()
        } else {
            ProgressBar::hidden()
        };
        let style = ProgressStyle::with_template("{spinner} {human_pos} events, {wide_msg}");
        let bar = bar.with_style(style.expect("the template is constant"));
        Self {
            bar: bar.with_finish(ProgressFinish::AndClear),
            files: 0,
            bytes: 0,
        }
    }

    pub fn file(&mut self, file: &Found) {
        self.files += 1;
        self.bytes += file.entry().bytes;
        let (files, bytes, name) = (self.files, HumanBytes(self.bytes), &file.entry().name);
        let message = format!("{bytes}, file {files}: {}", name.escape_debug());
        self.bar.set_message(message);
    }

    /// A line that stays, also where there is no terminal.
    pub fn say(&self, line: &str) {
        self.bar.suspend(|| eprintln!("{line}"));
    }

    pub fn events(&self, count: usize) {
        self.bar.inc(count as u64);
    }
}
