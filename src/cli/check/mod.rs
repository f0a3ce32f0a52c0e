//! `check`: whether a capture or a table would work, before it is applied.

mod report;

use std::path::PathBuf;
use std::process::ExitCode;

use futures::{StreamExt, stream};

use self::report::Report;
use super::manifest::{self, Manifest, Named, Resource};
use super::runtime::on_one_thread;
use super::{identity, signals};
use crate::fault::{Fault, Reason};
use crate::worker::checks::{self, Finding, MissingSecrets, Subject};
use crate::worker::table::{self, TablePlan};
use crate::worker::{Destination, Plan};

/// Fewer than the five readers that a partition allows, in case they share a hub.
const RESOURCES_AT_ONCE: usize = 4;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    manifest: manifest::Args,
    /// Check this folder instead of a storage account
    #[arg(long, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    identity: identity::Args,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let resources = args.manifest.read_each().unwrap_or_else(|error| {
        let other = |error| Fault::new(Reason::InvalidSpec, format!("{error:#}"));
        vec![Named {
            name: String::new(),
            resource: Err(error.downcast().unwrap_or_else(other)),
        }]
    });
    let mut findings = Vec::new();
    on_one_thread(async {
        // A first interrupt lets the checks finish, so that the scratch name is removed.
        signals::shutdown_token()?;
        let checked =
            stream::iter(resources).map(async |Named { name, resource }| match resource {
                Ok(Resource::Capture(manifest)) => (name, check(*manifest, &args).await),
                Ok(Resource::Table(manifest)) => {
                    let plan = TablePlan {
                        identity: args.identity.identity(),
                        ..manifest.plan(args.directory.as_deref())
                    };
                    (name, table::check(plan).await)
                }
                Err(fault) => (name, vec![Subject::Spec.failed(fault)]),
            });
        findings = checked.buffered(RESOURCES_AT_ONCE).collect().await;
        Ok(())
    })?;
    let report = Report::of(findings);
    report.print(args.json)?;
    Ok(if report.passed {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

async fn check(manifest: Manifest, args: &Args) -> Vec<Finding> {
    let spec = &manifest.spec;
    let secret = |reference| match manifest.secret(reference) {
        Ok(secret) => (secret, None),
        Err(fault) => (None, Some(fault)),
    };
    let key_reference = spec.notification_secret();
    let (source, no_source) = secret(&spec.source.connection_string_secret_ref);
    let (notification_secret, no_key) = secret(&key_reference);
    let (destination, no_destination) = match &args.directory {
        Some(folder) => (Destination::Folder(folder.clone()), None),
        None => {
            let (archive, fault) = secret(&spec.destination.connection_string_secret_ref);
            let checkpoints = manifest.secret(&spec.checkpoint.connection_string_secret_ref);
            (
                Destination::Storage {
                    archive,
                    checkpoints,
                },
                fault,
            )
        }
    };
    let plan = Plan {
        notification_secret,
        identity: args.identity.identity(),
        ..Plan::new(spec.clone(), source, destination)
    };
    let missing = MissingSecrets {
        source: no_source,
        destination: no_destination,
        notification: no_key,
    };
    checks::everything(&plan, missing).await
}
