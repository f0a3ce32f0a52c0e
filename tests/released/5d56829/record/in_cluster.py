"""What the release's chart and operator leave in the local cluster, which has no route out."""

import json
import subprocess
from pathlib import Path

from azure.storage.blob import BlobServiceClient
from in_storage import manifest
from servers import (
    FIXTURES,
    Json,
    azurite,
    sandbox,
    storage_connection_string,
    wait_for,
    write,
    write_json,
)

HOST = "10.244.0.1"


def run(*command: str | Path, stdin: str = "") -> str:
    return subprocess.check_output(command, input=stdin, text=True)


def get(kind: str, name: str) -> Json:
    return dict(
        json.loads(run("kubectl", "get", kind, name, "-ojson", "--ignore-not-found") or "{}")
    )


def status_has(*fields: str) -> Json | None:
    resource = get("ehc", "telemetry")
    return resource if all(it in resource["status"] for it in fields) else None


def record_cluster(binary: Path, checkout: Path) -> None:
    chart = checkout / "charts/eventhub-capture"
    # The fixtures that were written, not recorded, must be ones that the release took.
    values = f"--values={FIXTURES}/values/everything.yaml"
    settings = run("helm", "template", chart, values, "--show-only=templates/configmap.yaml")
    write_json("operator/workers.json", json.loads(settings.split("workers.json: |")[1]))
    image = "--set=image.tag=dev,image.pullPolicy=Never"
    run("helm", "install", "eventhub-capture", chart, image, "--wait")
    run("kubectl", "create", "namespace", "telemetry")
    run("kubectl", "apply", "--dry-run=server", "-f", FIXTURES / "resources")

    # No node suits its workers, so they never start.
    run("kubectl", "apply", "-f", FIXTURES / "resources/everything.yaml")
    config = wait_for(lambda: get("configmap", "everything-worker-config"))
    write("worker/configs/everything.json", config["data"]["config.json"])

    with sandbox(binary, HOST) as hub, azurite(HOST) as storage:
        account = BlobServiceClient.from_connection_string(storage_connection_string(storage))
        account.create_container("archive")
        run("kubectl", "apply", "-f", "-", stdin=manifest(hub, storage, {"intervalInSeconds": 5}))
        hub.start_traffic()
        wait_for(lambda: status_has("lastBlob"))
        hub.recreate()
        resource = wait_for(lambda: status_has("lastBlob", "lastLoss", "throughput", "window"))
    # It repeats the manifest.
    del resource["metadata"]["annotations"]
    write_json("operator/resource.json", resource)
    config = get("configmap", "telemetry-worker-config")
    write("worker/configs/sandbox.json", config["data"]["config.json"])
