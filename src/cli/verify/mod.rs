//! `verify`: whether an archive is whole.

mod check;
mod hub;
mod notes;
mod report;
mod text;

use std::process::ExitCode;

use anyhow::{bail, ensure};
use jiff::SignedDuration;

use self::report::Report;
use super::reading::{Archive, NO_FILES};
use super::runtime::on_one_thread;
use super::{identity, output, reading};
use crate::archive::audit::Rules;

const NOT_WHOLE: u8 = 1;
const COULD_NOT_CHECK: u8 = 2;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    reading: reading::Args,
    /// With -f: also report events that the hub has and the archive has not
    #[arg(long, conflicts_with = "paths")]
    compare_hub: bool,
    /// With PATHs: expect a file for every window of this length
    #[arg(long, value_name = "SECONDS", conflicts_with_all = ["file", "resource"], value_parser = clap::value_parser!(i64).range(1..=3600))]
    interval: Option<i64>,
    /// With PATHs: the hub is compacted, so gaps are no fault
    #[arg(long, conflicts_with_all = ["file", "resource"])]
    compacted: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    identity: identity::Args,
}

pub(super) fn run(args: Args) -> ExitCode {
    let mut is_whole = false;
    let checked = on_one_thread(async {
        let archive = args.reading.open(&args.identity).await?;
        let span = archive.span;
        let rules = match archive.capture.as_ref().map(|it| &it.manifest.spec) {
            Some(spec) => Rules {
                span,
                compacted: spec.source.compacted,
                interval: (!spec.skip_empty_archives)
                    .then(|| SignedDuration::from_secs(spec.interval_in_seconds.into())),
            },
            None => Rules {
                span,
                compacted: args.compacted,
                interval: args.interval.map(SignedDuration::from_secs),
            },
        };
        let report = check::check(&archive, rules, args.compare_hub)
            .await?
            .finish();
        ensure_conclusive(&archive, &report)?;
        is_whole = report.whole;
        let text = match args.json {
            true => serde_json::to_string_pretty(&report)?,
            false => text::text(&report),
        };
        // A closed pipe leaves the exit code to tell the result.
        Ok(output::print(&output::harmless(&format!("{text}\n")))?)
    });
    match checked {
        Ok(success) if is_whole => success,
        Ok(_) => NOT_WHOLE.into(),
        Err(error) => {
            output::print_error(&error);
            COULD_NOT_CHECK.into()
        }
    }
}

/// Having no finding says nothing where nothing was checked.
fn ensure_conclusive(archive: &Archive, report: &Report) -> anyhow::Result<()> {
    if !report.whole || report.covered.is_some() {
        return Ok(());
    }
    let notes = report.notes.iter().map(|note| format!(". Note: {note}"));
    let notes = String::from_iter(notes.take(usize::from(report.skipped_events > 0)));
    ensure!(report.files > 0, "{NO_FILES}{notes}");
    if report.partitions.is_empty() {
        ensure!(
            !archive.has_strays || report.files == 1,
            "each file is sound, but their names do not tell partition and time, so a gap between them would not \
             show. Give --name-format, or name the files one by one to check each alone"
        );
    } else if report.asked.is_bounded() {
        bail!(
            "the archive covers no time {} in every partition. Run verify without --from and --to to see what \
             it covers{notes}",
            text::span(report.asked)
        );
    }
    Ok(())
}
