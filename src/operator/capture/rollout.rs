//! The order in which workers change, so that every partition has one throughout.
//!
//! A process claims its partitions as it starts, whoever holds them. Overlap is therefore safe,
//! and the rules here only keep an old worker until those that replace it have taken over.

use super::readiness::does_its_part;
use crate::api::EventHubCapture;
use crate::operator::observe::{PodFault, Reports, Snapshot, WorkerPod};
use crate::operator::workload::Predecessor;
use crate::protocol::{OWNED_BY_ANOTHER, Report};

/// How Kubernetes words the refusals that fewer pods would mend. It gives no code for them.
const LACK_OF_ROOM: [&str; 4] = [
    "Insufficient",
    "Too many pods",
    "anti-affinity",
    "exceeded quota",
];

/// The way from the workers that there are to `target` shards.
pub(super) struct Rollout<'a> {
    pub snapshot: &'a Snapshot<EventHubCapture>,
    pub reports: &'a Reports<Report>,
    pub target: u32,
}

impl Rollout<'_> {
    /// With more shards, an existing one gives up partitions to the added ones. It keeps its old
    /// count until they have taken over: they may be waiting for a node.
    pub(super) fn shard_count(&self, shard: u32) -> u32 {
        let mut deployments = self.snapshot.deployments.iter();
        let present = deployments.find(|it| it.shard == Some(shard));
        match present.and_then(|it| it.shards) {
            Some(count)
                if count > shard
                    && (count..self.target).any(|added| !self.has_taken_over(added)) =>
            {
                count
            }
            _ => self.target,
        }
    }

    /// Whether the pods of an earlier shard count are still needed. They go anyway if they hold
    /// the room or quota that their successors are waiting for.
    pub(super) fn keeps_old_shards(&self) -> bool {
        (0..self.target).all(|shard| !self.lacks_room(shard))
            && (0..self.target).any(|shard| !self.has_taken_over(shard))
    }

    pub(super) fn predecessor(&self, shard: u32, revision: &str) -> Predecessor {
        let (current, outdated): (Vec<_>, Vec<_>) =
            self.pods(shard).partition(|pod| pod.revision == revision);
        let shards = Some(self.shard_count(shard));
        if outdated.iter().any(|pod| pod.shards != shards) && self.keeps_old_shards() {
            return Predecessor::Stays;
        }
        let successor = current.iter().find(|pod| pod.started && !pod.ready);
        // An outdated process that starts last, after a restart say, holds the claims, and its
        // successor would stand by for ever.
        let holds_claims = successor.is_some_and(|pod| self.stands_by(pod));
        // An outdated pod that isn't ready may recover, which a successor that reads nothing may not.
        let is_awaited =
            successor.is_some_and(|pod| self.is_at_work(pod)) || self.lacks_room(shard);
        if outdated
            .iter()
            .any(|pod| holds_claims || (is_awaited && !pod.ready))
        {
            Predecessor::GoesNow
        } else {
            Predecessor::GoesWhenReplaced
        }
    }

    fn pods(&self, shard: u32) -> impl Iterator<Item = &WorkerPod> {
        let pods = self.snapshot.pods.iter();
        pods.filter(move |pod| pod.is_live() && pod.shard == Some(shard))
    }

    /// Having started is not enough: a worker with a wrong Secret claims nothing.
    fn has_taken_over(&self, shard: u32) -> bool {
        self.pods(shard)
            .filter(|pod| pod.started && pod.shards == Some(self.target))
            .any(|pod| pod.ready || self.stands_by(pod) || self.is_at_work(pod))
    }

    /// A shard may have no partition, or only those of a hub that has a fault.
    fn is_at_work(&self, pod: &WorkerPod) -> bool {
        self.report(pod).is_some_and(|report| {
            report.partitions.iter().any(|it| it.capturing) || does_its_part(report)
        })
    }

    /// It has passed its checks, and waits only for another's claim. Silence proves neither.
    fn stands_by(&self, pod: &WorkerPod) -> bool {
        self.report(pod)
            .is_some_and(|report| report.problems().any(|it| it.reason == OWNED_BY_ANOTHER))
    }

    fn report(&self, pod: &WorkerPod) -> Option<&Report> {
        self.reports.get(&pod.name)?.report.as_deref()
    }

    fn lacks_room(&self, shard: u32) -> bool {
        let unscheduled = self.pods(shard).filter_map(|pod| match &pod.fault {
            Some(PodFault::Unschedulable(why)) => Some(why),
            _ => None,
        });
        let deployments = self.snapshot.deployments.iter();
        let refused = deployments
            .filter(|it| it.shard == Some(shard))
            .filter_map(|it| it.refusal.as_ref());
        unscheduled
            .chain(refused)
            .any(|why| LACK_OF_ROOM.iter().any(|words| why.contains(words)))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::operator::capture::tests::fixtures::{FakeCluster, many};
    use crate::operator::observe::PollResult;
    use crate::protocol::Problem;

    fn towards(cluster: &FakeCluster, target: u32) -> Rollout<'_> {
        Rollout {
            snapshot: &cluster.snapshot,
            reports: &cluster.reports,
            target,
        }
    }

    fn predecessor(cluster: &FakeCluster, shard: u32, target: u32) -> Predecessor {
        let revision = &cluster.children(target).shards[shard as usize].revision;
        towards(cluster, target).predecessor(shard, revision)
    }

    #[test]
    fn existing_shards_keep_their_partitions_until_every_added_one_has_taken_over() {
        let mut cluster = FakeCluster::running(json!({}), 1);
        cluster.start_pod(1, 3);
        let counts = [0, 1, 2].map(|shard| towards(&cluster, 3).shard_count(shard));
        assert_eq!(counts, [1, 3, 3]);
        cluster.start_pod(2, 3);
        assert_eq!(towards(&cluster, 3).shard_count(0), 3);
    }

    #[test]
    fn old_shards_stay_until_all_of_the_new_ones_have_taken_over() {
        let mut cluster = FakeCluster::running(json!({}), 3);
        assert_eq!(towards(&cluster, 2).shard_count(0), 2);
        cluster.start_pod(0, 2);
        assert!(towards(&cluster, 2).keeps_old_shards());
        // Partition 3 passes from shard 0 to shard 1.
        assert_eq!(predecessor(&cluster, 0, 2), Predecessor::Stays);
        cluster.start_pod(1, 2);
        assert!(!towards(&cluster, 2).keeps_old_shards());
        assert_eq!(predecessor(&cluster, 0, 2), Predecessor::GoesWhenReplaced);
    }

    #[test]
    fn old_shards_outlast_a_successor_that_starts_and_claims_nothing() {
        let mut cluster = FakeCluster::running(json!({}), 3);
        cluster.start_pod(0, 1);
        cluster.snapshot.pods[3].ready = false;
        assert!(!towards(&cluster, 1).keeps_old_shards());
        cluster.report(3).partitions.clear();
        assert!(towards(&cluster, 1).keeps_old_shards());
    }

    #[test]
    fn a_shard_with_nothing_to_read_holds_up_no_rollout_unless_every_hub_has_a_fault() {
        let mut cluster = FakeCluster::running(many(&["a", "b"]), 3);
        (0..2).for_each(|shard| cluster.start_pod(shard, 2));
        cluster.snapshot.pods[4].ready = false;
        cluster.refuse_hub(4, "b");
        cluster.report(4).partitions.clear();
        assert!(!towards(&cluster, 2).keeps_old_shards());
        cluster.refuse_hub(4, "a");
        assert!(towards(&cluster, 2).keeps_old_shards());
    }

    #[test]
    fn a_successor_that_is_silent_and_not_ready_displaces_nothing() {
        for shards in [1, 3] {
            let mut cluster = FakeCluster::running(json!({}), shards);
            cluster.edit(json!({"source": {"consumerGroup": "mistyped"}}));
            let successor = cluster.add_pod(0, 1);
            successor.started = true;
            let name = successor.name.clone();
            let silent = PollResult {
                report: None,
                failures: 3,
                asked: None,
            };
            cluster.reports.insert(name, silent);
            assert_ne!(predecessor(&cluster, 0, 1), Predecessor::GoesNow);
            assert!(shards == 1 || towards(&cluster, 1).keeps_old_shards());
        }
    }

    #[test]
    fn a_pod_in_passing_trouble_outlives_a_successor_that_reads_nothing() {
        let mut cluster = FakeCluster::running(json!({}), 1);
        cluster.edit(json!({"source": {"consumerGroup": "mistyped"}}));
        cluster.start_pod(0, 1);
        cluster.report(1).partitions.clear();
        for pod in &mut cluster.snapshot.pods {
            pod.ready = false;
        }
        assert_eq!(predecessor(&cluster, 0, 1), Predecessor::GoesWhenReplaced);
    }

    #[test]
    fn old_shards_make_room_in_a_full_cluster_but_not_for_a_pod_that_fits_nowhere() {
        let keeps = |why: &str| {
            let mut cluster = FakeCluster::running(json!({}), 3);
            cluster.add_pod(0, 1).fault = Some(PodFault::Unschedulable(why.into()));
            towards(&cluster, 1).keeps_old_shards()
        };
        assert!(!keeps("0/2 nodes are available: 2 Insufficient memory."));
        assert!(keeps("2 node(s) didn't match Pod's node affinity/selector"));
    }

    #[test]
    fn a_broken_pod_gives_up_the_quota_that_its_successor_needs() {
        let mut cluster = FakeCluster::running(json!({}), 1);
        cluster.edit(json!({"source": {"consumerGroup": "corrected"}}));
        cluster.snapshot.deployments[0].refusal = Some("forbidden: exceeded quota: pods".into());
        assert_eq!(predecessor(&cluster, 0, 1), Predecessor::GoesWhenReplaced);
        cluster.snapshot.pods[0].ready = false;
        assert_eq!(predecessor(&cluster, 0, 1), Predecessor::GoesNow);
    }

    #[test]
    fn an_outdated_pod_goes_if_it_is_in_the_way_or_broken_but_outlives_a_broken_successor() {
        let retires = |problem: &str, outdated_is_ready| {
            let mut cluster = FakeCluster::running(json!({}), 1);
            cluster.edit(json!({"intervalInSeconds": 60}));
            cluster.start_pod(0, 1);
            cluster.report(1).partitions[0].problem = Some(Problem {
                reason: problem.into(),
                ..Default::default()
            });
            cluster.snapshot.pods[0].ready = outdated_is_ready;
            cluster.snapshot.pods[1].ready = false;
            predecessor(&cluster, 0, 1) == Predecessor::GoesNow
        };
        assert!(retires("OwnedByAnother", true));
        assert!(retires("StorageUnreachable", false));
        assert!(!retires("StorageUnreachable", true));
    }
}
