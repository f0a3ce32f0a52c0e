//! Builds a table's children.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::PodTemplateSpec;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::archive::Archive;
use crate::api::{EventHubTable, EventHubTableSpec, Resources, TableWorkers, Workers};
use crate::operator::account::Account;
use crate::operator::children::{Children, digest};
use crate::operator::observe::ObservedResource;
use crate::operator::settings::WorkerSettings;
use crate::operator::workload::{self, PodPlan, Predecessor, Workload};
use crate::protocol::{
    ARCHIVE_SECRET_DIR, CHECKPOINT_SECRET_DIR, TABLE_SECRET_DIR, TableWorkerConfig,
};

/// A worker has nothing to flush: what it has not committed is still in the archive.
const GRACE_SECONDS: u32 = 10;

pub(super) fn build(
    settings: &WorkerSettings,
    operator_version: &str,
    table: &ObservedResource<EventHubTable>,
    archive: &Archive,
) -> Children {
    let config = TableWorkerConfig {
        name: table.key.name.clone(),
        spec: EventHubTableSpec {
            workers: TableWorkers::default(),
            ..archive.spec.clone()
        },
        capture: archive.capture_for_workers(),
    };
    let files = workload::files(settings, &config);
    let workload = Workload {
        owner: table,
        role: "table",
        settings,
        operator_version,
        pod: pod_plan(settings, archive),
    };
    let count = archive.spec.workers.replicas.unsigned_abs();
    let revision = |template: &PodTemplateSpec| digest(&(template, &files));
    // A pause loses nothing, and a worker that stayed would add rows by the old spec.
    let shard = |index| workload.shard(index, count, revision, |_| Predecessor::GoesNow);
    Children {
        shards: (0..count).map(shard).collect(),
        config_map: Some(workload.config_map(files)),
        surplus: Vec::new(),
    }
}

fn pod_plan(settings: &WorkerSettings, archive: &Archive) -> PodPlan {
    let (spec, capture) = (archive.spec, archive.capture_spec());
    let service_account = match capture {
        Some(capture) if spec.service_account_name.is_empty() => &capture.service_account_name,
        _ => &spec.service_account_name,
    };
    let accounts = [archive.account(), archive.table_account()];
    let mut accounts = accounts
        .into_iter()
        .chain(capture.map(Account::of_checkpoints));
    let of_checkpoints = capture.and_then(|it| it.checkpoint.connection_string_secret_ref.clone());
    PodPlan {
        command: "table-worker",
        service_account: service_account.clone(),
        uses_workload_identity: accounts.any(|it| it.secret.is_none()),
        secrets: vec![
            (ARCHIVE_SECRET_DIR, archive.account().secret.cloned()),
            (CHECKPOINT_SECRET_DIR, of_checkpoints),
            (
                TABLE_SECRET_DIR,
                spec.table.connection_string_secret_ref.clone(),
            ),
        ],
        workers: pod_settings(settings, spec.workers.clone()),
        grace_seconds: GRACE_SECONDS,
    }
}

fn pod_settings(settings: &WorkerSettings, own: TableWorkers) -> Workers {
    let resources = own.resources.or_else(|| settings.table_resources.clone());
    Workers {
        resources: Some(resources.unwrap_or_else(default_resources)),
        node_selector: own.node_selector,
        tolerations: own.tolerations,
        affinity: own.affinity,
        priority_class_name: own.priority_class_name,
        pod_labels: own.pod_labels,
        pod_annotations: own.pod_annotations,
        ..Workers::default()
    }
}

fn default_resources() -> Resources {
    let entry = |name: &str, value: &str| (name.into(), Quantity(value.into()));
    Resources {
        requests: BTreeMap::from([entry("cpu", "50m"), entry("memory", "256Mi")]),
        limits: BTreeMap::from([entry("memory", "512Mi")]),
    }
}
