"""The cases of `make bench-network`, and how each is measured."""

import base64
import math
import struct
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from bodies import MIXED_SIZES
from network_rig import Counts, distant_worker
from rig import KIB, MB, Hub


@dataclass(frozen=True)
class Event:
    body_bytes: int
    has_list_property: bool = False


SMALL = Event(KIB)
# Each pattern is repeated.
EQUAL = [SMALL]
MIXED = [Event(size) for size in MIXED_SIZES]
LISTS = [SMALL] * 99 + [Event(KIB, has_list_property=True)]
# Application properties of {"tags": ["a"]}, and the beginning of a data section.
TAGS = bytes.fromhex("005374 c10d02 a10474616773 c00401a10161 005375b0")


def mean_bytes(pattern: list[Event]) -> float:
    return sum(event.body_bytes for event in pattern) / len(pattern)


def append(hub: Hub, pattern: list[Event], indexes: range, partitions: int = 1) -> None:
    """Adds that stretch of the repeated pattern to each of the first `partitions`."""
    for event, run in groupby(pattern[index % len(pattern)] for index in indexes):
        count, size = len(list(run)), event.body_bytes
        if event.has_list_property:
            raw = base64.b64encode(TAGS + struct.pack(">I", size) + bytes(size)).decode()
            for partition in range(partitions):
                path = f"/hubs/telemetry/partitions/{partition}/events"
                hub.call("POST", path, [{"rawBase64": raw}] * count)
        else:
            body = {"count": count, "bodyBytes": size, "partitions": list(range(partitions))}
            hub.call("POST", "/hubs/telemetry/backlog", body)


@dataclass(frozen=True)
class Outcome:
    counts: Counts
    # False if the worker was stopped at the case's time limit.
    is_complete: bool
    mb_per_second: float | None = None
    late_seconds: float | None = None


@dataclass(frozen=True)
class Case:
    name: str
    partitions: int
    # For each wait, so that a worker which falls behind still gives a figure.
    limit_seconds: float

    def run(self, binary: str, hub: Hub) -> Outcome:
        raise NotImplementedError

    def wait(self, count: Callable[[], int], wanted: int) -> int:
        """Gives the last count. A status of many partitions costs the worker, so it is rarer."""
        deadline = time.monotonic() + self.limit_seconds
        while (reached := count()) < wanted and time.monotonic() < deadline:
            time.sleep(self.partitions / 1000)
        return reached

    def require(self, what: str, count: Callable[[], int], wanted: int) -> None:
        if self.wait(count, wanted) < wanted:
            raise TimeoutError(f"{self.name}: waited {self.limit_seconds} s in vain for {what}")


@dataclass(frozen=True)
class Backlog(Case):
    """Timed from the first events read to the last. The other partitions are empty."""

    pattern: list[Event]
    events_each: int
    busy_partitions: int = 1

    def run(self, binary: str, hub: Hub) -> Outcome:
        append(hub, self.pattern, range(self.events_each), self.busy_partitions)
        events = self.events_each * self.busy_partitions
        with distant_worker(binary, hub) as worker:
            self.require("the first event", worker.events_read, 1)
            before, began = worker.events_read(), time.monotonic()
            read = self.wait(worker.events_read, events)
            rate = (read - before) * mean_bytes(self.pattern) / MB / (time.monotonic() - began)
            return Outcome(worker.stop(), read == events, rate)


@dataclass(frozen=True)
class Live(Case):
    """One partition gets steady traffic. Late is how long its last event waits to be read."""

    pattern: list[Event]
    events_per_second: int
    seconds: int
    batch: int = 10

    def run(self, binary: str, hub: Hub) -> Outcome:
        events = self.events_per_second * self.seconds
        append(hub, EQUAL, range(1))
        with distant_worker(binary, hub) as worker:
            self.require("every partition", worker.capturing, self.partitions)
            began = time.monotonic()
            for first in range(0, events, self.batch):
                time.sleep(max(0, began + first / self.events_per_second - time.monotonic()))
                append(hub, self.pattern, range(first, first + self.batch))
            sent = time.monotonic()
            read = self.wait(worker.events_read, 1 + events) - 1
            ended = time.monotonic()
            rate = read * mean_bytes(self.pattern) / MB / (ended - began)
            return Outcome(worker.stop(), read == events, rate, ended - sent)


@dataclass(frozen=True)
class Quiet(Case):
    """Each partition has had one event. Late is from a window's end to its closing in the last."""

    window_seconds: int

    def run(self, binary: str, hub: Hub) -> Outcome:
        append(hub, EQUAL, range(1), self.partitions)
        with distant_worker(binary, hub, intervalInSeconds=self.window_seconds) as worker:
            self.require("every partition", worker.events_read, self.partitions)
            end = math.ceil(time.time() / self.window_seconds) * self.window_seconds
            closed = self.wait(lambda: worker.complete_through(end), self.partitions)
            late = time.time() - end
            return Outcome(worker.stop(), closed == self.partitions, late_seconds=late)


CASES = [
    Backlog("equal-1KiB", 32, 20, EQUAL, 150_000),
    # The mean size of `mixed`.
    Backlog("equal-3KB", 32, 20, [Event(round(mean_bytes(MIXED)))], 100_000),
    Backlog("mixed", 32, 20, MIXED, 100_000),
    Backlog("list-property", 32, 20, LISTS, 150_000),
    Live("live-mixed", 32, 20, MIXED, events_per_second=300, seconds=20),
    Backlog("backlog-1024", 1024, 120, EQUAL, 500, busy_partitions=1024),
    Quiet("quiet-1024", 1024, 180, window_seconds=10),
]
