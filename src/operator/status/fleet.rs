//! A resource's pods and their reports, held against what was just built.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::operator::children::Children;
use crate::operator::kind::Kind;
use crate::operator::observe::{PollResult, Reports, Snapshot, WorkerPod};
use crate::operator::problems;
use crate::protocol::Problem;

pub(crate) struct Fleet<'a, K: Kind> {
    pub snapshot: &'a Snapshot<K>,
    pub reports: &'a Reports<K::Report>,
    pub children: &'a Children,
    pub now: Timestamp,
}

impl<K: Kind> Clone for Fleet<'_, K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K: Kind> Copy for Fleet<'_, K> {}

impl<'a, K: Kind> Fleet<'a, K> {
    pub(crate) fn is_current(self, pod: &WorkerPod) -> bool {
        let shard = pod
            .shard
            .and_then(|shard| self.children.shards.get(shard as usize));
        pod.is_live() && shard.is_some_and(|shard| shard.revision == pod.revision)
    }

    /// The pods that run what was just built.
    pub(crate) fn current_pods(self) -> impl Iterator<Item = &'a WorkerPod> {
        self.live_pods().filter(move |pod| self.is_current(pod))
    }

    pub(crate) fn live_pods(self) -> impl Iterator<Item = &'a WorkerPod> {
        self.snapshot.pods.iter().filter(|pod| pod.is_live())
    }

    pub(crate) fn report(self, pod: &WorkerPod) -> Option<&'a K::Report> {
        self.poll_result(pod)?.report.as_deref()
    }

    pub(crate) fn current_reports(self) -> impl Iterator<Item = &'a K::Report> {
        self.current_pods().filter_map(move |pod| self.report(pod))
    }

    /// Of any worker that runs, up to date or not.
    pub(crate) fn live_reports(self) -> impl Iterator<Item = &'a K::Report> {
        self.live_pods().filter_map(move |pod| self.report(pod))
    }

    pub(crate) fn poll_result(self, pod: &WorkerPod) -> Option<&'a PollResult<K::Report>> {
        self.reports.get(&pod.name).filter(|_| pod.started)
    }

    /// By a worker's own report or, if it cannot be reached, by its pod's readiness.
    pub(crate) fn is_ready(self, pod: &WorkerPod, says_so: fn(&K::Report) -> bool) -> bool {
        self.poll_result(pod)
            .is_some_and(|result| match &result.report {
                Some(report) => says_so(report),
                None => result.is_unreachable() && pod.ready,
            })
    }

    /// How many have an up-to-date pod that [is ready](Self::is_ready).
    pub(crate) fn ready_shards(self, says_so: fn(&K::Report) -> bool) -> i32 {
        let ready = self
            .current_pods()
            .filter(|pod| self.is_ready(pod, says_so));
        BTreeSet::from_iter(ready.map(|pod| pod.shard)).len() as i32
    }

    pub(crate) fn unreachable_pod(self) -> Option<&'a WorkerPod> {
        self.current_pods()
            .find(|pod| self.poll_result(pod).is_some_and(|it| it.is_unreachable()))
    }

    /// No worker runs, or will.
    pub(crate) fn is_gone(self) -> bool {
        // A pod on a dead node stays in the API long after it should have been killed.
        let may_write = |pod: &WorkerPod| {
            !pod.finished && pod.deadline.is_none_or(|deadline| self.now < deadline)
        };
        self.snapshot.deployments.is_empty() && !self.snapshot.pods.iter().any(may_write)
    }

    /// What Kubernetes says is wrong: one of each reason.
    pub(crate) fn pod_problems(self) -> Vec<Problem> {
        let lacks_pod = |shard| !self.current_pods().any(|pod| pod.shard == shard);
        let deployments = self.snapshot.deployments.iter();
        let refused = deployments
            .filter(|it| lacks_pod(it.shard))
            .filter_map(problems::of_deployment);
        let faulty = self
            .current_pods()
            .filter_map(|pod| problems::of_pod(pod, self.now));
        let mut found: Vec<Problem> = Vec::new();
        for problem in refused.chain(faulty) {
            if found.iter().all(|it| it.reason != problem.reason) {
                found.push(problem);
            }
        }
        found
    }
}
