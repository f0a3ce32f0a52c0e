"""The values that the chart of release 5d56829 took."""

import re
import unittest

from tools import CHART, ROOT, documents, run

VALUES = ROOT / "tests/released/5d56829/values"


def rendered(name: str) -> str:
    """Helm checks the values against values.schema.json first."""
    return run("helm", "template", CHART, "--set=crds.install=false", f"--values={VALUES / name}")


class ReleasedValues(unittest.TestCase):
    def test_its_defaults_install_an_operator(self) -> None:
        self.assertIn("Deployment", [it["kind"] for it in documents(rendered("defaults.yaml"))])

    def test_every_value_is_still_taken_and_passed_on(self) -> None:
        given = re.findall(r"given[\w-]+", (VALUES / "everything.yaml").read_text())
        objects = rendered("everything.yaml")
        self.assertTrue(given)
        self.assertEqual([it for it in given if it not in objects], [])
