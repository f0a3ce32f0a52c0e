//! Runs the example's Argo CD health check in Lua, on statuses that the operator works out.

use serde_json::json;

use super::fixtures::{FakeCluster, problem};
use crate::api::EventHubTable;
use crate::operator::tests::lua::assert_health_of;

#[test]
#[ignore = "needs Lua: make test-platform"]
fn health_follows_a_table_and_a_gap_holds_up_no_sync() {
    let assert_health = |generation, status, expected| {
        assert_health_of::<EventHubTable>(generation, status, expected)
    };
    let mut cluster = FakeCluster::new(json!({}));
    assert_health(1, cluster.status_at(0), "Progressing / Starting: ");
    cluster.replace_pods();
    cluster.contents(0).missing_events = 5;
    cluster.report(0).upkeep_problem = Some(problem("StorageAccessDenied", true));
    let answer = assert_health(1, cluster.status_at(1), "Healthy / Loading: ");
    assert!(answer.contains("ArchiveGap, EventsMissing") && answer.contains("UpkeepFailing, "));
    assert_health(2, cluster.status_at(2), "Progressing / Waiting");
    cluster.report(0).problems = vec![problem("TableDamaged", true)];
    assert_health(1, cluster.status_at(3), "Degraded / TableDamaged: Mend it.");
}
