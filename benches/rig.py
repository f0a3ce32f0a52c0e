"""What the worker's benchmarks share: a sandbox hub, a manifest, and a process to measure."""

import json
import os
import signal
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

KIB, MB = 1024, 1_000_000
HOUR_MS = 3_600_000


@dataclass(frozen=True)
class Events:
    """A stretch of backlog: `count` events in each of the first `partitions` partitions."""

    count: int
    body_bytes: int
    partitions: int


def last_hour_ms() -> int:
    """When the last full hour began."""
    return (time.time_ns() // 1_000_000 // HOUR_MS - 1) * HOUR_MS


def fetch(method: str, url: str, body: object = None) -> bytes:
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"}, method=method)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return bytes(reply.read())


@dataclass(frozen=True)
class Egress:
    """Since the hub started. Links count if they were to a partition, and events each time."""

    links: int
    delivered: int


@dataclass(frozen=True)
class Hub:
    connection_string: str
    port: int
    control: str

    def at(self, port: int) -> "Hub":
        """The same hub, reached at another port."""
        moved = self.connection_string.replace(f":{self.port};", f":{port};")
        return replace(self, connection_string=moved, port=port)

    def call(self, method: str, path: str, body: object = None) -> bytes:
        return fetch(method, self.control + path, body)

    def fill(self, backlog: list[Events]) -> None:
        """Gives each stretch one minute of the last full hour."""
        last_hour = last_hour_ms()
        for minute, events in enumerate(backlog):
            body = {
                "count": events.count,
                "bodyBytes": events.body_bytes,
                "partitions": list(range(events.partitions)),
                "startTimeMs": last_hour + minute * 60_000,
                "endTimeMs": last_hour + (minute + 1) * 60_000,
            }
            self.call("POST", "/hubs/telemetry/backlog", body)

    def set_traffic(self, events_per_second: int, body_bytes: int) -> None:
        body = {"eventsPerSecond": events_per_second, "bodyBytes": body_bytes}
        self.call("PUT", "/hubs/telemetry/traffic", body)

    def partitions(self) -> list[dict[str, Any]]:
        return list(json.loads(self.call("GET", "/stats"))["hubs"]["telemetry"]["partitions"])

    def egress(self) -> Egress:
        partitions = self.partitions()
        return Egress(
            links=sum(partition["linksOpened"] for partition in partitions),
            delivered=sum(partition["delivered"] for partition in partitions),
        )


@contextmanager
def sandbox(binary: str, partitions: int, *flags: str) -> Iterator[Hub]:
    """If the flags give it a port for TLS, it is reached there."""
    ports = ["--listen", "127.0.0.1:0", "--control", "127.0.0.1:0"]
    command = [binary, "sandbox", "--partitions", str(partitions), *ports, *flags]
    quiet = {"RUST_LOG": "error"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=quiet) as process:
        try:
            assert process.stdout
            announced: dict[str, str] = {}
            while "connection string" not in announced:
                name, value = process.stdout.readline().strip().split(": ", 1)
                announced[name] = value
            text, address = announced["connection string"], announced["amqp"]
            if secure := announced.get("amqps"):
                text = text.replace(address, secure).replace("UseDevelopmentEmulator=true;", "")
                address = secure
            yield Hub(text, int(address.rpartition(":")[2]), announced["control"])
        finally:
            process.kill()


@dataclass(frozen=True)
class Usage:
    """As the kernel counted it, so no peak falls between two samples."""

    seconds: float
    cpu_seconds: float
    peak_rss_mib: float


class Process:
    def __init__(self, command: list[str], environment: dict[str, str] | None = None) -> None:
        self.name = command[0]
        self.started = time.monotonic()
        self.id = os.posix_spawn(command[0], command, {"RUST_LOG": "warn", **(environment or {})})
        self.is_running = True

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        if self.is_running:
            os.kill(self.id, signal.SIGKILL)
            os.waitpid(self.id, 0)

    def cpu_seconds(self) -> float:
        """So far, user and system, of all its threads."""
        fields = Path(f"/proc/{self.id}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def rss_mib(self) -> float:
        pages = int(Path(f"/proc/{self.id}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / KIB / KIB

    def peak_rss_mib(self) -> float:
        """So far."""
        status = Path(f"/proc/{self.id}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / KIB

    def require_running(self) -> None:
        if os.waitid(os.P_PID, self.id, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            raise RuntimeError(f"{self.name} has ended")

    def stop(self) -> Usage:
        os.kill(self.id, signal.SIGTERM)
        return self.wait()

    def wait(self) -> Usage:
        _, status, usage = os.wait4(self.id, 0)
        self.is_running = False
        if status != 0:
            raise RuntimeError(f"{self.name} ended with status {os.waitstatus_to_exitcode(status)}")
        seconds = time.monotonic() - self.started
        return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / KIB)


def manifest(hub: Hub, storage: str, container: str = "archive", **spec: object) -> str:
    secret = {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "bench"},
        "stringData": {"hub": hub.connection_string, "storage": storage},
    }
    resource = {
        "apiVersion": "eventhubcapture.dev/v1alpha1",
        "kind": "EventHubCapture",
        "metadata": {"name": "bench"},
        "spec": {
            "source": {
                "namespace": "bench",
                "eventHub": "telemetry",
                "consumerGroup": "capture",
                "connectionStringSecretRef": {"name": "bench", "key": "hub"},
            },
            "destination": {
                "blobContainer": container,
                "connectionStringSecretRef": {"name": "bench", "key": "storage"},
            },
            "intervalInSeconds": 3600,
            "skipEmptyArchives": True,
            **spec,
        },
    }
    return f"{json.dumps(secret)}\n---\n{json.dumps(resource)}\n"


@contextmanager
def worker(
    binary: str, manifest_text: str, *flags: str, environment: dict[str, str] | None = None
) -> Iterator[Process]:
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        file.write(manifest_text)
        file.flush()
        with Process([binary, "run", "-f", file.name, *flags], environment) as process:
            yield process
