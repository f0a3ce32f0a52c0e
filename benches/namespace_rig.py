"""One worker for all hubs of a sandbox, and an audit of what it has stored."""

import json
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any

from distance import relay
from network_rig import ROUND_TRIP_SECONDS, events_read, free_address
from rig import Hub, Process, fetch, manifest, sandbox, worker
from slow_storage import Call, SlowStorage

# As the operator does, since answering costs the worker.
POLL_SECONDS = 2
PATIENCE_SECONDS = 300


@dataclass(frozen=True)
class Shape:
    hubs: int
    partitions_each: int

    @property
    def partitions(self) -> int:
        return self.hubs * self.partitions_each

    @property
    def names(self) -> list[str]:
        return [f"hub-{number}" for number in range(self.hubs)]

    def __str__(self) -> str:
        return f"{self.hubs}x{self.partitions_each}"


def place(path: str) -> tuple[str, int]:
    """The hub and partition of a file's path, which has account, container and namespace first."""
    hub, partition = path.split("/")[4:6]
    return hub, int(partition)


@dataclass(frozen=True)
class Namespace:
    shape: Shape
    sandbox: Hub
    storage: SlowStorage

    def append_everywhere(self, count: int, body_bytes: int, seconds_ago: int = 0) -> None:
        moment_ms = int((time.time() - seconds_ago) * 1000)
        body = {"count": count, "bodyBytes": body_bytes, "endTimeMs": moment_ms}
        for name in self.shape.names:
            self.sandbox.call("POST", f"/hubs/{name}/backlog", body)

    def set_traffic(self, hub: str, **traffic: object) -> None:
        self.sandbox.call("PUT", f"/hubs/{hub}/traffic", traffic)

    def stats(self) -> dict[str, Any]:
        return dict(json.loads(self.sandbox.call("GET", "/stats")))

    def partitions(self) -> dict[tuple[str, int], dict[str, Any]]:
        return {
            (name, number): partition
            for name, hub in self.stats()["hubs"].items()
            for number, partition in enumerate(hub["partitions"])
        }

    def total(self, counter: str) -> int:
        return sum(partition[counter] for partition in self.partitions().values())

    def calls(self, since: float, until: float) -> list[Call]:
        return [call for call in self.storage.calls if since <= call.answered < until]

    def audit(self, body_bytes: int) -> None:
        """Fails unless the files' metadata covers each event once, and their bytes are enough."""
        runs: dict[tuple[str, int], list[range]] = defaultdict(list)
        for path, blob in self.storage.blobs.items():
            if count := int(blob.metadata.get("x-ms-meta-eventcount", 0)):
                first = int(blob.metadata["x-ms-meta-firstsequence"])
                if int(blob.metadata["x-ms-meta-lastsequence"]) != first + count - 1:
                    raise RuntimeError(f"{path} has a gap or a repeat")
                runs[place(path)].append(range(first, first + count))
        for key, partition in self.partitions().items():
            files = sorted(runs[key], key=lambda run: run.start)
            starts, stops = [run.start for run in files], [run.stop for run in files]
            if [*starts, partition["events"]] != [0, *stops]:
                raise RuntimeError(f"{key} has {partition['events']} events, but files of {files}")
        if self.storage.archive_bytes < self.total("events") * body_bytes:
            raise RuntimeError("the files are smaller than their events")


@dataclass(frozen=True)
class Worker:
    process: Process
    status_url: str

    def poll(self) -> list[dict[str, Any]]:
        """Its partitions, a while from now."""
        time.sleep(POLL_SECONDS)
        try:
            return list(json.loads(fetch("GET", self.status_url))["partitions"])
        except OSError:
            self.process.require_running()
            return []

    def events_read(self) -> int:
        return sum(map(events_read, self.poll()))

    def wait(self, what: str, is_done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_done():
            if time.monotonic() > deadline:
                raise TimeoutError(f"waited {PATIENCE_SECONDS} s in vain for {what}")

    def percent_of_core_until(self, moment: float) -> float:
        began, cpu_before = time.time(), self.process.cpu_seconds()
        while time.time() + POLL_SECONDS < moment:
            self.poll()
        time.sleep(max(0, moment - time.time()))
        return 100 * (self.process.cpu_seconds() - cpu_before) / (time.time() - began)


@contextmanager
def namespace(binary: str, shape: Shape, seconds_per_call: float = 0) -> Iterator[Namespace]:
    hubs = ["--hub", "hub", "--hub-count", str(shape.hubs)]
    with (
        sandbox(binary, shape.partitions_each, *hubs) as hub,
        SlowStorage(seconds_per_call) as storage,
    ):
        threading.Thread(target=storage.serve_forever, daemon=True).start()
        yield Namespace(shape, hub, storage)
        storage.shutdown()


@contextmanager
def distant_worker(binary: str, hubs: Namespace, *flags: str, **spec: object) -> Iterator[Worker]:
    """The hubs are a round trip away. Storage is near."""
    with ExitStack() as stack:
        network = stack.enter_context(relay(hubs.sandbox.port, ROUND_TRIP_SECONDS))
        for_all_hubs = hubs.sandbox.at(network.port).connection_string.partition(";EntityPath=")[0]
        source = {
            "namespace": "bench",
            "eventHubs": hubs.shape.names,
            "consumerGroup": "capture",
            "connectionStringSecretRef": {"name": "bench", "key": "hub"},
        }
        far = replace(hubs.sandbox, connection_string=for_all_hubs)
        text = manifest(far, hubs.storage.connection_string, "archive", source=source, **spec)
        address = free_address()
        process = stack.enter_context(worker(binary, text, "--listen", address, *flags))
        yield Worker(process, f"http://{address}/status")
