//! `table-worker`: what the operator runs in a table's pod.

use std::process::ExitCode;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::runtime::on_one_thread;
use super::signals;
use super::worker::Args;
use crate::fault::Fault;
use crate::protocol::{
    ARCHIVE_SECRET_DIR, CHECKPOINT_SECRET_DIR, TABLE_SECRET_DIR, TableWorkerConfig,
};
use crate::worker::table::{self, TablePlan, TableSecrets, TableState, TableStorage};
use crate::worker::{serve, table_routes};

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    args.check_shard()?;
    let state = Arc::new(TableState::new(args.name.clone(), args.shard, args.shards));
    on_one_thread(async {
        let (stop, never) = (signals::shutdown_token()?, CancellationToken::new());
        serve(args.listen, table_routes(state.clone())).await?;
        let Err(error) =
            async { table::run(plan(&args)?, state.clone(), stop.clone(), never).await }.await
        else {
            return Ok(());
        };
        // A crash loop would hide the message from the resource's status.
        let fault = error.downcast::<Fault>()?;
        tracing::error!("{fault}");
        state.set_fault(fault);
        stop.cancelled().await;
        Ok(())
    })
}

fn plan(args: &Args) -> Result<TablePlan, Fault> {
    let TableWorkerConfig { spec, capture, .. } = args.read_config()?;
    let [archive, checkpoints, table] = TablePlan::secret_references(&spec, capture.as_ref());
    let storage = TableStorage::Accounts(Box::new(TableSecrets {
        archive: Ok(args.secret(&archive, ARCHIVE_SECRET_DIR)),
        checkpoints: Ok(args.secret(&checkpoints, CHECKPOINT_SECRET_DIR)),
        table: Ok(args.secret(&table, TABLE_SECRET_DIR)),
    }));
    Ok(args
        .tuning
        .apply_to_table(TablePlan::new(spec, capture, storage)))
}
