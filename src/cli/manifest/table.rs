//! An EventHubTable as a command reads it, with its capture and its Secrets.

use std::path::Path;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::Value;

use super::capture::Manifest;
use super::documents::{Documents, invalid};
use super::secrets::Secrets;
use super::strict::read_resource;
use crate::api::{self, EventHubCaptureSpec, EventHubTable, EventHubTableSpec};
use crate::fault::Fault;
use crate::worker::table::{TablePlan, TableSecrets, TableStorage};

#[derive(Clone)]
pub(in crate::cli) struct TableManifest {
    pub metadata: ObjectMeta,
    pub spec: EventHubTableSpec,
    /// With `captureRef`.
    pub(super) capture: Option<EventHubCaptureSpec>,
    pub(super) secrets: Secrets,
}

impl TableManifest {
    pub(super) fn of(table: &Value, file: &Documents) -> Result<Self, Fault> {
        let (metadata, spec): (_, EventHubTableSpec) = read_resource::<EventHubTable, _>(table)?;
        api::validate_table(&spec).map_err(|error| invalid(error.to_string()))?;
        let capture = spec.archive.capture_ref.as_ref().map(|wanted| {
            let found = file.captures.iter().rfind(|it| it["metadata"]["name"] == *wanted.name);
            let found = found.ok_or_else(|| {
                invalid(format!(
                    "spec.archive.captureRef names the EventHubCapture {}, which the manifest lacks. Add it to the \
                     same file, after a line of ---",
                    wanted.name
                ))
            })?;
            Ok(Manifest::of(found, file)?.spec)
        });
        Ok(Self {
            metadata,
            capture: capture.transpose()?,
            spec,
            secrets: Secrets::Written(file.secrets.clone()),
        })
    }

    pub fn is_from_cluster(&self) -> bool {
        matches!(self.secrets, Secrets::Fetched(_))
    }

    /// With a directory, all is read and written there.
    pub fn plan(self, directory: Option<&Path>) -> TablePlan {
        let references = TablePlan::secret_references(&self.spec, self.capture.as_ref());
        let [archive, checkpoints, table] =
            references.map(|it| self.secrets.get(&it, &self.metadata));
        let storage = match directory {
            Some(folder) => TableStorage::Folder(folder.into()),
            None => TableStorage::Accounts(Box::new(TableSecrets {
                archive,
                checkpoints,
                table,
            })),
        };
        TablePlan::new(self.spec, self.capture, storage)
    }
}
