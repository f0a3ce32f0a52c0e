"""What the chart renders and refuses. The cluster tests install it."""

import json
import tempfile
import unittest
from pathlib import Path

from kubernetes_validate import validate
from tools import CHART, EVERYTHING, NAMESPACE, Json, ToolError, of_kind, render, rule_groups, run

OPTIONAL_KINDS = {"NetworkPolicy", "PodMonitor", "PrometheusRule"}
MISTAKES: list[tuple[Json, str]] = [
    ({"replicaCount": 2}, "replicaCount"),
    ({"replicas": "two"}, "replicas"),
    ({"image": {"digest": "abc"}}, "digest"),
    ({"image": {"tag": 1.1}}, "tag"),
    ({"imagePullSecrets": ["registry"]}, "imagePullSecrets"),
    ({"watchNamespaces": "a,b"}, "watchNamespaces"),
    ({"log": {"format": "yaml"}}, "format"),
    ({"workers": {"proxy": {"url": "proxy:3128"}}}, "url"),
    ({"workers": {"extraCaBundle": "ca.pem"}}, "extraCaBundle"),
    ({"workers": {"defaults": {"resources": {"limits": {"memory": "512MB"}}}}}, "memory"),
    ({"resources": {"requests": {"cpu": "1 core"}}}, "cpu"),
    ({"azure": {"cloud": "Azure"}}, "cloud"),
    ({"networkPolicy": {"enabled": "yes"}}, "enabled"),
    ({"networkPolicy": {"workerNamespaces": ["Team A"]}}, "workerNamespaces"),
    ({"podMonitor": {"interval": 30}}, "interval"),
    ({"podMonitor": {"label": {}}}, "label"),
    ({"prometheusRule": {"maxLagSeconds": "5m"}}, "maxLagSeconds"),
    ({"prometheusRule": {"runbookUrl": "https://example.com/#top"}}, "runbookUrl"),
    ({"grafanaDashboard": {"labels": {"grafana_dashboard": 1}}}, "grafana_dashboard"),
    ({"networkPolicy": {"enabled": True}, "podMonitor": {"enabled": True}}, "metricsFrom"),
]


def selects(selector: Json, labels: Json) -> bool:
    return bool(selector["matchLabels"].items() <= labels.items())


class Chart(unittest.TestCase):
    def test_it_lints_with_and_without_its_options(self) -> None:
        for values in ({}, EVERYTHING):
            run("helm", "lint", "--strict", CHART, "--values=-", stdin=json.dumps(values))

    def test_its_objects_fit_the_schemas_of_the_oldest_kubernetes_it_supports(self) -> None:
        for it in render(EVERYTHING):
            if not it["apiVersion"].startswith("monitoring.coreos.com/"):
                validate(it, "1.30", strict=True)

    def test_a_mistake_is_refused_by_name(self) -> None:
        for values, name in MISTAKES:
            with self.subTest(values), self.assertRaisesRegex(ToolError, name):
                render(values)

    def test_a_custom_clouds_event_grid_suffix_reaches_the_workers(self) -> None:
        def passed_on(endpoints: Json) -> object:
            [config] = of_kind("ConfigMap", render({"azure": {"endpoints": endpoints}}))
            return json.loads(config["data"]["workers.json"])["env"].get("AZURE_EVENTGRID_SUFFIX")

        self.assertEqual(passed_on({"eventGridSuffix": "grid.example"}), "grid.example")
        self.assertIsNone(passed_on({}))

    def test_resources_for_tables_are_passed_on_only_if_given(self) -> None:
        def passed_on(workers: Json) -> object:
            [config] = of_kind("ConfigMap", render({"workers": workers}))
            return json.loads(config["data"]["workers.json"]).get("tableResources")

        given = {"tableResources": {"requests": {"cpu": 2}}}
        self.assertEqual(passed_on(given), {"requests": {"cpu": "2"}})
        self.assertIsNone(passed_on({}))

    def test_what_a_cluster_may_lack_is_off_by_default(self) -> None:
        self.assertFalse(OPTIONAL_KINDS & {it["kind"] for it in render({})})
        self.assertLess(OPTIONAL_KINDS, {it["kind"] for it in render(EVERYTHING)})

    def test_monitors_and_policies_tell_the_operator_from_its_workers(self) -> None:
        objects = render(EVERYTHING)
        [deployment] = of_kind("Deployment", objects)
        labels = deployment["spec"]["template"]["metadata"]["labels"]
        for kind, field in (("PodMonitor", "selector"), ("NetworkPolicy", "podSelector")):
            selected = [selects(it["spec"][field], labels) for it in of_kind(kind, objects)]
            self.assertEqual(selected, [True, False])

    def test_workers_are_scraped_wherever_they_are_served(self) -> None:
        for namespaces, selector in (([], {"any": True}), (["1"], {"matchNames": ["1"]})):
            objects = render(EVERYTHING | {"watchNamespaces": namespaces})
            _, workers = of_kind("PodMonitor", objects)
            self.assertEqual(workers["spec"]["namespaceSelector"], selector)

    def test_without_scrapers_only_the_operator_may_reach_a_pod(self) -> None:
        objects = render({"networkPolicy": {"enabled": True}, "watchNamespaces": ["a", "b"]})
        operator, *workers = of_kind("NetworkPolicy", objects)
        self.assertIn("Ingress", operator["spec"]["policyTypes"])
        self.assertNotIn("ingress", operator["spec"])
        self.assertEqual([it["metadata"]["namespace"] for it in workers], ["a", "b"])
        peer = {
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": NAMESPACE}},
            "podSelector": operator["spec"]["podSelector"],
        }
        for policy in workers:
            self.assertEqual([rule["from"] for rule in policy["spec"]["ingress"]], [[peer]])
            [target] = operator["spec"]["egress"][0]["to"]
            self.assertEqual(target["podSelector"], policy["spec"]["podSelector"])

    def test_a_published_chart_points_at_its_image_and_its_manual(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            run("scripts/package-chart.sh", "example.com/a/b", "https://example.com/v1", folder)
            [package] = Path(folder).iterdir()
            [deployment] = of_kind("Deployment", render({}, package))
            [group] = rule_groups({}, package)["groups"]
        [container] = deployment["spec"]["template"]["spec"]["containers"]
        self.assertRegex(container["image"], "^example.com/a/b:")
        runbook = group["rules"][0]["annotations"]["runbook_url"]
        self.assertRegex(runbook, "^https://example.com/v1/docs/troubleshooting.md#")
