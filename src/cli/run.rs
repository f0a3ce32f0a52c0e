//! `run`: a capture, a table or both, with no cluster.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::ensure;
use futures::FutureExt;
use tokio_util::sync::CancellationToken;

use super::manifest::{self, Manifest, Resource, TableManifest};
use super::runtime::on_one_thread;
use super::signals;
use super::tuning::Tuning;
use crate::capture::Until;
use crate::fault::{Fault, Reason};
use crate::worker;
use crate::worker::table::{self, TablePlan, TableState};
use crate::worker::{Destination, Plan, WorkerState};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    manifest: manifest::Args,
    /// Archive what the hub holds now, complete and compact the table, then exit
    #[arg(long)]
    until_caught_up: bool,
    /// Archive the events enqueued before this RFC 3339 time, then exit
    #[arg(long, value_name = "TIME", conflicts_with = "until_caught_up")]
    until: Option<jiff::Timestamp>,
    /// Write to this folder instead of a storage account
    #[arg(long, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Serve /status, /metrics, /healthz and /readyz here
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<SocketAddr>,
    #[command(flatten)]
    tuning: Tuning,
}

pub(super) fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    let (mut captures, mut tables) = (Vec::new(), Vec::new());
    for named in args.manifest.read_each()? {
        match named.resource? {
            Resource::Capture(manifest) => captures.push(*manifest),
            Resource::Table(manifest) => tables.push(*manifest),
        }
    }
    for (count, kind) in [
        (captures.len(), "EventHubCapture"),
        (tables.len(), "EventHubTable"),
    ] {
        let message =
            format!("the manifest has {count} documents of kind {kind}. Give it exactly one");
        ensure!(count <= 1, Fault::new(Reason::InvalidSpec, message));
    }
    // A capture that is suspended is there only to say where the table's archive is.
    captures.retain(|it| !it.spec.suspend || tables.is_empty());
    ensure!(
        args.until.is_none() || !captures.is_empty(),
        "--until is for a capture. For a table alone, give --until-caught-up"
    );
    args.tuning.memory_limit /= (captures.len() + tables.len()) as u64;
    let capture = captures
        .pop()
        .map(|it| capture_plan(it, &args))
        .transpose()?;
    let table = tables.pop().map(|it| table_plan(it, &args)).transpose()?;
    on_one_thread(run_both(capture, table, &args))
}

async fn run_both(
    capture: Option<Plan>,
    table: Option<TablePlan>,
    args: &Args,
) -> anyhow::Result<()> {
    let name = format!("eventhub-capture run (process {})", std::process::id());
    let of_capture = Arc::new(WorkerState::new(name.clone(), 0, 1));
    let of_table = Arc::new(TableState::new(name, 0, 1));
    let (stop, finish) = (
        signals::shutdown_token()?.child_token(),
        CancellationToken::new(),
    );
    if let Some(address) = args.listen {
        let (own, tables) = (
            worker::capture_routes(of_capture.clone()),
            worker::table_routes(of_table.clone()),
        );
        let routes = match (&capture, &table) {
            (None, _) => tables,
            (_, None) => own,
            _ => own.nest("/table", tables),
        };
        worker::serve(address, routes).await?;
    }
    let capturing = async {
        if let Some(plan) = capture {
            worker::run(plan, of_capture, None, stop.clone()).await?;
        }
        if args.until_caught_up || args.until.is_some() {
            finish.cancel();
        }
        Ok(())
    };
    let loading = async {
        match table {
            Some(plan) => table::run(plan, of_table, stop.clone(), finish.clone()).await,
            None => Ok(()),
        }
    };
    // Whichever fails stops the other, so that a capture still commits its open files.
    let stopping = |outcome: anyhow::Result<()>| outcome.inspect_err(|_| stop.cancel());
    let (captured, loaded) = tokio::join!(capturing.map(stopping), loading.map(stopping));
    loaded.and(captured)
}

fn suspended() -> Fault {
    Fault::new(
        Reason::InvalidSpec,
        "spec.suspend is true, so nothing would run. Remove it",
    )
}

/// Beside the operator's workers it is one more writer, which is safe.
fn table_plan(manifest: TableManifest, args: &Args) -> Result<TablePlan, Fault> {
    if manifest.spec.suspend && !manifest.is_from_cluster() {
        return Err(suspended());
    }
    Ok(args
        .tuning
        .apply_to_table(manifest.plan(args.directory.as_deref())))
}

fn capture_plan(mut manifest: Manifest, args: &Args) -> anyhow::Result<Plan> {
    if manifest.is_from_cluster() {
        keep_clear_of_workers(&mut manifest, args.directory.is_some())?;
    }
    let spec = &manifest.spec;
    ensure!(!spec.suspend, suspended());
    let source = manifest.secret(&spec.source.connection_string_secret_ref)?;
    let destination = match &args.directory {
        Some(folder) => Destination::Folder(folder.clone()),
        None => Destination::Storage {
            archive: manifest.secret(&spec.destination.connection_string_secret_ref)?,
            checkpoints: Ok(manifest.secret(&spec.checkpoint.connection_string_secret_ref)?),
        },
    };
    let notification_secret = manifest.secret(&spec.notification_secret())?;
    Ok(args.tuning.apply(Plan {
        name: manifest.metadata.name.unwrap_or_default(),
        creation_time: manifest.metadata.creation_timestamp.map(|time| time.0),
        until: match args.until {
            Some(time) => Until::Time(time),
            None if args.until_caught_up => Until::CaughtUp,
            None => Until::Stopped,
        },
        notification_secret,
        ..Plan::new(manifest.spec, source, destination)
    }))
}

/// The operator runs the same resource, and two captures of one checkpoint take it from each other.
fn keep_clear_of_workers(manifest: &mut Manifest, is_copy: bool) -> anyhow::Result<()> {
    let spec = &mut manifest.spec;
    if is_copy {
        // Subscribers must not hear of files on this disk, and two must not steer one namespace.
        spec.notification = None;
        spec.throughput.auto_deflate = None;
        tracing::warn!(
            "this copy shares the hub's egress and consumer group with the resource's workers. It announces no \
             file, and leaves the namespace's units alone"
        );
    } else {
        ensure!(
            spec.suspend,
            "the operator runs this resource, and run would take the partitions from its workers. Set \
             spec.suspend to true first, or give --directory for a copy of your own"
        );
        ensure!(
            !manifest.has_held_hubs,
            "an older resource selects some of this one's hubs, and run would take them from its workers. Add \
             them to spec.source.excludeEventHubs first, or give --directory for a copy of your own"
        );
        tracing::warn!(
            "standing in for the workers of a suspended resource, whose status will not show it. Stop this before \
             you resume the resource"
        );
    }
    spec.suspend = false;
    Ok(())
}
