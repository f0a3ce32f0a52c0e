//! What `cat`, `verify` and `replay` share: which archive, and which part of it.

mod retry;
mod spinner;

use std::path::PathBuf;
use std::sync::Arc;

use super::identity;
use super::manifest::{self, Manifest};
use crate::api;
use crate::archive::{Files, Listing, LocalFiles, Order, Scan, TimeRange};
use crate::azure::{EventHub, Identity};
use crate::capture::Until;
use crate::fault::Fault;
use crate::storage::{Folder, Storage};
use crate::worker::{Destination, Plan, capture_settings};

use anyhow::ensure;
use jiff::Timestamp;

pub(super) use self::retry::with_retries;
pub(super) use spinner::Spinner;

#[derive(clap::Args)]
#[group(id = "reading")]
pub(super) struct Args {
    /// Files, and folders to search for .avro, .parquet and .jsonl files
    #[arg(
        value_name = "PATH",
        group = "manifest",
        conflicts_with = "kube_namespace"
    )]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    manifest: manifest::Args,
    /// With -f: read the folder that run --directory wrote
    #[arg(long, value_name = "DIR", conflicts_with = "paths")]
    directory: Option<PathBuf>,
    /// The archiveNameFormat that the PATHs follow [default: Azure's]
    #[arg(long, value_name = "FORMAT", conflicts_with_all = ["file", "resource"])]
    name_format: Option<String>,
    /// Only this partition; may be repeated
    #[arg(long = "partition", value_name = "ID", value_delimiter = ',')]
    partitions: Vec<u16>,
    /// Only what was enqueued at or after this time, such as 2026-01-02T03:00:00Z
    #[arg(long, value_name = "TIME", value_parser = time)]
    from: Option<Timestamp>,
    /// Only what was enqueued before this time
    #[arg(long, value_name = "TIME", value_parser = time)]
    to: Option<Timestamp>,
}

fn time(text: &str) -> Result<Timestamp, &'static str> {
    let remedy = "give a date, a time and a zone, such as 2026-01-02T03:00:00Z";
    text.trim().parse().map_err(|_| remedy)
}

pub(super) struct Archive {
    pub scan: Scan,
    pub span: TimeRange,
    /// Empty for all.
    pub partitions: Vec<String>,
    /// Present with `-f`.
    pub capture: Option<DescribedCapture>,
    /// Whether a folder holds files that don't follow the name format.
    pub has_strays: bool,
    /// One of them, if it lies among files that do.
    pub stray: Option<String>,
}

/// The capture that a manifest describes.
pub(super) struct DescribedCapture {
    pub manifest: Manifest,
    pub destination: Destination,
    pub identity: Result<Identity, Fault>,
}

impl DescribedCapture {
    pub fn storage(&self) -> Result<Arc<dyn Storage>, Fault> {
        self.destination.open(&self.manifest.spec, &self.identity)
    }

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

impl Args {
    /// Storage is not asked anything yet.
    pub fn open(self, identity: &identity::Args) -> anyhow::Result<Archive> {
        let (from, to) = (self.from, self.to);
        let is_forward = from.zip(to).is_none_or(|(from, to)| from < to);
        ensure!(is_forward, "--from is not before --to. Correct one of them");
        let ids = std::collections::BTreeSet::from_iter(&self.partitions);
        let partitions = ids.iter().map(ToString::to_string).collect();
        match &self.paths[..] {
            [] => {
                let manifest = self.manifest.read()?;
                let secret = &manifest.spec.destination.connection_string_secret_ref;
                let destination = match self.directory {
                    Some(folder) => Destination::Folder(folder),
                    None => Destination::Storage(manifest.secret(secret)?),
                };
                let capture = DescribedCapture {
                    manifest,
                    destination,
                    identity: identity.identity(),
                };
                Archive::of_capture(capture, TimeRange { from, to }, partitions)
            }
            paths => {
                let format = self.name_format.unwrap_or_else(api::default_name_format);
                let files = LocalFiles::find(paths, &format)?;
                Archive::of_files(files, TimeRange { from, to }, partitions)
            }
        }
    }
}

impl Archive {
    fn of_capture(
        capture: DescribedCapture,
        span: TimeRange,
        partitions: Vec<String>,
    ) -> anyhow::Result<Self> {
        let spec = &capture.manifest.spec;
        if let Destination::Folder(folder) = &capture.destination {
            let folder = folder.join(&spec.destination.blob_container);
            let path = folder.display();
            ensure!(
                folder.is_dir(),
                "there is no folder {path}. Give --directory as it was given to run"
            );
        }
        let reader = Arc::new(retry::Retrying(capture.storage()?));
        let names = capture_settings(spec, Until::Stopped)?.names;
        let list = |partition| {
            let times = span.name_times();
            let listing =
                Listing::new(reader.clone(), &names, partition, times, Order::OldestFirst);
            Files::Listed(listing.into())
        };
        let sources = match &partitions[..] {
            [] => vec![list(None)],
            ids => ids.iter().map(|id| list(Some(id))).collect(),
        };
        Ok(Self {
            scan: Scan::new(reader, span, sources, Vec::new()),
            span,
            partitions,
            capture: Some(capture),
            has_strays: false,
            stray: None,
        })
    }

    fn of_files(
        mut files: LocalFiles,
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
        files.archived.retain(|file| {
            span.name_times().contains(&file.time)
                && (partitions.is_empty() || partitions.contains(&file.partition))
        });
        let sources = vec![Files::Known(files.archived.into_iter())];
        Ok(Self {
            scan: Scan::new(Arc::new(Folder("/".into())), span, sources, files.loose),
            span,
            partitions,
            capture: None,
            has_strays,
            stray,
        })
    }
}

/// For a scan that found nothing.
pub(super) const NO_FILES: &str = "no file was found. Check the paths or the manifest's namespace, \
    eventHub and archiveNameFormat, letter case included, and --partition, --from and --to";
