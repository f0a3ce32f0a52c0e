"""What the release's worker leaves in storage, and what it serves."""

import base64
import fcntl
import hashlib
import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from azure.storage.blob import BlobServiceClient
from servers import (
    FIXTURES,
    Hub,
    Json,
    announced,
    azurite,
    cutting_proxy,
    fetch,
    running,
    sandbox,
    storage_connection_string,
    wait_for,
    webhook,
    write,
    write_json,
)

# 2026-01-02T03:00:00Z
START_MS = 1_767_322_800_000
STATE = "eventhub-capture-state"
SECOND_FILE = "sandbox/telemetry/0/2026/01/02/03/01/00.avro"
UNUSUAL: list[Json] = [
    {"body": 'é "quoted"\n\0', "partitionKey": "k", "properties": {"a": 1, "b": 0.5, "c": None}},
    {"bodyBase64": "/wAB", "properties": {"a": "text", "b": True, "c": -(2**63)}},
    {"body": ""},
    {},
]
# A list among the application properties, which the release stepped over.
UNDECODABLE = b"\x00\x53\x74\xc1\x05\x02\xa1\x01a\x45\x00\x53\x75\xa0\x01x"


def event(sequence: int, content: Json | None = None) -> Json:
    """Two to a minute."""
    place = {"offset": str(1000 * sequence), "enqueuedTimeMs": START_MS + 30_000 * sequence + 250}
    return place | ({"body": f"event {sequence}"} if content is None else content)


EVENTS = [*(event(*it) for it in enumerate(UNUSUAL)), *map(event, range(len(UNUSUAL), 40))]


def manifest(hub: Hub, storage: str, spec: Json) -> str:
    def secret(name: str, value: str) -> Json:
        fields = {"metadata": {"name": name}, "stringData": {"connectionString": value}}
        return {"apiVersion": "v1", "kind": "Secret"} | fields

    source = {"namespace": "sandbox", "eventHub": "telemetry", "consumerGroup": "capture"}
    base = {
        "source": source | {"connectionStringSecretRef": {"name": "hub"}},
        "destination": {
            "blobContainer": "archive",
            "connectionStringSecretRef": {"name": "storage"},
        },
        "intervalInSeconds": 60,
        "skipEmptyArchives": True,
    }
    resource = {
        "apiVersion": "eventhubcapture.dev/v1alpha1",
        "kind": "EventHubCapture",
        "metadata": {"name": "telemetry"},
        "spec": base | spec,
    }
    secrets = [
        secret("hub", hub.connection_string),
        secret("storage", storage_connection_string(storage)),
    ]
    return "\n---\n".join(map(json.dumps, [*secrets, resource]))


class Capture:
    """A hub and a storage account, both new."""

    def __init__(self, binary: Path, hub: Hub, storage: str, folder: Path) -> None:
        self.binary, self.hub, self.storage, self.folder = binary, hub, storage, folder
        self.spec: Json = {}
        self.account = BlobServiceClient.from_connection_string(storage_connection_string(storage))
        self.account.create_container("archive")

    def command(self, verb: str, *flags: str, storage: str = "") -> list[str]:
        file = self.folder / "capture.yaml"
        file.write_text(manifest(self.hub, storage or self.storage, self.spec))
        return [str(self.binary), verb, "-f", str(file), *flags]

    def run_until(self, minute: int, *flags: str) -> None:
        until = f"--until=2026-01-02T03:{minute:02}:00Z"
        subprocess.run(self.command("run", until, *flags), env={}, check=True)

    def kill_after(self, is_last: Callable[[str], bool]) -> None:
        with (
            cutting_proxy(self.storage, is_last) as (proxy, cut),
            running(*self.command("run", storage=proxy)),
        ):
            wait_for(cut.is_set)

    def store(self, name: str) -> None:
        properties = {}
        for container in ("archive", STATE):
            client = self.account.get_container_client(container)
            for blob in client.list_blobs(include=["metadata"]):
                path = f"{container}/{blob.name}"
                write(f"stored/{name}/{path}", client.download_blob(blob.name).readall())
                content_type = blob.content_settings.content_type
                properties[path] = {"contentType": content_type, "metadata": blob.metadata or {}}
        write_json(f"stored/{name}/blobs.json", properties)


@contextmanager
def new_capture(binary: Path) -> Iterator[Capture]:
    with sandbox(binary) as hub, azurite() as storage, tempfile.TemporaryDirectory() as folder:
        yield Capture(binary, hub, storage, Path(folder))


def settled(it: Capture) -> None:
    it.hub.append(EVENTS)
    it.run_until(2)
    it.store("settled")


def intent_uncommitted(it: Capture) -> None:
    it.spec["encoding"] = "AvroDeflate"
    it.hub.append(EVENTS)
    it.kill_after(lambda write: f'"name":"{SECOND_FILE}"' in write)
    it.store("intent-uncommitted")


def intent_committed(it: Capture) -> None:
    it.hub.append(EVENTS)
    it.kill_after(lambda write: f"/archive/{SECOND_FILE}" in write)
    it.store("intent-committed")


