//! `verify`: whether an archive is whole.

mod evidence;
mod report;

use std::collections::BTreeMap;
use std::process::ExitCode;

use anyhow::ensure;
use jiff::SignedDuration;

use self::evidence::EvidenceSources;
use self::report::Report;
use super::reading::{Archive, NO_FILES, Spinner};
use super::runtime::on_one_thread;
use super::{identity, output, reading};
use crate::archive::audit::{Audit, Evidence, Finding, Kind, Rules};
use crate::archive::{Found, ReadError, Scan};

const NOT_WHOLE: u8 = 1;
const COULD_NOT_CHECK: u8 = 2;
/// For one partition. Beyond this they would only fill memory.
const MOST_FINDINGS: usize = 10_000;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    reading: reading::Args,
    /// With -f: also report events that the hub has and the archive has not
    #[arg(long, conflicts_with_all = ["paths", "to"])]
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
        let archive = args.reading.open(&args.identity)?;
        let rules = match archive.capture.as_ref().map(|it| &it.manifest.spec) {
            Some(spec) => Rules {
                compacted: spec.source.compacted,
                interval: (!spec.skip_empty_archives)
                    .then(|| SignedDuration::from_secs(spec.interval_in_seconds.into())),
            },
            None => Rules {
                compacted: args.compacted,
                interval: args.interval.map(SignedDuration::from_secs),
            },
        };
        let report = check(archive, rules, args.compare_hub).await?;
        is_whole = report.whole;
        report.print(args.json)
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

async fn check(mut archive: Archive, rules: Rules, compare_hub: bool) -> anyhow::Result<Report> {
    let mut sources = EvidenceSources::ask(&archive, compare_hub).await?;
    let audits = sources
        .partitions()
        .map(|id| (id.clone(), Audit::new(rules)));
    let mut audits: BTreeMap<String, Audit> = audits.collect();
    let (mut report, mut progress) = (Report::default(), Spinner::new(true));
    let scan = &mut archive.scan;
    while let Some(found) = scan.next_file().await? {
        progress.file(&found);
        match found {
            Found::Archived(file) => {
                let audit = audits.entry(file.partition);
                let audit = audit.or_insert_with(|| Audit::new(rules));
                audit.open_file(&file.entry, Some(file.time));
                read(scan, audit, &progress).await?;
            }
            Found::Loose(entry) => {
                let mut audit = Audit::new(rules);
                audit.open_file(&entry, None);
                read(scan, &mut audit, &progress).await?;
                report.add(None, audit.conclude(&Evidence::default()));
                if archive.has_strays && !audits.is_empty() {
                    let message = "its name does not follow the format, but a reader of the folder would take \
                                   it in. Move it away";
                    report.add_finding(Finding::new(Kind::Stray, Some(&entry.name), message));
                }
            }
        }
    }
    let has_order = !(archive.has_strays && audits.is_empty() && progress.files > 1);
    for (partition, audit) in audits {
        let evidence = sources.evidence(&partition, archive.span).await?;
        report.add(Some(partition), audit.conclude(&evidence));
    }
    ensure!(!report.whole || progress.files > 0, NO_FILES);
    ensure!(
        !report.whole || has_order,
        "each file is sound, but their names do not tell partition and time, so a gap between them would not \
         show. Give --name-format, or name the files one by one to check each alone"
    );
    Ok(report)
}

async fn read(scan: &mut Scan, audit: &mut Audit, progress: &Spinner) -> anyhow::Result<()> {
    let damage = loop {
        ensure!(
            audit.burden() <= MOST_FINDINGS,
            "a partition has more than {MOST_FINDINGS} faults. If the hub is compacted, say so in the manifest \
             or with --compacted; otherwise check a shorter span, with --from and --to"
        );
        match scan.next_event().await {
            Ok(Some(event)) => audit.event(&event),
            Ok(None) => break None,
            Err(ReadError::Damaged { how, .. }) => break Some(how),
            Err(ReadError::Storage(error)) => return Err(error.into()),
        }
        progress.events(1);
    };
    audit.close_file(damage);
    Ok(())
}
