//! One hub's archive, opened: from a capture's manifest, or from local files.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;

use super::checkpoints::Checkpoints;
use crate::archive::{Catalogue, Contents, LocalFiles, Order, Scan, TimeRange};
use crate::azure::{EventHub, Identity};
use crate::capture::Until;
use crate::cli::manifest::Manifest;
use crate::fault::Fault;
use crate::storage::{Entry, Folder, Retrying, Storage};
use crate::worker::{Destination, Plan, capture_settings};

pub(in crate::cli) struct Archive {
    /// `NAMESPACE/HUB`, unless no file's name tells it.
    pub hub: Option<String>,
    pub catalogue: Catalogue,
    /// Files whose names tell neither partition nor time.
    loose: Vec<Entry>,
    pub span: TimeRange,
    /// Empty for all.
    pub partitions: Vec<String>,
    /// Present with `-f`.
    pub capture: Option<DescribedCapture>,
    /// Present without it.
    pub paths: Vec<PathBuf>,
    /// From before any file was listed.
    pub checkpoints: Checkpoints,
    /// Whether a folder holds files that don't follow the name format.
    pub has_strays: bool,
    /// One of them, if it lies among files that do.
    pub stray: Option<String>,
}

/// The capture that a manifest describes, of one hub.
pub(in crate::cli) struct DescribedCapture {
    pub manifest: Manifest,
    pub destination: Destination,
    pub identity: Result<Identity, Fault>,
    pub storage: Arc<dyn Storage>,
}

impl DescribedCapture {
    pub fn hub(&self, reader: &str) -> Result<EventHub, Fault> {
        let spec = &self.manifest.spec;
        let secret = self
            .manifest
            .secret(&spec.source.connection_string_secret_ref)?;
        let plan = Plan {
            identity: self.identity.clone(),
            ..Plan::new(spec.clone(), secret, self.destination.clone())
        };
        plan.source(1, reader)
    }
}

impl Archive {
    pub(super) async fn of_capture(
        capture: DescribedCapture,
        span: TimeRange,
        partitions: Vec<String>,
    ) -> anyhow::Result<Self> {
        let spec = &capture.manifest.spec;
        let storage = capture.storage.clone();
        let names = capture_settings(spec, Until::Stopped)?.names;
        let checkpoints = Checkpoints::read(&*storage, &partitions).await;
        Ok(Self {
            hub: Some(format!(
                "{}/{}",
                spec.source.namespace, spec.source.event_hub
            )),
            catalogue: Catalogue {
                reader: Arc::new(Retrying(storage)),
                contents: Contents::Named(checkpoints.name_formats(&names)),
            },
            loose: Vec::new(),
            span,
            partitions,
            capture: Some(capture),
            paths: Vec::new(),
            checkpoints,
            has_strays: false,
            stray: None,
        })
    }

    pub(super) fn of_files(
        mut files: LocalFiles,
        paths: Vec<PathBuf>,
        span: TimeRange,
        partitions: Vec<String>,
    ) -> anyhow::Result<Self> {
        if let Some(file) = files.loose.first() {
            ensure!(
                partitions.is_empty(),
                "the name {} does not tell its partition. Give --name-format, or leave out --partition",
                file.name.escape_debug()
            );
        }
        let has_strays = files.stray.is_some();
        let stray = files.stray.filter(|_| !files.archived.is_empty());
        (files.archived)
            .retain(|file| partitions.is_empty() || partitions.contains(&file.partition));
        Ok(Self {
            hub: files.hub,
            catalogue: Catalogue {
                reader: Arc::new(Folder("/".into())),
                contents: Contents::Known(files.archived),
            },
            loose: files.loose,
            span,
            partitions,
            capture: None,
            paths,
            checkpoints: Checkpoints::default(),
            has_strays,
            stray,
        })
    }

    pub fn scan(&self) -> Scan {
        let files = |partition| {
            let times = self.span.name_times();
            self.catalogue.files(partition, times, Order::OldestFirst)
        };
        let sources = match &self.partitions[..] {
            ids @ [_, ..] if self.capture.is_some() => {
                ids.iter().map(|id| files(Some(id))).collect()
            }
            _ => vec![files(None)],
        };
        let reader = self.catalogue.reader.clone();
        Scan::new(reader, self.span, sources, self.loose.clone())
    }

    pub fn warn_of_unknown_history(&self) {
        if self.capture.is_some() {
            self.checkpoints.warn_of_unknown_history();
        }
    }
}
