//! Where a command takes its manifest from: a file, or the cluster.

use std::path::PathBuf;

use anyhow::bail;

use super::capture::Manifest;
use super::cluster;
use super::documents::read_text;
use super::resources::{Named, Resource, parse_each};
use super::wanted::{Wanted, object_name};

/// Exactly one member of the group `manifest` is given. A command may add members of its own.
#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("manifest").required(true))]
pub(in crate::cli) struct Args {
    /// The YAML that you would apply: resources and their Secrets, up to 1 MiB; - for stdin
    #[arg(short, long, group = "manifest")]
    file: Option<PathBuf>,
    /// In place of -f: take this EventHubCapture, or the table eht/NAME, and its Secrets from your kubeconfig's cluster
    #[arg(long, value_name = "NAME", group = "manifest", value_parser = Wanted::parse)]
    resource: Option<Wanted>,
    /// The namespace of --resource [default: the current context's]
    #[arg(long, value_name = "NAME", conflicts_with = "file", value_parser = object_name)]
    kube_namespace: Option<String>,
}

impl Args {
    /// Blocks, and may be called inside a runtime or outside.
    pub fn read(&self) -> anyhow::Result<Manifest> {
        if let Some(path) = &self.file {
            return Ok(Manifest::parse(&read_text(path)?)?);
        }
        match self.fetch()? {
            Resource::Capture(manifest) => Ok(*manifest),
            Resource::Table(_) => {
                bail!("this command reads an archive. Give --resource the table's EventHubCapture")
            }
        }
    }

    /// For a command that takes a file of several resources.
    pub fn read_each(&self) -> anyhow::Result<Vec<Named>> {
        if let Some(path) = &self.file {
            return Ok(parse_each(&read_text(path)?)?);
        }
        Ok(vec![Named {
            name: self
                .resource
                .as_ref()
                .map(Wanted::to_string)
                .unwrap_or_default(),
            resource: Ok(self.fetch()?),
        }])
    }

    fn fetch(&self) -> anyhow::Result<Resource> {
        match &self.resource {
            Some(wanted) => cluster::fetch(wanted, self.kube_namespace.as_deref()),
            None => bail!("there is no manifest. Give -f FILE or --resource NAME"),
        }
    }
}
