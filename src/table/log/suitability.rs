//! Whether a table that exists is one that we can go on with.

use delta_kernel::Snapshot;
use delta_kernel::table_features::{Operation, TableFeature};

use super::kernel::{Kernel, unsupported};
use super::schema::column_type;
use crate::fault::{Fault, Reason};
use crate::table::context::Settings;
use crate::table::rows::{DATE, FIXED_COLUMNS, Shape};

/// The table's property that holds `spec.body.format`.
pub(super) const BODY_FORMAT: &str = "eventhubcapture.bodyFormat";
const REBUILD: &str = "rebuild the table: make an EventHubTable with another spec.table.path";

/// They ask nothing of one who only appends whole files and compacts them.
const HARMLESS: [TableFeature; 5] = [
    TableFeature::AppendOnly,
    TableFeature::Invariants,
    TableFeature::ChangeDataFeed,
    TableFeature::DomainMetadata,
    TableFeature::TimestampWithoutTimezone,
];

pub(super) fn unsuitable(message: String) -> Fault {
    Fault::new(Reason::TableUnsuitable, message)
}

pub(super) fn check(
    kernel: &Kernel,
    snapshot: &Snapshot,
    shape: &Shape,
    settings: &Settings,
) -> Result<(), Fault> {
    check_origin(kernel, snapshot, settings)?;
    check_features(kernel, snapshot)?;
    let Err(wanted) = shape.lacking(&settings.columns) else {
        return Ok(());
    };
    let name = wanted.name.to_lowercase();
    let had = shape
        .columns
        .iter()
        .find(|it| it.name.to_lowercase() == name);
    let had = had.map_or("another engine's type".into(), |it| {
        format!(
            "the name {}, type {} and path {}",
            it.name, it.kind, it.path
        )
    });
    let message = format!(
        "spec.columns gives column {} type {} and path {}, but in the table it has {had}. Types and paths never \
         change. Restore them, or use a new name, or {REBUILD}",
        wanted.name, wanted.kind, wanted.path
    );
    Err(Fault::new(Reason::ColumnConflict, message))
}

fn check_origin(kernel: &Kernel, snapshot: &Snapshot, settings: &Settings) -> Result<(), Fault> {
    let (schema, url) = (snapshot.schema(), kernel.folder.url());
    let has = |(name, kind): &(&str, _)| schema.field(name).and_then(column_type) == Some(*kind);
    let partitions = snapshot.table_configuration().logical_partition_columns();
    if !FIXED_COLUMNS.iter().all(has) || partitions != [DATE] {
        return Err(unsuitable(format!(
            "{url} is a Delta table without our eh_ columns, or not partitioned by {DATE}. Give spec.table.path \
             a new folder"
        )));
    }
    match snapshot.metadata_configuration().get(BODY_FORMAT) {
        Some(format) if format != settings.format.name() => Err(unsuitable(format!(
            "the table at {url} was made with spec.body.format {format:.20}. Restore that, or {REBUILD}"
        ))),
        _ => Ok(()),
    }
}

fn check_features(kernel: &Kernel, snapshot: &Snapshot) -> Result<(), Fault> {
    let configuration = snapshot.table_configuration();
    let listed = configuration
        .protocol()
        .writer_features()
        .unwrap_or_default();
    let implied =
        Some(&TableFeature::ColumnMapping).filter(|it| configuration.is_feature_enabled(it));
    let mut names = Vec::new();
    for feature in listed
        .iter()
        .chain(implied.filter(|it| !listed.contains(it)))
    {
        names.extend((!HARMLESS.contains(feature)).then(|| format!("the feature {feature}")));
    }
    // Checkpoints would forget how far each partition has come.
    if (snapshot
        .table_properties()
        .set_transaction_retention_duration)
        .is_some()
    {
        names.push("the property delta.setTransactionRetentionDuration".into());
    }
    let schema = snapshot.schema();
    let required = schema.fields().filter(|it| !it.is_nullable());
    names.extend(required.map(|it| format!("NOT NULL on column {}", it.name())));
    if !names.is_empty() {
        return Err(unsupported(&names.join(", ")));
    }
    kernel.run(|_| configuration.ensure_operation_supported(Operation::Write))
}
