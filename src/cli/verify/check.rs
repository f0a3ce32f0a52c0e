//! Takes each partition's audit through its files, their neighbours, its checkpoint and the hub.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::ensure;
use jiff::{SignedDuration, Timestamp};

use super::hub;
use super::report::Report;
use crate::archive::audit::{Audit, Evidence, Finding, HubView, Kind, Rules};
use crate::archive::{Contents, Found, Order, ReadError, Scan};
use crate::capture::{Source, read_summary};
use crate::cli::reading::{Archive, Spinner};
use crate::storage::with_retries;

/// For one partition. Beyond this they would only fill memory.
const MOST_FINDINGS: usize = 10_000;
/// How far from the span to look for a partition that nothing else tells of. Under a name format
/// that puts time first, finding none means listing every partition's files.
const NEARBY: SignedDuration = SignedDuration::from_hours(7 * 24);

pub(super) async fn check(
    archive: &Archive,
    rules: Rules,
    compare_hub: bool,
) -> anyhow::Result<Report> {
    if let Some(fault) = &archive.checkpoints.failure {
        return Err(fault.clone().into());
    }
    let mut report = Report::new(archive, rules, compare_hub);
    let mut views = ask_hub(archive, compare_hub).await?;
    let mut audits = read_files(archive, rules, &mut report).await?;
    let known = audits.keys().chain(views.keys()).cloned().collect();

    for id in partitions(archive, known, compare_hub).await? {
        let mut audit = audits.remove(&id).unwrap_or_else(|| Audit::new(rules));
        let checkpoint = archive.checkpoints.found.get(&id);
        if let Some(search) = audit.search_earlier(checkpoint) {
            audit.meet_earlier(archive.catalogue.nearest(&id, search).await?);
        }
        if let Some(search) = audit.search_later(checkpoint) {
            audit.meet_later(archive.catalogue.nearest(&id, search).await?);
        }
        let latest = match &archive.capture {
            Some(capture) => with_retries(|| read_summary(&*capture.storage, &id)).await?,
            None => None,
        };
        let evidence = Evidence {
            checkpoint: checkpoint.cloned(),
            losses: latest.map(|it| it.losses).unwrap_or_default(),
            hub: views.remove(&id),
        };
        report.add_partition(id, checkpoint.is_some(), audit.conclude(&evidence));
    }
    Ok(report)
}

async fn ask_hub(archive: &Archive, is_wanted: bool) -> anyhow::Result<BTreeMap<String, HubView>> {
    let Some(capture) = archive.capture.as_ref().filter(|_| is_wanted) else {
        return Ok(BTreeMap::new());
    };
    let source = capture.hub("verify")?;
    let views = hub::ask(&source, archive).await;
    source.close().await;
    Ok(views?)
}

/// Gives the audit of each partition that has a file. Other files go straight into the report.
async fn read_files(
    archive: &Archive,
    rules: Rules,
    report: &mut Report,
) -> anyhow::Result<BTreeMap<String, Audit>> {
    let (mut scan, mut progress) = (archive.scan(), Spinner::new(true));
    let mut audits = BTreeMap::new();
    while let Some(found) = scan.next_file().await? {
        progress.file(&found);
        match found {
            Found::Archived(file) => {
                let audit = audits.entry(file.partition);
                let audit = audit.or_insert_with(|| Audit::new(rules));
                audit.open_file(&file.entry, Some(file.time));
                read(&mut scan, audit, &progress).await?;
            }
            Found::Loose(entry) => {
                let span = Default::default();
                let mut audit = Audit::new(Rules { span, ..rules });
                audit.open_file(&entry, None);
                read(&mut scan, &mut audit, &progress).await?;
                report.add_loose_file(audit.conclude(&Evidence::default()));
                if archive.stray.is_some() {
                    let message = "its name does not follow the format, but a reader of the folder would take \
                                   it in. If an earlier archiveNameFormat named it, use -f; if not, move it away";
                    report.add_finding(Finding::new(Kind::Stray, Some(&entry.name), message));
                }
            }
        }
    }
    Ok(audits)
}

async fn read(scan: &mut Scan, audit: &mut Audit, progress: &Spinner) -> anyhow::Result<()> {
    let flaw = loop {
        ensure!(
            audit.burden() <= MOST_FINDINGS,
            "a partition has more than {MOST_FINDINGS} faults. If the hub is compacted, say so in the manifest \
             or with --compacted; otherwise check a shorter span, with --from and --to"
        );
        match scan.next_event().await {
            Ok(Some(event)) => audit.event(&event),
            Ok(None) => break None,
            Err(ReadError::Damaged { how, .. }) => break Some((Kind::Damaged, how)),
            Err(ReadError::Foreign { how, .. }) => break Some((Kind::Foreign, how)),
            Err(ReadError::Storage(error)) => return Err(error.into()),
        }
        progress.events(1);
    };
    audit.close_file(flaw);
    Ok(())
}

/// Every partition to account for, with a file in the span or not.
async fn partitions(
    archive: &Archive,
    mut known: BTreeSet<String>,
    has_asked_hub: bool,
) -> anyhow::Result<BTreeSet<String>> {
    if !archive.partitions.is_empty() {
        return Ok(archive.partitions.iter().cloned().collect());
    } else if let Contents::Known(files) = &archive.catalogue.contents {
        // The paths may be those of some partitions only.
        return Ok(files.iter().map(|file| file.partition.clone()).collect());
    }
    known.extend(archive.checkpoints.found.keys().cloned());
    let highest = known.iter().filter_map(|id| id.parse::<u16>().ok()).max();
    let mut count = highest.map_or(0, |highest| u32::from(highest) + 1);
    let span = archive.span;
    if span.is_bounded() && !has_asked_hub && archive.checkpoints.found.is_empty() {
        let first = span.from.and_then(|from| from.checked_sub(NEARBY).ok());
        let last = span.to.and_then(|to| to.checked_add(NEARBY).ok());
        let times = first.unwrap_or(Timestamp::MIN)..=last.unwrap_or(Timestamp::MAX);
        let files = |id: u32| {
            (archive.catalogue).files(Some(&id.to_string()), times.clone(), Order::OldestFirst)
        };
        while files(count).next().await?.is_some() {
            count += 1;
        }
    }
    // A hub's partitions are numbered from 0, with none left out.
    known.extend((0..count).map(|id| id.to_string()));
    Ok(known)
}
