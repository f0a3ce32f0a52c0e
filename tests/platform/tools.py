"""Runs helm and the other tools, which scripts/test-platform.sh puts on PATH."""

import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import yaml

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
CHART = ROOT / "charts/eventhub-capture"
NAMESPACE = "operators"
EVERYTHING: Json = {
    "networkPolicy": {
        "enabled": True,
        "metricsFrom": [{"podSelector": {"matchLabels": {"app": "prometheus"}}}],
        "workerNamespaces": ["team"],
    },
    "podMonitor": {"enabled": True},
    "prometheusRule": {"enabled": True},
    "grafanaDashboard": {"enabled": True},
}


class ToolError(AssertionError):
    """A tool failed. The message is its output."""


def run(*command: str | Path, stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=ROOT)
    if done.returncode != 0:
        raise ToolError(done.stdout + done.stderr)
    return done.stdout


def documents(text: str) -> list[Json]:
    return [document for document in yaml.safe_load_all(text) if document]


def render(values: Json, chart: Path = CHART) -> list[Json]:
    """The chart's objects, less the CRDs unless `values` asks: they are slow to parse."""
    values = {"crds": {"install": False}} | values
    flags = [f"--namespace={NAMESPACE}", "--values=-"]
    return documents(
        run("helm", "template", "eventhub-capture", chart, *flags, stdin=json.dumps(values))
    )


def of_kind(kind: str, objects: list[Json]) -> list[Json]:
    return [it for it in objects if it["kind"] == kind]


def rule_groups(values: Json, chart: Path = CHART) -> Json:
    [rules] = of_kind(
        "PrometheusRule", render({"prometheusRule": {"enabled": True} | values}, chart)
    )
    return dict(rules["spec"])


def promtool_test(rules: Json, tests: list[Json]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rules.yaml").write_text(yaml.safe_dump(rules))
        suite = Path(folder, "tests.yaml")
        suite.write_text(yaml.safe_dump({"rule_files": ["rules.yaml"], "tests": tests}))
        run("promtool", "test", "rules", suite)


def anchors(page: Path) -> set[str]:
    """The links that GitHub makes of a page's headings."""
    headings = re.findall(r"^#+ (.+)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings}
