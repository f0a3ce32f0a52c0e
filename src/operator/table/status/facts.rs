//! What a table's status is worked out from.

use std::time::Instant;

use crate::api::EventHubTable;
use crate::operator::observe::WorkerPod;
use crate::operator::status::Fleet;
use crate::operator::table::plan::Plan;
use crate::protocol::Problem;

/// All that one reconcile found.
pub(crate) struct Facts<'a> {
    pub(in crate::operator::table) plan: &'a Plan<'a>,
    /// When the plan had read its capture.
    pub capture_seen: Instant,
    pub fleet: Fleet<'a, EventHubTable>,
    /// What stopped the last attempt to apply the children.
    pub failure: Option<&'a Problem>,
}

impl<'a> Facts<'a> {
    /// What each shard's up-to-date worker says. None if one doesn't say, or there is no shard.
    pub(super) fn of_every_shard<T>(
        &self,
        read: impl Fn(&'a WorkerPod) -> Option<T>,
    ) -> Option<Vec<T>> {
        let of_shard = |shard| {
            let pods = self.fleet.current_pods();
            pods.filter(|pod| pod.shard == Some(shard)).find_map(&read)
        };
        let shards = 0..self.fleet.children.shards.len() as u32;
        let all: Vec<T> = shards.map(of_shard).collect::<Option<_>>()?;
        (!all.is_empty()).then_some(all)
    }
}
