//! A table, its capture and its pods in memory, for testing the pure decisions.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::api::{EventHubCapture, EventHubTable, EventHubTableStatus};
use crate::operator::children::Children;
use crate::operator::kind::Kind;
use crate::operator::observe::{
    Child, ObservedResource, PollResult, RawResource, Reports, Snapshot, WorkerPod,
};
use crate::operator::settings::WorkerSettings;
use crate::operator::status::{Fleet, find};
use crate::operator::table::archive::Capture;
use crate::operator::table::build::build;
use crate::operator::table::plan::{Action, Plan, plan};
use crate::operator::table::status::{self, Facts, StatusHistory};
use crate::operator::tests::values::{at, merged};
use crate::protocol::{Problem, TableContents, TableReport};

static START: LazyLock<Instant> = LazyLock::new(Instant::now);

fn instant(second: i64) -> Instant {
    *START + Duration::from_secs(second as u64)
}

fn observed<K: Kind>(name: &str, spec: Value) -> ObservedResource<K> {
    let metadata = json!({"namespace": "team", "name": name, "uid": "1", "generation": 1, "creationTimestamp": at(0)});
    let raw = json!({"metadata": metadata, "spec": spec});
    serde_json::from_value::<RawResource<K>>(raw)
        .unwrap()
        .into()
}

pub(super) fn table(name: &str, change: Value) -> ObservedResource<EventHubTable> {
    let spec = json!({
        "archive": {"captureRef": {"name": "telemetry"}},
        "table": {"blobContainer": "tables", "path": "telemetry"},
    });
    observed(name, merged(spec, change))
}

pub(super) fn capture(name: &str, change: Value) -> ObservedResource<EventHubCapture> {
    let spec = json!({
        "source": {"namespace": "ns", "eventHub": "hub", "consumerGroup": "capture", "connectionStringSecretRef": {"name": "hub"}},
        "destination": {"blobContainer": "archive", "connectionStringSecretRef": {"name": "storage"}},
    });
    let mut capture: ObservedResource<EventHubCapture> = observed(name, merged(spec, change));
    capture.status.observed_generation = 1;
    capture
}

pub(super) fn problem(reason: &str, stalled: bool) -> Problem {
    Problem {
        reason: reason.into(),
        message: "Mend it.".into(),
        stalled,
    }
}

/// Like `True Loading`, or `absent`.
pub(super) fn state(status: &EventHubTableStatus, kind: &str) -> String {
    let condition = find(&status.conditions, kind);
    condition.map_or("absent".into(), |it| format!("{} {}", it.status, it.reason))
}

pub(super) fn message<'a>(status: &'a EventHubTableStatus, kind: &str) -> &'a str {
    &find(&status.conditions, kind).unwrap().message
}

pub(super) struct FakeCluster {
    pub settings: WorkerSettings,
    pub captures: Vec<Capture>,
    pub snapshot: Snapshot<EventHubTable>,
    pub reports: Reports<TableReport>,
    pub failure: Option<Problem>,
    pub status: EventHubTableStatus,
    history: StatusHistory,
}

impl FakeCluster {
    pub(super) fn new(spec: Value) -> Self {
        let status = EventHubTableStatus::default();
        Self {
            settings: WorkerSettings::default(),
            captures: vec![Arc::new(capture("telemetry", json!({})))],
            snapshot: Snapshot {
                resource: Arc::new(table("telemetry", spec)),
                older_duplicates: vec![],
                config_maps: vec![],
                deployments: vec![],
                pods: vec![],
            },
            reports: Reports::new(),
            failure: None,
            history: StatusHistory::new(&status, at(0)),
            status,
        }
    }

    pub(super) fn running(shards: u32) -> Self {
        let mut cluster = Self::new(json!({"workers": {"replicas": shards}}));
        cluster.replace_pods();
        cluster
    }

    pub(super) fn edit(&mut self, spec: Value) {
        let generation = self.snapshot.resource.generation + 1;
        self.snapshot.resource = Arc::new(ObservedResource {
            generation,
            ..table("telemetry", spec)
        });
    }

