//! Makes a table's version 0. The kernel's own way gives a protocol that fewer engines read.

use delta_kernel::KernelResult;
use delta_kernel::schema::StructType;
use serde_json::json;

use super::kernel::Kernel;
use super::names::{LOG_FOLDER, commit_name};
use super::schema::{field, fixed_field};
use super::suitability::{BODY_FORMAT, unsuitable};
use crate::fault::Fault;
use crate::table::context::Settings;
use crate::table::folder::TableFolder;
use crate::table::rows::{DATE, FIXED_COLUMNS};

pub(super) const ENGINE: &str = concat!("eventhub-capture/", env!("CARGO_PKG_VERSION"));

pub(super) async fn has_log(folder: &TableFolder) -> Result<bool, Fault> {
    Ok(!folder.list(LOG_FOLDER, 1).await?.is_empty())
}

/// Any engine's VACUUM deletes what lies in a table's folder and is not in its log.
pub(super) async fn check_site(folder: &TableFolder) -> Result<(), Fault> {
    let (url, strangers) = (folder.url(), folder.list("", 1).await?);
    // Another worker may have made the table meanwhile, and it begins with the log.
    if let Some(stranger) = strangers.first()
        && !has_log(folder).await?
    {
        return Err(unsuitable(format!(
            "{url} is no table, and holds files such as {:.200}, which a VACUUM would delete. Give \
             spec.table.path a folder that is new or empty",
            stranger.name
        )));
    }
    for (end, _) in folder.path.match_indices('/') {
        let (store, path) = (folder.store.clone(), folder.path[..end].into());
        let outer = TableFolder { store, path };
        if has_log(&outer).await? {
            return Err(unsuitable(format!(
                "{url} lies inside the table {}, whose VACUUM would delete it. Give spec.table.path a folder \
                 outside that",
                outer.path
            )));
        }
    }
    Ok(())
}

/// Done too if another was first.
pub(super) fn create(kernel: &Kernel, settings: &Settings) -> Result<(), Fault> {
    let actions = kernel.run(|_| first_commit(settings))?;
    let name = commit_name(0);
    let created = kernel.folder.create(&name, actions.into());
    kernel.blocking.wait(created).map(drop)
}

fn first_commit(settings: &Settings) -> KernelResult<String> {
    let fields = FIXED_COLUMNS.into_iter().map(fixed_field);
    let schema = StructType::try_from_results(fields.chain(settings.columns.iter().map(field)))?;
    let now = jiff::Timestamp::now().as_millisecond();
    let actions = [
        json!({"commitInfo": {"timestamp": now, "operation": "CREATE TABLE", "operationParameters": {}, "engineInfo": ENGINE}}),
        json!({"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}}),
        json!({"metaData": {
            "id": uuid::Uuid::new_v4().to_string(),
            "format": {"provider": "parquet", "options": {}},
            "schemaString": serde_json::to_string(&schema)?,
            "partitionColumns": [DATE],
            "configuration": {BODY_FORMAT: settings.format.name()},
            "createdTime": now,
        }}),
    ];
    Ok(actions.map(|action| format!("{action}\n")).concat())
}
