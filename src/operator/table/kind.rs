//! `EventHubTable` as a kind that the supervisor serves.

use kube::runtime::events::Event;

use super::status;
use crate::api::{self, EventHubTable, EventHubTableSpec, EventHubTableStatus};
use crate::operator::kind::Kind;
use crate::operator::labels::TABLE;
use crate::protocol::TableReport;

impl Kind for EventHubTable {
    type Spec = EventHubTableSpec;
    type Status = EventHubTableStatus;
    type Report = TableReport;

    const OWNER_LABEL: &str = TABLE;

    fn validate(spec: &Self::Spec) -> Result<(), String> {
        api::validate_table(spec).map_err(|invalid| invalid.to_string())
    }

    /// The plan compares their accounts, which may be their captures'.
    fn are_duplicates(a: &Self::Spec, b: &Self::Spec) -> bool {
        a.table.blob_container == b.table.blob_container && a.table.path == b.table.path
    }

    fn is_urgent(old: &Self::Status, new: &Self::Status) -> bool {
        status::is_urgent(old, new)
    }

    fn events(old: &Self::Status, new: &Self::Status) -> Vec<Event> {
        status::events(old, new)
    }

    fn log_span(resource: &str) -> tracing::Span {
        tracing::info_span!("table", %resource)
    }
}
