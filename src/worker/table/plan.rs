//! What a table's worker is to do, and the settings that follow from it.

use std::path::PathBuf;

use crate::api::{
    self, EventHubCaptureSpec, EventHubTableSpec, HubSelection, NewFields, SecretKeyRef,
};
use crate::azure::{Identity, Secret};
use crate::fault::{Fault, Reason};
use crate::table::{BodyFormat, Column, Growth, Settings, could_hold_files};
use crate::worker::plan::{DEFAULT_MEMORY_LIMIT, no_identity};

/// One event can unpack to 32 MiB, and is copied on its way into a row group.
const LEAST_MEMORY: u64 = 256 << 20;

#[derive(Clone)]
pub(crate) struct TablePlan {
    pub spec: EventHubTableSpec,
    /// With `captureRef`.
    pub capture: Option<EventHubCaptureSpec>,
    pub storage: TableStorage,
    /// For whatever has no Secret; or why there is none.
    pub identity: Result<Identity, Fault>,
    pub memory_limit: u64,
    pub events_per_commit: u64,
}

#[derive(Clone)]
pub(crate) enum TableStorage {
    Accounts(Box<TableSecrets>),
    Folder(PathBuf),
}

/// One that can't be had fails only what needs it.
#[derive(Clone)]
pub(crate) struct TableSecrets {
    pub archive: Result<Option<Secret>, Fault>,
    pub checkpoints: Result<Option<Secret>, Fault>,
    pub table: Result<Option<Secret>, Fault>,
}

/// Where the archive is, whichever resource says so.
pub(super) struct ArchiveSpec<'a> {
    pub namespace: &'a str,
    pub account: Option<&'a str>,
    pub container: &'a str,
    /// Oldest first.
    pub name_formats: Vec<String>,
}

fn invalid(message: impl AsRef<str>) -> Fault {
    Fault::new(Reason::InvalidSpec, message)
}

impl TablePlan {
    pub fn new(
        spec: EventHubTableSpec,
        capture: Option<EventHubCaptureSpec>,
        storage: TableStorage,
    ) -> Self {
        Self {
            spec,
            capture,
            storage,
            identity: Err(no_identity()),
            memory_limit: DEFAULT_MEMORY_LIMIT,
            events_per_commit: u64::MAX,
        }
    }

    /// The Secrets of the archive, its checkpoints and the table.
    pub fn secret_references(
        spec: &EventHubTableSpec,
        capture: Option<&EventHubCaptureSpec>,
    ) -> [Option<SecretKeyRef>; 3] {
        let own = &spec.archive.connection_string_secret_ref;
        [
            capture
                .map_or(own, |it| &it.destination.connection_string_secret_ref)
                .clone(),
            capture.and_then(|it| it.checkpoint.connection_string_secret_ref.clone()),
            spec.table.connection_string_secret_ref.clone(),
        ]
    }

    pub(super) fn archive(&self) -> ArchiveSpec<'_> {
        let own = &self.spec.archive;
        let (namespace, account, container, format) = match &self.capture {
            Some(capture) => (
                Some(&capture.source.namespace),
                &capture.destination.storage_account,
                Some(&capture.destination.blob_container),
                Some(&capture.destination.archive_name_format),
            ),
            None => (
                own.namespace.as_ref(),
                &own.storage_account,
                own.blob_container.as_ref(),
                own.archive_name_format.as_ref(),
            ),
        };
        let present = format.cloned().unwrap_or_else(api::default_name_format);
        ArchiveSpec {
            namespace: namespace
                .and_then(|it| it.split('.').next())
                .unwrap_or_default(),
            account: account.as_deref(),
            container: container.map_or("", String::as_str),
            name_formats: [&own.earlier_name_formats[..], &[present]].concat(),
        }
    }

    /// A hub is wanted if each of these selects it. The capture's comes first, as it spelt the names.
    pub(super) fn selections(&self) -> Vec<HubSelection> {
        let own = HubSelection {
            include: self.spec.archive.event_hubs.clone(),
            exclude: Vec::new(),
        };
        let of_capture = self.capture.as_ref().map(|it| it.source.selection());
        Vec::from_iter(
            of_capture
                .into_iter()
                .chain((!own.include.is_empty()).then_some(own)),
        )
    }

    pub(super) fn settings(&self, shard: u32, shards: u32) -> Result<Settings, Fault> {
        let spec = &self.spec;
        api::validate_table(spec).map_err(|error| invalid(error.to_string()))?;
        if spec.archive.capture_ref.is_some() != self.capture.is_some() {
            return Err(invalid(
                "the capture of spec.archive.captureRef was not given. Run operator and workers from one image",
            ));
        }
        self.keep_clear_of_archive()?;
        if self.memory_limit < LEAST_MEMORY {
            let message = format!(
                "a table's worker has {} MiB, and needs 256. Raise spec.workers.resources.limits.memory, or \
                 --memory-limit",
                self.memory_limit >> 20
            );
            return Err(Fault::new(Reason::MemoryLimitTooLow, message));
        }
        let format = match spec.body.format {
            api::BodyFormat::Json => BodyFormat::Json,
            api::BodyFormat::Avro => BodyFormat::Avro(spec.body.avro_schema.clone()),
            api::BodyFormat::Text => BodyFormat::Text,
            api::BodyFormat::Binary => BodyFormat::Binary,
        };
        let mut columns: Vec<_> = spec.columns.iter().map(column).collect::<Result<_, _>>()?;
        columns.extend((format == BodyFormat::Text).then(Column::for_text));
        Ok(Settings {
            format,
            records_field: spec.body.records_field.clone(),
            columns,
            growth: Growth {
                adds_columns: spec.new_fields == NewFields::AddColumn,
                most_columns: spec.max_columns.unsigned_abs() as usize,
            },
            start: spec.start_time,
            shard,
            shards,
            memory_limit: self.memory_limit,
            events_per_commit: self.events_per_commit,
            #[cfg(test)]
            commits_unchecked: false,
        })
    }

    /// By the containers' names alone, since two credentials can't be told to be of one account.
    fn keep_clear_of_archive(&self) -> Result<(), Fault> {
        let (archive, table) = (self.archive(), &self.spec.table);
        let usual = api::Checkpoint::default();
        let mut checkpoints = self.capture.iter().map(|it| &it.checkpoint).chain([&usual]);
        let could_hold = |format: &String| could_hold_files(&table.path, format, archive.namespace);
        let what = if checkpoints.any(|it| it.container == table.blob_container) {
            "checkpoints"
        } else if archive.container == table.blob_container
            && archive.name_formats.iter().any(could_hold)
        {
            "the archive's files"
        } else {
            return Ok(());
        };
        let message = format!(
            "spec.table is where {what} can be, and a VACUUM would delete them. Give the table a container of its own"
        );
        Err(Fault::new(Reason::TableUnsuitable, message))
    }
}

fn column(stated: &api::TableColumn) -> Result<Column, Fault> {
    let unknown = |()| {
        invalid(format!(
            "column {} has an unknown type. Correct it",
            stated.name
        ))
    };
    let plain = Column::named(&stated.name, stated.type_.parse().map_err(unknown)?);
    let path = stated.path.clone().unwrap_or(plain.path);
    Ok(Column { path, ..plain })
}
