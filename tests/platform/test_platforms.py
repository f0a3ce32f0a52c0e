"""What OpenShift, Istio, Argo CD and Flux ask of the chart and the examples. None is run."""

import json
import shutil
import tempfile
import unittest
from pathlib import Path

from tools import CHART, EVERYTHING, ROOT, Json, documents, of_kind, render

EXCLUDED_PORTS = "traffic.sidecar.istio.io/excludeInboundPorts"


def worker_annotations(given: Json) -> Json:
    [config] = of_kind("ConfigMap", render({"workers": {"defaults": {"podAnnotations": given}}}))
    return dict(json.loads(config["data"]["workers.json"])["defaults"].get("podAnnotations", {}))


class OpenShift(unittest.TestCase):
    def test_workers_may_reach_its_dns_pods(self) -> None:
        _, workers = of_kind("NetworkPolicy", render(EVERYTHING))
        ports = [port for rule in workers["spec"]["egress"] for port in rule["ports"]]
        allowed = {(it["port"], it.get("protocol", "TCP")) for it in ports}
        self.assertLessEqual({(53, "UDP"), (53, "TCP"), (5353, "UDP"), (5353, "TCP")}, allowed)

    def test_the_operator_may_change_the_owner_of_each_kind_of_child(self) -> None:
        for kind, values in (("ClusterRole", {}), ("Role", {"watchNamespaces": ["a"]})):
            rules = of_kind(kind, render(values))[0]["rules"]
            deletable = {
                it for rule in rules if "delete" in rule["verbs"] for it in rule["resources"]
            }
            self.assertEqual(deletable, {"deployments", "configmaps"})


class Istio(unittest.TestCase):
    def test_the_port_that_the_operator_polls_bypasses_the_sidecar_unless_turned_off(self) -> None:
        operator, _ = of_kind("NetworkPolicy", render(EVERYTHING))
        [polled] = operator["spec"]["egress"][0]["ports"]
        self.assertEqual(worker_annotations({"a": "b"})[EXCLUDED_PORTS], str(polled["port"]))
        self.assertEqual(worker_annotations({EXCLUDED_PORTS: None}), {})


class GitOps(unittest.TestCase):
    def test_argo_cd_syncs_each_resource_before_its_crd_is_there(self) -> None:
        objects = documents((ROOT / "examples/gitops/captures/telemetry.yaml").read_text())
        for kind in ("EventHubCapture", "EventHubTable"):
            [resource] = of_kind(kind, objects)
            options = resource["metadata"]["annotations"]["argocd.argoproj.io/sync-options"]
            self.assertIn("SkipDryRunOnMissingResource=true", options.split(","))

    def test_flux_deploys_each_revision_and_the_version_that_it_gives_changes_nothing(self) -> None:
        _, release = documents((ROOT / "examples/gitops/flux/operator.yaml").read_text())
        self.assertEqual(release["spec"]["chart"]["spec"]["reconcileStrategy"], "Revision")
        with tempfile.TemporaryDirectory() as folder:
            chart = shutil.copytree(CHART, Path(folder, "chart"))
            [metadata] = documents((chart / "Chart.yaml").read_text())
            metadata["version"] += "+0123456789ab"
            (chart / "Chart.yaml").write_text(json.dumps(metadata))
            self.assertEqual(render(EVERYTHING, chart), render(EVERYTHING))
