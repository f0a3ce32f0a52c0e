//! The commands, given a resource of a real API server.

use std::process::Command;

use super::fixture::{Cluster, Scenario};
use crate::support::BINARY;
use crate::support::process::Process;
use crate::support::sandbox::HUB;

#[test]
fn the_commands_read_what_a_resource_archived_and_run_leaves_its_workers_alone() {
    let Some((cluster, _turn)) = Cluster::shared() else {
        return;
    };
    let it = Scenario::new(cluster, "commands");
    it.apply(&it.manifest());
    it.wait_capturing();
    it.sandbox.append(0, serde_json::json!([{"body": "one"}]));
    it.wait_archived();
    let command = |args: &[&str]| {
        let mut command = Command::new(BINARY);
        command.args(args).env_clear();
        command.args(["--resource", HUB, "--kube-namespace", &it.namespace]);
        command.env(
            "KUBECONFIG",
            std::env::var("TEST_CLUSTER_KUBECONFIG").unwrap(),
        );
        Process::spawn(args[0], &mut command)
    };

    assert_eq!(command(&["cat", "--body"]).succeeds().stdout(), "one\n");
    command(&["verify", "--compare-hub"]).succeeds();
    assert!(command(&["run"]).fails().contains("spec.suspend"));
}
