//! What `cat`, `verify` and `replay` share: which archive, and which part of it.

mod archive;
mod checkpoints;
mod hubs;
mod selection;
mod spinner;

use std::path::PathBuf;

use anyhow::{bail, ensure};
use jiff::Timestamp;

use self::archive::DescribedCapture;
use super::identity;
use super::manifest::{self, Manifest};
use crate::api;
use crate::archive::{LocalFiles, TimeRange};
use crate::azure::Identity;
use crate::fault::Fault;
use crate::worker::{Destination, Stores};

pub(super) use archive::Archive;
pub(super) use hubs::{hub_name, listed};
pub(super) use selection::Selection;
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
    /// Which hub's archive to read, where there are several; verify takes more than one
    #[arg(long = "hub", value_name = "NAME", value_delimiter = ',', value_parser = hub_name)]
    hubs: Vec<String>,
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

/// What the arguments name.
pub(super) enum Archives {
    One(Box<Archive>),
    /// Unless `--hub` picks a single one, any resource with `eventHubs` gives this, however many it has today.
    OfHubs(Box<HubArchives>),
}

/// The archives of one resource's hubs, none of them opened yet.
pub(super) struct HubArchives {
    pub hubs: Vec<String>,
    /// Whether patterns were matched against the hubs that have checkpoints.
    pub are_from_checkpoints: bool,
    pub manifest: Manifest,
    destination: Destination,
    identity: Result<Identity, Fault>,
    stores: Stores,
    span: TimeRange,
    pub partitions: Vec<String>,
}

impl Args {
    /// For a command that reads one hub. Reads its checkpoints, and lists no file in storage yet.
    pub async fn open(self, identity: &identity::Args) -> anyhow::Result<Archive> {
        match self.find(identity).await? {
            Archives::One(archive) => Ok(*archive),
            Archives::OfHubs(archives) => match &archives.hubs[..] {
                [only] => archives.open(only).await,
                hubs => bail!(
                    "this command reads one event hub. Give --hub one of {}",
                    listed(hubs)
                ),
            },
        }
    }

    pub async fn find(self, identity: &identity::Args) -> anyhow::Result<Archives> {
        let (from, to) = (self.from, self.to);
        let is_forward = from.zip(to).is_none_or(|(from, to)| from < to);
        ensure!(is_forward, "--from is not before --to. Correct one of them");
        let ids = std::collections::BTreeSet::from_iter(&self.partitions);
        let partitions = ids.iter().map(ToString::to_string).collect();
        let span = TimeRange { from, to };
        if !self.paths.is_empty() {
            let archive = Archive::of_files(self.local_files()?, self.paths, span, partitions)?;
            return Ok(Archives::One(archive.into()));
        }
        let manifest = self.manifest.read()?;
        let (destination, identity) = (self.destination(&manifest)?, identity.identity());
        let stores = destination.open(&manifest.spec, &identity)?;
        let selection = manifest.spec.source.selection();
        let is_one = manifest.spec.source.event_hubs.is_empty() || self.hubs.len() == 1;
        let archives = HubArchives {
            hubs: hubs::find(&selection, &self.hubs, &stores).await?,
            are_from_checkpoints: selection.has_patterns() && self.hubs.is_empty(),
            manifest,
            destination,
            identity,
            stores,
            span,
            partitions,
        };
        Ok(match &archives.hubs[..] {
            [only] if is_one => Archives::One(archives.open(only).await?.into()),
            _ => Archives::OfHubs(archives.into()),
        })
    }

    fn local_files(&self) -> anyhow::Result<LocalFiles> {
        let several = "paths are read for one hub at a time. Give --hub once, or use -f";
        ensure!(self.hubs.len() <= 1, several);
        let format = self.name_format.clone();
        let format = format.unwrap_or_else(api::default_name_format);
        let hub = self.hubs.first().map(String::as_str);
        let files = LocalFiles::find(&self.paths, &format, hub)?;
        if let (Some(_), Some(file)) = (hub, files.loose.first()) {
            bail!(
                "the name {} does not tell its hub. Give --name-format, or one hub's folder in place of --hub",
                file.name.escape_debug()
            );
        }
        Ok(files)
    }

    fn destination(&self, manifest: &Manifest) -> anyhow::Result<Destination> {
        let spec = &manifest.spec;
        let Some(directory) = &self.directory else {
            return Ok(Destination::Storage {
                archive: manifest.secret(&spec.destination.connection_string_secret_ref)?,
                checkpoints: manifest.secret(&spec.checkpoint.connection_string_secret_ref),
            });
        };
        let folder = directory.join(&spec.destination.blob_container);
        ensure!(
            folder.is_dir(),
            "there is no folder {}. Give --directory as it was given to run",
            folder.display()
        );
        Ok(Destination::Folder(directory.clone()))
    }
}

impl HubArchives {
    pub async fn open(&self, hub: &str) -> anyhow::Result<Archive> {
        let capture = DescribedCapture {
            manifest: self.manifest.for_hub(hub),
            destination: self.destination.clone(),
            identity: self.identity.clone(),
            storage: self.stores.hub(hub),
        };
        Archive::of_capture(capture, self.span, self.partitions.clone()).await
    }
}

/// For a scan that found nothing.
pub(super) const NO_FILES: &str = "no file was found. Check the paths or the manifest's namespace, \
    eventHub and archiveNameFormat, letter case included, and --hub, --partition, --from and --to";
