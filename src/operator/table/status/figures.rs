//! A table's figures, from its workers' reports. What none reports stays as it was.

use std::cmp::Reverse;

use super::facts::Facts;
use crate::api::{EventHubTableStatus, RescuedFieldStatus, TableCommit, TableGap};
use crate::operator::status::signed;
use crate::protocol::{CommitReport, GapReport, TableContents};

const LISTED_FIELDS: usize = 8;
const LISTED_GAPS: usize = 32;

/// Whether the table is no longer the one that `previous` describes: it was deleted and begun again,
/// or its account is another. One shard alone may just not have read the others' commits.
pub(super) fn is_another_table(facts: &Facts, previous: &EventHubTableStatus) -> bool {
    let all = facts.of_every_shard(|pod| facts.fleet.report(pod)?.table.as_ref());
    let is_elsewhere = |it: &TableContents| previous.url.as_ref().is_some_and(|url| *url != it.url);
    let is_shorter = |it: &TableContents| previous.version > Some(signed(it.version));
    all.is_some() && newest(facts).is_some_and(|it| is_elsewhere(it) || is_shorter(it))
}

pub(super) fn update(facts: &Facts, status: &mut EventHubTableStatus) {
    if let Some(table) = newest(facts).filter(|it| status.version <= Some(signed(it.version))) {
        status.url = Some(table.url.clone());
        status.version = Some(signed(table.version));
        status.files = Some(signed(table.files));
        status.bytes = Some(signed(table.bytes));
        status.columns = table.columns.try_into().ok();
        status.rows = table.rows.map(signed);
        status.rescued_rows = table.rescued_rows.map(signed);
        status.unparsed_rows = table.unparsed_rows.map(signed);
        status.missing_events = Some(signed(table.missing_events));
        status.gaps = table.gaps.iter().take(LISTED_GAPS).map(gap).collect();
    }
    let commits = facts
        .fleet
        .live_reports()
        .filter_map(|it| it.last_commit.as_ref().map(commit));
    let commits = status.last_commit.take().into_iter().chain(commits);
    status.last_commit = commits.max_by_key(|it| it.version);

    let lags = facts.of_every_shard(|pod| facts.fleet.report(pod)?.lag_seconds);
    status.lag_seconds = lags.into_iter().flatten().max().map(signed);

    // A worker that has just started names none.
    let fields = rescued_fields(facts);
    if !fields.is_empty() || status.rescued_rows == Some(0) {
        status.rescued_fields = fields;
    }
}

fn newest<'a>(facts: &Facts<'a>) -> Option<&'a TableContents> {
    let tables = facts
        .fleet
        .live_reports()
        .filter_map(|it| it.table.as_ref());
    tables.max_by_key(|it| it.version)
}

fn rescued_fields(facts: &Facts) -> Vec<RescuedFieldStatus> {
    let mut fields: Vec<RescuedFieldStatus> = Vec::new();
    for field in facts.fleet.live_reports().flat_map(|it| &it.rescued_fields) {
        match fields.iter_mut().find(|it| it.name == field.name) {
            Some(known) => known.rows = known.rows.saturating_add(signed(field.rows)),
            None => fields.push(RescuedFieldStatus {
                name: field.name.clone(),
                rows: signed(field.rows),
                remedy: field.remedy.clone(),
            }),
        }
    }
    fields.sort_by_key(|it| Reverse(it.rows));
    fields.truncate(LISTED_FIELDS);
    fields
}

fn commit(report: &CommitReport) -> TableCommit {
    TableCommit {
        version: signed(report.version),
        time: report.time,
        rows: signed(report.rows),
    }
}

fn gap(report: &GapReport) -> TableGap {
    TableGap {
        hub: report.hub.clone(),
        partition: report.partition.clone(),
        first_sequence: report.first_sequence,
        last_sequence: report.last_sequence,
    }
}
