//! Which figures of a table's status are gauges.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;

use crate::api::EventHubTableStatus;
use crate::operator::gauges::{Gauge, Gauged};

impl Gauged for EventHubTableStatus {
    const PREFIX: &str = "eventhub_capture_resource_table";
    const NAME_LABEL: &str = "table";

    const GAUGES: &[Gauge<Self>] = &[
        ("rows", "Rows in the table.", |it| it.rows),
        ("rescued_rows", "Rows with something in eh_rescued.", |it| {
            it.rescued_rows
        }),
        (
            "unparsed_rows",
            "Rows whose body could not be parsed.",
            |it| it.unparsed_rows,
        ),
        ("version", "The latest version of the log.", |it| it.version),
        ("files", "Data files in the table.", |it| it.files),
        ("bytes", "The size of the data files.", |it| it.bytes),
        (
            "missing_events",
            "Events that the archive lacked when the table passed them.",
            |it| it.missing_events,
        ),
        (
            "lag_seconds",
            "The age of the oldest archive file that is found and not loaded.",
            |it| it.lag_seconds,
        ),
        (
            "complete_through_timestamp_seconds",
            "Every archived event enqueued until this is in the table.",
            |it| Some(it.complete_through_time?.as_second()),
        ),
        ("desired_workers", "Workers that there should be.", |it| {
            Some(it.workers.as_ref()?.desired.into())
        }),
        ("ready_workers", "Workers that are loading.", |it| {
            Some(it.workers.as_ref()?.ready.into())
        }),
    ];

    fn conditions(&self) -> &[Condition] {
        &self.conditions
    }
}
