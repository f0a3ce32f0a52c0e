"""The install for `kubectl apply -k`, and the GitOps examples."""

import json
import shutil
import tempfile
import unittest
from pathlib import Path

from tools import CHART, ROOT, Json, documents, of_kind, render, run


def build(overlay: Json) -> list[Json]:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("crds", "deploy"):
            shutil.copytree(ROOT / name, Path(folder, name))
        kustomization = json.dumps({"resources": ["deploy"]} | overlay)
        Path(folder, "kustomization.yaml").write_text(kustomization)
        return documents(run("kustomize", "build", folder))


def example(path: str) -> list[Json]:
    return documents((ROOT / "examples/gitops" / path).read_text())


class Kustomize(unittest.TestCase):
    def test_the_manifests_are_current(self) -> None:
        current = run("scripts/render-manifests.sh") == (ROOT / "deploy/operator.yaml").read_text()
        self.assertTrue(current, "deploy/operator.yaml is out of date: run `make generate`")

    def test_they_hold_the_chart_its_crds_and_its_namespace(self) -> None:
        expected = [it["kind"] for it in render({"crds": {"install": True}})] + ["Namespace"]
        self.assertEqual(expected.count("CustomResourceDefinition"), 2)
        self.assertCountEqual([it["kind"] for it in build({})], expected)

    def test_an_overlay_sets_the_image_of_operator_and_workers(self) -> None:
        image = {"name": "localhost/eventhub-capture", "newName": "example.com/a", "newTag": "v2"}
        [deployment] = of_kind("Deployment", build({"images": [image]}))
        pod = deployment["spec"]["template"]
        [container] = pod["spec"]["containers"]
        self.assertEqual(container["image"], "example.com/a:v2")
        [variable] = [it for it in container["env"] if it["name"] == "WORKER_IMAGE"]
        annotation = variable["valueFrom"]["fieldRef"]["fieldPath"].split("'")[1]
        self.assertEqual(pod["metadata"]["annotations"][annotation], "example.com/a:v2")

    def test_an_overlay_sets_the_namespace(self) -> None:
        objects = build({"namespace": "other"})
        subjects = [subject for it in objects for subject in it.get("subjects", [])]
        self.assertEqual({it["namespace"] for it in subjects}, {"other"})


class GitOps(unittest.TestCase):
    def test_the_examples_give_the_chart_values_that_it_takes(self) -> None:
        _, release = example("flux/operator.yaml")
        source = example("argocd/applications.yaml")[0]["spec"]["source"]
        for path, values in (
            (release["spec"]["chart"]["spec"]["chart"], release["spec"]["values"]),
            (source["path"], source["helm"]["valuesObject"]),
        ):
            self.assertEqual(ROOT / path, CHART)
            self.assertIn("registry.example.com/eventhub-capture:", json.dumps(render(values)))

    def test_the_examples_point_at_a_folder_of_captures(self) -> None:
        [flux] = example("flux/captures.yaml")
        _, argo = example("argocd/applications.yaml")
        for path in (flux["spec"]["path"], argo["spec"]["source"]["path"]):
            objects = [it for file in (ROOT / path).iterdir() for it in documents(file.read_text())]
            [capture] = of_kind("EventHubCapture", objects)
            [account] = of_kind("ServiceAccount", objects)
            self.assertEqual(capture["spec"]["serviceAccountName"], account["metadata"]["name"])
            [table] = of_kind("EventHubTable", objects)
            reference = table["spec"]["archive"]["captureRef"]
            self.assertEqual(reference["name"], capture["metadata"]["name"])
