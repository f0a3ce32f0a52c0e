//! `demo`: a sandbox hub, a capture and a table together, writing to a folder.

mod audit;
mod screen;
mod table;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::sync::mpsc;
use tokio::time::{Instant, interval};
use tokio_util::sync::CancellationToken;

use self::screen::Screen;
use super::manifest::Manifest;
use super::runtime::on_one_thread;
use super::signals;
use crate::sandbox::{Config, Sandbox};
use crate::worker;
use crate::worker::{Destination, Plan, WorkerState};

const SENDING: Duration = Duration::from_secs(27);
const TICK: Duration = Duration::from_millis(100);
/// For each partition. The first outgrows the size limit within a window, and the last stays idle.
const EVENTS_PER_TICK: [usize; 4] = [20, 6, 1, 0];
const CONTAINER: &str = "archive";

#[derive(clap::Args)]
pub(super) struct Args {
    /// An empty or new folder for the files [default: a new one under the system's temporary folder]
    #[arg(long, value_name = "DIR")]
    directory: Option<PathBuf>,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let folder = match args.directory {
        Some(folder) => folder,
        None => tempfile::Builder::new()
            .prefix("eventhub-capture-demo-")
            .tempdir()
            .context("no temporary folder; give --directory")?
            .keep(),
    };
    let is_in_use = folder
        .read_dir()
        .is_ok_and(|mut entries| entries.next().is_some());
    anyhow::ensure!(
        !is_in_use,
        "{} is not empty. Give --directory a new folder",
        folder.display()
    );
    std::fs::create_dir_all(&folder).with_context(|| {
        format!(
            "{} can't be created; give another --directory",
            folder.display()
        )
    })?;
    on_one_thread(demonstrate(&folder))
}

async fn demonstrate(folder: &Path) -> anyhow::Result<()> {
    let interrupt = signals::shutdown_token()?;
    let stop = interrupt.child_token();
    let config = Config {
        listen: ([127, 0, 0, 1], 0).into(),
        partitions: EVENTS_PER_TICK.len(),
        ..Config::default()
    };
    let hub = Sandbox::start(config).await?;
    let text = manifest(&hub.connection_string());
    let manifest = Manifest::parse(&text)?;
    let secret = manifest.secret(&manifest.spec.source.connection_string_secret_ref)?;
    let plan = Plan::new(manifest.spec, secret, Destination::Folder(folder.into()));
    let state = Arc::new(WorkerState::new("demo".into(), 0, 1));
    let (files, mut landed) = mpsc::unbounded_channel();

    let screen = Screen::new(EVENTS_PER_TICK.len());
    screen.say("Archiving a sandbox event hub for 30 s. A file closes after 10 s or at 1 MiB.\n");
    let show_files = async {
        while let Some(file) = landed.recv().await {
            screen.show_file(&file);
        }
        Ok(())
    };
    let capture = worker::run(plan, state.clone(), Some(files), stop.clone());
    tokio::try_join!(capture, send(&hub, &state, &screen, &stop), show_files)?;

    let archive = folder.join(CONTAINER);
    let (sent, archived) = (hub.events_sent(), audit::count_events(&archive, body)?);
    screen.finish(&format!(
        "\nEvents sent: {sent}\nEvents archived: {archived}\nFiles: {}",
        archive.display()
    ));
    anyhow::ensure!(
        sent == archived,
        "the demo was stopped before it had read every event. Run it again"
    );
    screen.say(&table::make_and_describe(&text, folder, interrupt).await?);
    Ok(())
}

/// Sends for a while, waits until the worker has read it all, and stops the worker.
async fn send(
    hub: &Sandbox,
    state: &WorkerState,
    screen: &Screen,
    stop: &CancellationToken,
) -> anyhow::Result<()> {
    let (end, mut ticks) = (Instant::now() + SENDING, interval(TICK));
    let mut sent = [0; EVENTS_PER_TICK.len()];
    while !stop.is_cancelled() {
        let now = ticks.tick().await;
        let report = state.report();
        screen.show_windows(&report);
        if now < end {
            for (partition, sent) in sent.iter_mut().enumerate() {
                for _ in 0..EVENTS_PER_TICK[partition] {
                    *sent = hub.append(partition, &body(partition, *sent))? + 1;
                }
            }
        } else if report.partitions.iter().map(events_read).sum::<u64>() >= hub.events_sent() {
            stop.cancel();
        }
    }
    Ok(())
}

fn events_read(partition: &crate::protocol::PartitionReport) -> u64 {
    let archived = partition
        .archived_sequence
        .map_or(0, |sequence| sequence.unsigned_abs() + 1);
    archived + partition.window.as_ref().map_or(0, |window| window.events)
}

fn body(partition: usize, sequence: i64) -> Vec<u8> {
    let readings: Vec<i64> = (0..240)
        .map(|sample| (sequence * 31 + sample * 17) % 1000)
        .collect();
    let temperature = (180 + 20 * partition as i64 + sequence * 7 % 30) as f64 / 10.0;
    let device = format!("sensor-{partition}");
    serde_json::json!({"device": device, "message": sequence, "temperature": temperature, "readings": readings})
        .to_string()
        .into()
}

fn manifest(connection_string: &str) -> String {
    format!(
        "
kind: Secret
metadata: {{name: hub}}
stringData: {{connectionString: '{connection_string}'}}
---
apiVersion: eventhubcapture.dev/v1alpha1
kind: EventHubCapture
metadata: {{name: demo}}
spec:
  source: {{namespace: sandbox, eventHub: telemetry, consumerGroup: capture, connectionStringSecretRef: {{name: hub}}}}
  destination: {{blobContainer: {CONTAINER}}}
  intervalInSeconds: 10
  sizeLimitInBytes: 1048576
---
apiVersion: eventhubcapture.dev/v1alpha1
kind: EventHubTable
spec:
  archive: {{captureRef: {{name: demo}}}}
  table: {{blobContainer: tables, path: telemetry}}
"
    )
}
