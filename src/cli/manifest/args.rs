//! Where a command takes its manifest from: a file, or the cluster.

use std::path::PathBuf;

use anyhow::bail;

use super::documents::read_text;
use super::{Manifest, Named, cluster};

/// Exactly one member of the group `manifest` is given. A command may add members of its own.
#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("manifest").required(true))]
pub(in crate::cli) struct Args {
    /// The YAML that you would apply: an EventHubCapture and its Secrets, up to 1 MiB; - for stdin
    #[arg(short, long, group = "manifest")]
    file: Option<PathBuf>,
    /// In place of -f: take this EventHubCapture and its Secrets from your kubeconfig's cluster
    #[arg(long, value_name = "NAME", group = "manifest", value_parser = cluster::object_name)]
    resource: Option<String>,
    /// The namespace of --resource [default: the current context's]
    #[arg(long, value_name = "NAME", conflicts_with = "file", value_parser = cluster::object_name)]
    kube_namespace: Option<String>,
}

impl Args {
    /// Blocks, and may be called inside a runtime or outside.
    pub fn read(&self) -> anyhow::Result<Manifest> {
        match (&self.file, &self.resource) {
            (Some(path), _) => Ok(Manifest::parse(&read_text(path)?)?),
            (None, Some(name)) => cluster::fetch(name, self.kube_namespace.as_deref()),
            (None, None) => bail!("there is no manifest. Give -f FILE or --resource NAME"),
        }
    }

    /// For a command that takes a file of several resources.
    pub fn read_each(&self) -> anyhow::Result<Vec<Named>> {
        if let Some(path) = &self.file {
            return Ok(Manifest::parse_each(&read_text(path)?)?);
        }
        let name = self.resource.clone().unwrap_or_default();
        Ok(vec![Named {
            name,
            manifest: Ok(self.read()?),
        }])
    }
}
