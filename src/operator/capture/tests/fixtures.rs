//! A small cluster in memory, for testing the pure decisions.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::api::{EventHubCapture, EventHubCaptureStatus, StartStatus, WorkersStatus};
use crate::operator::capture::build::build;
use crate::operator::capture::elders;
use crate::operator::capture::status::{self, Facts, StatusHistory};
use crate::operator::children::Children;
use crate::operator::observe::{
    Child, ObservedResource, PollResult, RawResource, Reports, Snapshot, WorkerPod,
};
use crate::operator::settings::WorkerSettings;
use crate::operator::tests::values::{at, merged};
use crate::protocol::{HubReport, Ingress, Listing, PartitionReport, Problem, Report};
use crate::throughput::scale_workers;

/// Fixed, since it is a label of the pods and so a part of their revision.
const OPERATOR_VERSION: &str = "0.1.0";

pub(in crate::operator::capture) fn capture(change: Value) -> ObservedResource<EventHubCapture> {
    let spec = json!({
        "source": {"namespace": "ns", "eventHub": "hub", "consumerGroup": "capture", "connectionStringSecretRef": {"name": "hub"}},
        "destination": {"blobContainer": "archive", "connectionStringSecretRef": {"name": "storage"}},
    });
    let metadata = json!({"namespace": "team", "name": "telemetry", "uid": "1", "generation": 1, "creationTimestamp": at(0)});
    serde_json::from_value::<RawResource<EventHubCapture>>(
        json!({"metadata": metadata, "spec": merged(spec, change)}),
    )
    .unwrap()
    .into()
}

/// A change of the spec to many hubs.
pub(in crate::operator::capture) fn many(hubs: &[&str]) -> Value {
    let id = "/subscriptions/1/resourceGroups/g/providers/Microsoft.EventHub/namespaces/ns";
    json!({"source": {"eventHub": "", "eventHubs": hubs, "resourceId": id}})
}

pub(in crate::operator::capture) struct FakeCluster {
    pub settings: WorkerSettings,
    pub snapshot: Snapshot<EventHubCapture>,
    pub reports: Reports<Report>,
    pub failure: Option<Problem>,
    /// What a listing of the namespace gives.
    pub hubs: Vec<String>,
    /// Of each hub.
    pub partitions: u32,
    pub status: EventHubCaptureStatus,
    history: StatusHistory,
}

impl FakeCluster {
    pub(in crate::operator::capture) fn new(spec: Value) -> Self {
        let (capture, status) = (Arc::new(capture(spec)), EventHubCaptureStatus::default());
        Self {
            settings: WorkerSettings {
                image: "example/worker:1".into(),
                ..Default::default()
            },
            snapshot: Snapshot {
                resource: capture,
                older_duplicates: vec![],
                config_maps: vec![],
                deployments: vec![],
                pods: vec![],
            },
            reports: Reports::new(),
            failure: None,
            hubs: vec!["hub".into()],
            partitions: 4,
            history: StatusHistory::new(&status, at(0)),
            status,
        }
    }

    pub(in crate::operator::capture) fn running(spec: Value, shards: u32) -> Self {
        let mut cluster = Self::new(spec);
        (0..shards).for_each(|shard| cluster.start_pod(shard, shards));
        cluster
    }

    pub(in crate::operator::capture) fn edit(&mut self, spec: Value) {
        let generation = self.snapshot.resource.generation + 1;
        self.snapshot.resource = Arc::new(ObservedResource {
            generation,
            ..capture(spec)
        });
    }

    pub(in crate::operator::capture) fn restart_operator(&mut self, second: i64) {
        self.history = StatusHistory::new(&self.status, at(second));
    }

    fn start(&self) -> StartStatus {
        let (capture, roster) = (&self.snapshot.resource, &mut self.history.roster.clone());
        let progress = status::gather(&self.snapshot, &self.reports, &self.status, roster, at(0));
        let spec = capture.spec.as_ref().unwrap();
        status::start(spec, capture.generation, &progress, &self.status)
    }

    pub(in crate::operator::capture) fn children(&self, target: u32) -> Children {
        match self.snapshot.resource.spec.as_ref().unwrap() {
            spec if spec.suspend || elders::leave_nothing(spec, &elders::of(&self.snapshot)) => {
                Children::default()
            }
            spec => build(
                &self.settings,
                OPERATOR_VERSION,
                spec,
                &self.start(),
                &self.snapshot,
                &self.reports,
                target,
            ),
        }
    }

    /// Updates the shard's Deployment, and adds its pod, which has not started.
    pub(in crate::operator::capture) fn add_pod(
        &mut self,
        shard: u32,
        shards: u32,
    ) -> &mut WorkerPod {
        self.snapshot
            .deployments
            .retain(|it| it.shard != Some(shard));
        let built = self.children(shards).shards.remove(shard as usize);
        let (shard, shards) = (Some(shard), Some(shards));
        self.snapshot.deployments.push(Child {
            name: built.deployment.name,
            shard,
            shards,
            ..Default::default()
        });
        let pods = &mut self.snapshot.pods;
        let (name, created) = (format!("pod-{}", pods.len()), at(pods.len() as i64));
        pods.push(WorkerPod {
            name,
            created,
            shard,
            shards,
            revision: built.revision,
            ..Default::default()
        });
        pods.last_mut().unwrap()
    }

