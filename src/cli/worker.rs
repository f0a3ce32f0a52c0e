//! `worker`: what the operator runs in a pod.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::runtime::on_one_thread;
use super::signals;
use super::tuning::Tuning;
use crate::api::SecretKeyRef;
use crate::azure::Secret;
use crate::fault::{Fault, Reason};
use crate::protocol::{
    CHECKPOINT_SECRET_DIR, DESTINATION_SECRET_DIR, NOTIFICATION_SECRET_DIR, POD_NAME_ENV,
    SOURCE_SECRET_DIR, WorkerConfig,
};
use crate::worker;
use crate::worker::{Destination, Plan, WorkerState};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The operator's JSON
    #[arg(long)]
    config: PathBuf,
    /// Where the Secrets are mounted
    #[arg(long)]
    secrets: PathBuf,
    /// Which of the --shards parts of the partitions it takes, from 0
    #[arg(long, default_value_t = 0)]
    pub shard: u32,
    #[arg(long, default_value_t = 1)]
    pub shards: u32,
    #[arg(long, default_value = "0.0.0.0:8080")]
    pub listen: SocketAddr,
    #[arg(long, env = POD_NAME_ENV, default_value = "worker")]
    pub name: String,
    #[command(flatten)]
    pub tuning: Tuning,
}

impl Args {
    pub fn check_shard(&self) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.shard < self.shards,
            "--shard counts from 0, so it must be less than --shards"
        );
        Ok(())
    }

    pub fn read_config<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        let config =
            std::fs::read(&self.config).and_then(|json| Ok(serde_json::from_slice(&json)?));
        config.map_err(|error| {
            let message = format!("the worker's configuration can't be read ({error}). Run operator and workers from one image");
            Fault::new(Reason::InvalidSpec, message)
        })
    }

    pub fn secret(&self, reference: &Option<SecretKeyRef>, folder: &str) -> Option<Secret> {
        let mounted =
            |it: &SecretKeyRef| Secret::mounted(&it.name, &it.key, self.secrets.join(folder));
        reference.as_ref().map(mounted)
    }
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    args.check_shard()?;
    let state = Arc::new(WorkerState::new(args.name.clone(), args.shard, args.shards));
    on_one_thread(async {
        let stop = signals::shutdown_token()?;
        worker::serve(args.listen, worker::capture_routes(state.clone())).await?;
        let Err(error) =
            async { worker::run(plan(&args)?, state.clone(), None, stop.clone()).await }.await
        else {
            // The files that were committed on the way out belong in the resource's status.
            state.polls.until_report_is_read().await;
            return Ok(());
        };
        // A crash loop would hide the message from the resource's status.
        let fault = error.downcast::<Fault>()?;
        tracing::error!("{fault}");
        state.set_faults(vec![fault]);
        stop.cancelled().await;
        Ok(())
    })
}

fn plan(args: &Args) -> Result<Plan, Fault> {
    let WorkerConfig {
        name,
        creation_time,
        spec,
        elders,
    } = args.read_config()?;
    let secret = |reference: &_, folder| args.secret(reference, folder);
    let source = secret(&spec.source.connection_string_secret_ref, SOURCE_SECRET_DIR);
    let destination = Destination::Storage {
        archive: secret(
            &spec.destination.connection_string_secret_ref,
            DESTINATION_SECRET_DIR,
        ),
        checkpoints: Ok(secret(
            &spec.checkpoint.connection_string_secret_ref,
            CHECKPOINT_SECRET_DIR,
        )),
    };
    Ok(args.tuning.apply(Plan {
        name,
        creation_time,
        elders,
        notification_secret: secret(&spec.notification_secret(), NOTIFICATION_SECRET_DIR),
        ..Plan::new(spec, source, destination)
    }))
}
