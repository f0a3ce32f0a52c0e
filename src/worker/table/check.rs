//! Tries what a table will need, for the `check` command. It writes nothing in the table.

use std::sync::Arc;

use bytes::Bytes;
use jiff::Timestamp;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::plan::{TablePlan, TableStorage};
use super::report::TableState;
use super::rounds::on_own_thread;
use super::wiring;
use crate::archive::{Catalogue, Contents, FileReader, Order, ReadError};
use crate::fault::{Fault, Reason};
use crate::storage::{Conditional, TableStore};
use crate::table::{Context, Writer, find_partitions, inspect};
use crate::worker::checks::{Finding, Outcome, Patience, Subject, tidy};

pub(crate) async fn check(plan: TablePlan) -> Vec<Finding> {
    let (sender, findings) = oneshot::channel();
    let started = on_own_thread(move || {
        if let Ok(runtime) = wiring::runtime() {
            let _ = sender.send(try_all(&plan, &runtime));
            runtime.shutdown_background();
        }
    });
    let broken = "the checks could not be run. Check this machine's limits on threads and files";
    let broken = || vec![Subject::Spec.failed(Fault::new(Reason::InternalError, broken))];
    tidy(started.ok().and(findings.await.ok()).unwrap_or_else(broken))
}

fn try_all(plan: &TablePlan, runtime: &tokio::runtime::Runtime) -> Vec<Finding> {
    if let Err(fault) = plan.settings(0, 1) {
        return vec![Subject::Spec.failed(fault)];
    }
    let state = TableState::new(String::new(), 0, 1);
    let cx = match wiring::context(plan, &state, runtime, CancellationToken::new()) {
        Ok(cx) => cx,
        Err(fault) => {
            let of_table = wiring::fault_of_table(plan);
            let subject = if of_table.as_ref() == Some(&fault) {
                Subject::Table
            } else {
                Subject::Archive
            };
            let of_table = of_table.map(|it| Subject::Table.failed(it));
            return Vec::from_iter([subject.failed(fault)].into_iter().chain(of_table));
        }
    };
    let of_spec = Writer::new(cx.clone())
        .err()
        .map(|it| Subject::Spec.failed(it));
    let (of_archive, reached) = cx.blocking.wait(async {
        let reach = Patience::SHORT.storage(cx.folder.list("", 1));
        tokio::join!(Patience::SHORT.storage(try_archive(&cx)), reach)
    });
    let of_archive = match of_archive {
        Err(fault) if fault.reason == Reason::ArchiveEmpty => Outcome::Warning(fault),
        tried => tried.map_or_else(Outcome::Failed, Outcome::Passed),
    };
    let of_table = match reached.and_then(|_| inspect(cx.clone())) {
        Ok(Some(table)) => Subject::Table.passed(format!(
            "it is at version {}, and can be added to",
            table.version
        )),
        Ok(None) => Subject::Table.passed("its folder is free, and a worker will make it"),
        Err(fault) => Subject::Table.failed(fault),
    };
    let is_shared = plan.spec.table.blob_container == plan.archive().container;
    let of_writing = match &of_table.outcome {
        Outcome::Failed(_) => Subject::RoundTrip.waits_for(Subject::Table),
        _ if is_shared => {
            Subject::RoundTrip.unproved("not tried, since nothing is put in an archive's container")
        }
        _ if matches!(plan.storage, TableStorage::Folder(_)) => {
            Subject::RoundTrip.unproved("not tried in a folder")
        }
        _ => Subject::RoundTrip.found(cx.blocking.wait(try_writing(&*cx.folder.store))),
    };
    let all = [Subject::Archive.found(of_archive), of_table, of_writing];
    Vec::from_iter(of_spec.into_iter().chain(all))
}

async fn try_archive(cx: &Arc<Context>) -> Result<String, Fault> {
    let partitions = find_partitions(cx).await?;
    let found = format!("partitions found: {}", partitions.len());
    let Some(partition) = partitions.first() else {
        return Ok(found);
    };
    let times = Timestamp::UNIX_EPOCH..=Timestamp::MAX;
    let catalogue = Catalogue {
        reader: cx.source.reader.clone(),
        contents: Contents::Named(cx.source.formats_of(partition, None)),
    };
    let mut files = catalogue.files(Some(&partition.id), times, Order::NewestFirst);
    let Some(file) = files.next().await? else {
        return Ok(format!("{found}; files can be listed"));
    };
    match FileReader::new(cx.source.reader.clone(), file.entry)
        .next()
        .await
    {
        Ok(_) => Ok(format!("{found}; files can be listed and read")),
        Err(ReadError::Storage(fault)) => Err(fault),
        Err(damage) => Err(Fault::new(Reason::FileDamaged, damage.to_string())),
    }
}

/// Beside the table, since a file that was left in its folder would keep it from being made.
async fn try_writing(store: &dyn TableStore) -> Outcome {
    let name = format!("eventhub-capture-check-{}", uuid::Uuid::new_v4());
    let data = Bytes::from_static(b"check");
    let written = Patience::SHORT.storage(async {
        let upload = store.upload(&name);
        upload.add(0, data.clone()).await?;
        upload.finish(data.len() as u64, data.clone()).await?;
        store.create(&name, data.clone()).await
    });
    let (written, deleted) = (
        written.await,
        Patience::SHORT.storage(store.delete(&name)).await,
    );
    match (written, deleted) {
        (Err(fault), _) => Outcome::Failed(fault),
        (Ok(Conditional::Done(())), _) => Outcome::Failed(Fault::new(
            Reason::StorageUnsuitable,
            "storage accepted a write whose condition was false, so commits could replace each other. Reach Blob \
             Storage with nothing between that rewrites requests",
        )),
        (_, Err(fault)) => {
            let message = format!(
                "files that the table no longer needs won't be deleted, and {name} is left: {}",
                fault.message
            );
            Outcome::Warning(Fault::new(fault.reason, message))
        }
        _ => Outcome::Passed(
            "blocks, a conditional write and deletion work in the table's container".into(),
        ),
    }
}
