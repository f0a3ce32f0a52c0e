"""Evaluates the dashboard's queries on the metrics that docs/operations.md lists.

Unit tests of the operator and the worker hold that list to what they really serve.
"""

import json
import re
import unittest

from tools import EVERYTHING, ROOT, Json, of_kind, promtool_test, render

VALUES = {"condition": "Ready", "result": "failed"}
VARIABLES = {
    "$namespace": "team",
    "$capture": "telemetry",
    "$table": "rows",
    "$__rate_interval": "5m",
}


def documented_series() -> list[Json]:
    text = (ROOT / "docs/operations.md").read_text()
    inputs = []
    for name, names in re.findall(r"^\| `(eventhub_capture_\w+)\{?([\w,]*)", text, re.MULTILINE):
        labels = [f'{it}="{VALUES.get(it, "x")}"' for it in names.split(",") if it]
        if "_operator_" not in name:
            resource = 'table="rows"' if "_table_" in name else 'capture="telemetry"'
            labels += ['capture_namespace="team"', resource]
        for bucket in ['le="1"', 'le="+Inf"'] if name.endswith("_bucket") else [""]:
            values = "0+1x10" if name.endswith(("_total", "_bucket")) else "1x10"
            inputs.append({"series": f"{name}{{{','.join([*labels, bucket])}}}", "values": values})
    return inputs


def check(expression: str, value: int) -> Json:
    for variable, text in VARIABLES.items():
        expression = expression.replace(variable, text)
    return {"expr": expression, "eval_time": "10m", "exp_samples": [{"value": value}]}


class Dashboard(unittest.TestCase):
    def test_every_panel_has_data_and_the_labels_of_its_legend(self) -> None:
        [text] = [
            it["data"]["eventhub-capture.json"]
            for it in of_kind("ConfigMap", render(EVERYTHING))
            if it["metadata"]["labels"].get("grafana_dashboard") == "1"
        ]
        checks = []
        for panel in json.loads(text)["panels"]:
            for target in panel.get("targets", []):
                query = target["expr"]
                if panel["type"] == "stat":
                    checks.append(
                        check(query, int(panel["title"] in ("Ready", "Leading operators")))
                    )
                for label in re.findall(r"\{\{(\w+)\}\}", target.get("legendFormat", "")):
                    query = f'label_replace({query}, "lacks", "{label}", "{label}", "")'
                checks.append(check(f"group by (lacks) ({query})", 1))
        self.assertTrue(checks)
        test = {"interval": "1m", "input_series": documented_series(), "promql_expr_test": checks}
        promtool_test({"groups": []}, [test])