    /// Adds a pod that captures its partitions, at 100 events a second each.
    pub(in crate::operator::capture) fn start_pod(&mut self, shard: u32, shards: u32) {
        let pod = self.add_pod(shard, shards);
        (pod.started, pod.has_run, pod.ready) = (true, true, true);
        let name = pod.name.clone();
        let selection = self
            .snapshot
            .resource
            .spec
            .as_ref()
            .unwrap()
            .source
            .selection();
        let elders = elders::of(&self.snapshot);
        let hub = |name: String| {
            let held_by = elders::holder(&elders, &name).map(|it| it.resource.clone());
            HubReport {
                name,
                partition_count: held_by.is_none().then_some(self.partitions),
                held_by,
                ..Default::default()
            }
        };
        let names = selection.resolve(self.hubs.iter().map(String::as_str));
        let hubs = Vec::from_iter(names.into_iter().map(hub));
        let partition = |(hub, id): (&HubReport, u32)| PartitionReport {
            hub: hub.name.clone(),
            id: id.to_string(),
            capturing: true,
            ingress: Some(Ingress {
                events_per_second: 100.0,
                bytes_per_second: 1000.0,
            }),
            ..Default::default()
        };
        let partitions = hubs
            .iter()
            .flat_map(|hub| (0..hub.partition_count.unwrap_or(0)).map(move |id| (hub, id)))
            .filter(|(_, id)| id % shards == shard)
            .map(partition)
            .collect();
        let report = Report {
            shard,
            shards,
            partition_count: hubs
                .iter()
                .filter_map(|it| it.partition_count)
                .reduce(|a, b| a + b),
            hubs,
            listing: Some(Listing {
                time: at(0),
                selection,
            }),
            partitions,
            ..Default::default()
        };
        self.reports.insert(
            name,
            PollResult {
                report: Some(Arc::new(report)),
                failures: 0,
                asked: None,
            },
        );
    }

    pub(in crate::operator::capture) fn report(&mut self, pod: usize) -> &mut Report {
        Arc::make_mut(
            self.reports
                .get_mut(&format!("pod-{pod}"))
                .unwrap()
                .report
                .as_mut()
                .unwrap(),
        )
    }

    /// Has a pod report that the hub lacks the consumer group.
    pub(in crate::operator::capture) fn refuse_hub(
        &mut self,
        pod: usize,
        name: &str,
    ) -> &mut Problem {
        let report = self.report(pod);
        report.partitions.retain(|it| it.hub != name);
        let hub = report.hubs.iter_mut().find(|it| it.name == name).unwrap();
        hub.partition_count = None;
        hub.problem.insert(Problem {
            reason: "ConsumerGroupNotFound".into(),
            message: "Create it.".into(),
            stalled: true,
        })
    }

    /// Runs the scaling rule on the workers' reports.
    pub(in crate::operator::capture) fn scale_at(
        &mut self,
        second: i64,
        workers: &WorkersStatus,
    ) -> WorkersStatus {
        let (now, roster) = (at(second), &mut self.history.roster);
        let progress = status::gather(&self.snapshot, &self.reports, &self.status, roster, now);
        let load = self.history.load(&progress, &self.status, now);
        let spec = self.snapshot.resource.spec.as_ref().unwrap();
        scale_workers(spec, workers, load, at(second))
    }

    /// Works out the next status, and checks that its conditions do not contradict each other.
    pub(in crate::operator::capture) fn status_at(
        &mut self,
        second: i64,
        desired: u32,
    ) -> EventHubCaptureStatus {
        let (snapshot, reports, now) = (&self.snapshot, &self.reports, at(second));
        let progress = &status::gather(
            snapshot,
            reports,
            &self.status,
            &mut self.history.roster,
            now,
        );
        self.history.load(progress, &self.status, now);
        let (spec, children) = (
            snapshot.resource.spec.as_ref().unwrap(),
            &self.children(desired),
        );
        let facts = Facts {
            spec,
            start: &self.start(),
            snapshot,
            reports,
            progress,
            children,
            failure: self.failure.as_ref(),
            now,
        };
        let workers = WorkersStatus {
            desired: desired as i32,
            ..Default::default()
        };
        self.status = status::next(&facts, workers, &self.status, &mut self.history);

        let conditions = &self.status.conditions;
        let holds = |kind: &str| {
            conditions
                .iter()
                .find(|it| it.type_ == kind)
                .unwrap()
                .status
                == "True"
        };
        assert_eq!(
            holds("Stalled"),
            !holds("Ready") && !holds("Reconciling"),
            "{conditions:#?}"
        );
        for condition in conditions {
            assert_eq!(
                condition.observed_generation,
                Some(snapshot.resource.generation)
            );
            assert!(
                !condition.reason.is_empty()
                    && (condition.status == "False" || !condition.message.is_empty())
            );
        }
        self.status.clone()
    }
}
