//! What `verify` prints.

use serde::Serialize;

use crate::archive::audit::Conclusion;
use crate::archive::audit::Finding;
use crate::cli::output;

#[derive(Serialize)]
pub(super) struct Report {
    pub whole: bool,
    files: u64,
    events: u64,
    partitions: Vec<Partition>,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Partition {
    id: String,
    files: u64,
    events: u64,
    first_sequence: Option<i64>,
    last_sequence: Option<i64>,
}

impl Default for Report {
    fn default() -> Self {
        Self {
            whole: true,
            files: 0,
            events: 0,
            partitions: Vec::new(),
            findings: Vec::new(),
        }
    }
}

impl Report {
    /// No partition means a file that was checked alone.
    pub fn add(&mut self, partition: Option<String>, verdict: Conclusion) {
        self.files += verdict.files;
        self.events += verdict.events;
        for finding in verdict.findings {
            self.add_finding(Finding {
                partition: partition.clone(),
                ..finding
            });
        }
        self.partitions.extend(partition.map(|id| Partition {
            id,
            files: verdict.files,
            events: verdict.events,
            first_sequence: verdict.first_sequence,
            last_sequence: verdict.last_sequence,
        }));
        self.partitions.sort_by_key(|it| it.id.parse::<u32>().ok());
    }

    pub fn add_finding(&mut self, finding: Finding) {
        self.whole = false;
        self.findings.push(finding);
    }

    /// A closed pipe leaves the exit code to tell the result.
    pub fn print(&self, as_json: bool) -> anyhow::Result<()> {
        let text = if as_json {
            serde_json::to_string_pretty(self)?
        } else {
            self.text()
        };
        Ok(output::print(&format!("{text}\n"))?)
    }

    fn text(&self) -> String {
        let mut lines = Vec::new();
        for partition in &self.partitions {
            let ends = partition.first_sequence.zip(partition.last_sequence);
            let ends = ends.map(|(first, last)| format!(", sequence numbers {first} to {last}"));
            let amount = amount(partition.files, partition.events);
            lines.push(format!(
                "Partition {}: {amount}{}",
                partition.id,
                ends.unwrap_or_default()
            ));
        }
        let alone = self.files - self.partitions.iter().map(|it| it.files).sum::<u64>();
        if alone > 0 {
            lines.push(format!(
                "Checked alone, for want of a partition in the name: {}",
                count(alone, "file")
            ));
        }
        lines.extend(self.findings.iter().map(ToString::to_string));
        let amount = amount(self.files, self.events);
        lines.push(match self.findings.len() as u64 {
            0 => format!("Whole: {amount}"),
            findings => format!("Not whole: {} in {amount}", count(findings, "finding")),
        });
        lines.join("\n")
    }
}

fn amount(files: u64, events: u64) -> String {
    format!("{}, {}", count(files, "file"), count(events, "event"))
}

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
