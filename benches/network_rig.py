"""A worker that is a round trip away from its hub, and what can be counted of its reading."""

import json
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from distance import HOST, Relay, relay
from rig import Hub, Process, fetch, manifest, worker
from slow_storage import SlowStorage

ROUND_TRIP_SECONDS = 0.030


def events_read(partition: dict[str, Any]) -> int:
    """Archived, or in an open file."""
    last, window = partition["archivedSequence"], partition["window"]
    return int((0 if last is None else last + 1) + (window["events"] if window else 0))


@dataclass(frozen=True)
class Counts:
    attaches: int
    # Delivered, and not archived that time. So it includes any that were on their way at the stop.
    sent_twice: int
    dropped: int
    peak_connections: int


@dataclass(frozen=True)
class DistantWorker:
    hub: Hub
    network: Relay
    storage: SlowStorage
    process: Process
    status_url: str

    def partitions(self) -> list[dict[str, Any]]:
        try:
            return list(json.loads(fetch("GET", self.status_url))["partitions"])
        except OSError:
            self.process.require_running()
            return []

    def capturing(self) -> int:
        return sum(partition["capturing"] for partition in self.partitions())

    def events_read(self) -> int:
        return sum(map(events_read, self.partitions()))

    def complete_through(self, moment: float) -> int:
        """How many partitions are."""
        times = [partition["completeThroughTime"] for partition in self.partitions()]
        return sum(datetime.fromisoformat(time).timestamp() >= moment for time in times if time)

    def stop(self) -> Counts:
        self.process.stop()
        egress, passed = self.hub.egress(), self.storage.events_passed
        # The check at the start takes a link, and an event if its partition has one.
        return Counts(
            attaches=egress.links - 1,
            sent_twice=max(egress.delivered - passed - 1, 0),
            dropped=passed - self.storage.archived_events,
            peak_connections=self.network.peak_connections,
        )


def free_address() -> str:
    with socket.create_server((HOST, 0)) as probe:
        return f"{HOST}:{probe.getsockname()[1]}"


@contextmanager
def distant_worker(binary: str, hub: Hub, **spec: object) -> Iterator[DistantWorker]:
    """Storage is near and takes no time, so that only the way to the hub is measured."""
    with relay(hub.port, ROUND_TRIP_SECONDS) as network, SlowStorage(0) as storage:
        threading.Thread(target=storage.serve_forever, daemon=True).start()
        text = manifest(hub.at(network.port), storage.connection_string, "archive", **spec)
        address = free_address()
        with worker(binary, text, "--listen", address) as process:
            yield DistantWorker(hub, network, storage, process, f"http://{address}/status")
        storage.shutdown()