    pub(super) fn capture(&mut self) -> &mut ObservedResource<EventHubCapture> {
        Arc::get_mut(&mut self.captures[0]).unwrap()
    }

    /// Its status is then of the earlier spec.
    pub(super) fn edit_capture(&mut self, spec: Value) {
        self.capture().spec = capture("telemetry", spec).spec;
        self.capture().generation += 1;
    }

    pub(super) fn restart_operator(&mut self, second: i64) {
        self.history = StatusHistory::new(&self.status, at(second));
    }

    pub(super) fn plan(&self, second: i64) -> Plan<'_> {
        plan_of(&self.snapshot, &self.captures, second)
    }

    pub(super) fn children(&self) -> Children {
        match self.plan(0) {
            Plan {
                action: Action::Run,
                archive: Some(archive),
            } => build(&self.settings, "0.1.0", &self.snapshot.resource, &archive),
            _ => Children::default(),
        }
    }

    /// By up-to-date ones that are loading an empty table.
    pub(super) fn replace_pods(&mut self) {
        (self.snapshot.pods, self.snapshot.deployments) = (vec![], vec![]);
        for (index, built) in (0..).zip(self.children().shards) {
            let (name, shard) = (format!("pod-{index}"), Some(index));
            self.snapshot.deployments.push(Child {
                shard,
                ..Default::default()
            });
            self.snapshot.pods.push(WorkerPod {
                name: name.clone(),
                created: at(0),
                shard,
                revision: built.revision,
                started: true,
                has_run: true,
                ready: true,
                ..Default::default()
            });
            let table = TableContents {
                rows: Some(0),
                rescued_rows: Some(0),
                unparsed_rows: Some(0),
                ..Default::default()
            };
            let report = TableReport {
                loading: true,
                table: Some(table),
                lag_seconds: Some(0),
                ..Default::default()
            };
            let result = PollResult {
                report: Some(Arc::new(report)),
                asked: None,
                failures: 0,
            };
            self.reports.insert(name, result);
        }
    }

    pub(super) fn poll_result(&mut self, shard: u32) -> &mut PollResult<TableReport> {
        self.reports.get_mut(&format!("pod-{shard}")).unwrap()
    }

    pub(super) fn report(&mut self, shard: u32) -> &mut TableReport {
        Arc::make_mut(self.poll_result(shard).report.as_mut().unwrap())
    }

    pub(super) fn contents(&mut self, shard: u32) -> &mut TableContents {
        self.report(shard).table.as_mut().unwrap()
    }

    /// Asked at `asked`, the worker says that it had caught up `ago` seconds before.
    pub(super) fn catch_up(&mut self, shard: u32, asked: i64, ago: u64) {
        self.poll_result(shard).asked = Some(instant(asked));
        self.report(shard).caught_up_milliseconds_ago = Some(ago * 1000);
    }

    /// Works out the next status, and checks that its conditions do not contradict each other.
    pub(super) fn status_at(&mut self, second: i64) -> EventHubTableStatus {
        let facts = Facts {
            plan: &plan_of(&self.snapshot, &self.captures, second),
            capture_seen: instant(second),
            fleet: Fleet {
                snapshot: &self.snapshot,
                reports: &self.reports,
                children: &self.children(),
                now: at(second),
            },
            failure: self.failure.as_ref(),
        };
        self.status = status::next(&facts, &self.status, &mut self.history);

        let holds = |kind| state(&self.status, kind).starts_with("True");
        assert_eq!(holds("Stalled"), !holds("Ready") && !holds("Reconciling"));
        for condition in &self.status.conditions {
            let generation = self.snapshot.resource.generation;
            assert_eq!(condition.observed_generation, Some(generation));
            assert!(condition.status == "False" || !condition.message.is_empty());
        }
        self.status.clone()
    }
}

fn plan_of<'a>(
    snapshot: &'a Snapshot<EventHubTable>,
    captures: &[Capture],
    second: i64,
) -> Plan<'a> {
    let find = |name: &str| captures.iter().find(|it| it.key.name == name).cloned();
    plan(snapshot, find, at(second))
}
