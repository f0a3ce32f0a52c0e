//! A table worker's Prometheus metrics.

use std::sync::atomic::Ordering;

use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;

use super::report::TableState;

impl TableState {
    pub fn render_metrics(&self) -> Result<String, std::fmt::Error> {
        let mut registry = Registry::with_prefix("eventhub_capture_table");
        let progress = self.progress.lock();
        let report = self.report_on(&progress);
        for (name, help, count) in [
            (
                "rows",
                "Rows that this worker has committed",
                progress.tally.rows,
            ),
            (
                "rescued_rows",
                "Of those, rows with something in eh_rescued",
                progress.tally.rescued_rows,
            ),
            (
                "unparsed_rows",
                "Of those, rows with an eh_error",
                progress.tally.unparsed_rows,
            ),
            (
                "commits",
                "Its commits, apart from compactions",
                progress.commits,
            ),
            (
                "conflicts",
                "Commits whose version another had taken",
                progress.conflicts,
            ),
            (
                "compactions",
                "Commits that merged files",
                progress.compactions,
            ),
            (
                "listings",
                "Calls that list the archive",
                self.listings.load(Ordering::Relaxed),
            ),
        ] {
            registry.register(name, help, ConstCounter::new(count));
        }
        drop(progress);
        let table = report.table.as_ref();
        let last_commit = report
            .last_commit
            .as_ref()
            .map(|it| it.time.as_second().unsigned_abs());
        for (name, help, value) in [
            ("version", "The table's version", table.map(|it| it.version)),
            ("files", "The table's files", table.map(|it| it.files)),
            (
                "missing_events",
                "Events in gaps that the table has passed",
                table.map(|it| it.missing_events),
            ),
            (
                "lag_seconds",
                "The age of the oldest file that is found and not committed",
                report.lag_seconds,
            ),
            (
                "last_commit_timestamp_seconds",
                "When this worker last committed rows",
                last_commit,
            ),
        ] {
            if let Some(value) = value {
                registry.register(name, help, ConstGauge::new(value as f64));
            }
        }
        let problems = Family::<[(&str, String); 1], Gauge>::default();
        for problem in report.problems.into_iter().chain(report.upkeep_problem) {
            problems.get_or_create(&[("reason", problem.reason)]).set(1);
        }
        registry.register(
            "problem",
            "1 while a fault with this reason lasts",
            problems,
        );
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry)?;
        Ok(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fault::{Fault, Reason};
    use crate::protocol::tests::metric_usage::assert_served;
    use crate::table::{Commit, Contents};

    #[test]
    fn all_that_the_alerts_dashboard_and_manual_name_is_served() {
        let state = TableState::new("pod".into(), 0, 1);
        state.set_fault(Fault::new(Reason::TableDamaged, "x"));
        let mut progress = state.progress.lock();
        (progress.contents, progress.oldest_waiting) = (Some(Contents::default()), Some(None));
        progress.tally.rows = 7;
        let time = jiff::Timestamp::UNIX_EPOCH;
        progress.last_commit = Some(Commit {
            version: 1,
            time,
            rows: 7,
        });
        drop(progress);
        let served = state.render_metrics().unwrap();
        assert_served(
            "eventhub_capture_table_",
            &served,
            &["capture_namespace", "table"],
        );
        assert!(served.contains("\neventhub_capture_table_rows_total 7\n"));
        assert!(served.contains("\neventhub_capture_table_problem{reason=\"TableDamaged\"} 1\n"));
    }
}