def intent_committed_in_a_folder(it: Capture) -> None:
    """A folder has no proxy, so the worker is held by the locks that it takes."""
    root = it.folder / "directory"
    locks = root / STATE / ".internal/archive/locks"
    checkpoint = root / STATE / "default/archive/sandbox/telemetry/0.json"

    def lock(subject: str) -> IO[str]:
        file = (locks / hashlib.sha256(subject.encode()).hexdigest()[:2]).open("w")
        fcntl.flock(file, fcntl.LOCK_EX)
        return file

    it.hub.append(EVENTS)
    it.run_until(1, f"--directory={root}")
    commit = lock(SECOND_FILE)
    with running(*it.command("run", f"--directory={root}")) as worker:
        wait_for(lambda: SECOND_FILE in checkpoint.read_text())
        with lock("0"):
            commit.close()
            wait_for((root / "archive" / SECOND_FILE).exists)
            worker.kill()
            worker.wait()
    shutil.copytree(root, FIXTURES / "stored/folder", ignore=shutil.ignore_patterns("locks"))


def losses(it: Capture) -> None:
    it.hub.append([event(-2, {"body": "in the first hub"}) | {"offset": "0"}])
    it.run_until(0)
    it.hub.recreate()
    undecodable = event(7, {"rawBase64": base64.b64encode(UNDECODABLE).decode()})
    it.hub.append([*EVENTS[:7], undecodable, *EVENTS[8:]])
    it.run_until(1)
    it.hub.expire_through(4)
    it.run_until(5)
    it.store("losses")
    verify = subprocess.run(it.command("verify", "--json"), env={}, capture_output=True)
    report = json.loads(verify.stdout)
    # The wording is no promise.
    for finding in report["findings"]:
        del finding["message"]
    write_json("stored/losses/verify.json", report)


def outbox(it: Capture) -> None:
    it.hub.append(EVENTS)
    with webhook(503) as (url, _):
        it.spec["notification"] = {"url": url}
        it.run_until(18)
    it.store("outbox")
    with webhook(200) as (url, events):
        it.spec["notification"] = {"url": url}
        it.run_until(18)
    write_json("stored/outbox/notifications.json", events)


def encoding(it: Capture, name: str) -> None:
    """Two files, and an empty one between them."""
    it.spec |= {"encoding": name, "skipEmptyArchives": False}
    it.hub.append([*EVENTS[:2], *(event(4 + n, content) for n, content in enumerate(UNUSUAL[2:]))])
    it.run_until(3)
    it.store(name)
    subprocess.run(it.command("verify"), env={}, check=True)
    write(f"stored/{name}/cat.jsonl", subprocess.check_output(it.command("cat"), env={}))


def record_storage(binary: Path) -> None:
    shutil.rmtree(FIXTURES / "stored", ignore_errors=True)
    write("stored/hub.json", "[\n" + ",\n".join(map(json.dumps, EVENTS)) + "\n]\n")
    intents = (intent_uncommitted, intent_committed, intent_committed_in_a_folder)
    for scenario in (settled, *intents, losses, outbox):
        with new_capture(binary) as it:
            scenario(it)
    for name in ("Avro", "AvroDeflate", "Parquet", "JSONLines"):
        with new_capture(binary) as it:
            encoding(it, name)


def record_worker(binary: Path) -> None:
    with new_capture(binary) as it, webhook(503) as (url, _):
        it.hub.append(EVENTS)
        it.run_until(1)
        it.hub.expire_through(4)
        it.hub.start_traffic()
        it.spec["notification"] = {"url": url}
        with serving_worker(it) as base:
            wanted = ("ingress", "lastBlob", "notificationProblem", "window")
            write_report("capturing", base, lambda report: has_all(report, wanted))
            write("worker/metrics.txt", fetch(f"{base}/metrics"))
    with new_capture(binary) as it:
        it.hub.append(EVENTS)
        it.account.get_blob_client("archive", SECOND_FILE).upload_blob(b"a stranger's")
        with serving_worker(it) as base:
            write_report("partition-stalled", base, lambda report: has_all(report, ("problem",)))
        (it.folder / "config.json").write_text("{}")
        flags = [f"--config={it.folder}/config.json", f"--secrets={it.folder}"]
        with running(binary, "worker", *flags, "--listen=127.0.0.1:0") as worker:
            base = announced(worker, r"(http://\S+)/status")
            write_report("worker-stalled", base, lambda report: bool(report["problem"]))


@contextmanager
def serving_worker(it: Capture) -> Iterator[str]:
    with running(*it.command("run", "--listen=127.0.0.1:0")) as worker:
        yield announced(worker, r"(http://\S+)/status")


def has_all(report: Json, fields: tuple[str, ...]) -> bool:
    return any(all(partition[it] for it in fields) for partition in report["partitions"])


def write_report(name: str, base: str, is_wanted: Callable[[Json], bool]) -> None:
    def probe() -> Json | None:
        report: Json = json.loads(fetch(f"{base}/status"))
        return report if is_wanted(report) else None

    write_json(f"worker/reports/{name}.json", wait_for(probe))
