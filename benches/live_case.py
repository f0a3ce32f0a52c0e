"""How `make bench` measures a worker that keeps up with its hub."""

import math
import time
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from datetime import datetime

from azurite import Azurite
from rig import Hub, Process
from throughput_rig import WORKER, Conditions, Figures, Programs, Rig, rig

SETTLE_SECONDS, WATCH_SECONDS = 6, 20


@dataclass(frozen=True)
class Live:
    """Follows steady traffic, or none, over TLS, on 32 partitions that each have had an event."""

    name: str
    events_per_second: int
    window_seconds: int
    peers: tuple[str, ...] = ()
    body_bytes: int = 1000
    partitions: int = 32
    runs: int = 1

    def run(self, programs: Programs) -> Figures:
        if WORKER not in programs.subjects:
            return {}
        subjects = [name for name in (WORKER, *self.peers) if name in programs.subjects]
        with (
            rig(programs, Conditions(has_tls=True)) as between,
            between.hub(self.partitions) as hub,
        ):
            storage = between.storage
            hub.call("POST", "/hubs/telemetry/backlog", {"count": 1, "bodyBytes": self.body_bytes})
            with ExitStack() as stack:
                processes = {
                    name: stack.enter_context(self.start(between, hub, name)) for name in subjects
                }
                hub.set_traffic(self.events_per_second, self.body_bytes)
                time.sleep(SETTLE_SECONDS)
                began = time.time()
                figures = self.watch(processes)
                ended = time.time()
                hub.set_traffic(0, self.body_bytes)
                if self.window_seconds < WATCH_SECONDS:
                    figures[WORKER] |= self.delays(storage, began, ended)
                if self.events_per_second:
                    self.await_files(storage, math.ceil(time.time() / self.window_seconds))
                figures[WORKER]["peak_rss_mib"] = processes[WORKER].stop().peak_rss_mib
            between.audit(hub, WORKER, str(self.body_bytes))
        return figures

    def start(self, between: Rig, hub: Hub, subject: str) -> AbstractContextManager[Process]:
        if subject != WORKER:
            return between.peer(subject, hub, subject, events_each=2**31)
        spec = {"intervalInSeconds": self.window_seconds, "skipEmptyArchives": False}
        return between.worker(hub, WORKER, **spec)

    def watch(self, processes: dict[str, Process]) -> Figures:
        before = {name: process.cpu_seconds() for name, process in processes.items()}
        rss = dict.fromkeys(processes, 0.0)
        for _ in range(WATCH_SECONDS):
            time.sleep(1)
            rss = {name: max(rss[name], process.rss_mib()) for name, process in processes.items()}
        for process in processes.values():
            process.require_running()
        return {
            name: {
                "cpu_percent": (process.cpu_seconds() - before[name]) / WATCH_SECONDS * 100,
                "rss_mib": rss[name],
            }
            for name, process in processes.items()
        }

    def commits(self, storage: Azurite, end: int) -> dict[str, float]:
        """When each partition's last file of the window that ends at `end` windows appeared."""
        times = {}
        for call in list(storage.calls):
            if call.commits_a_blob and call.path.endswith(".avro"):
                _, _, _, partition, name = call.path.split("/", 4)
                named = datetime.strptime(f"{name}Z", "%Y/%m/%d/%H/%M/%S.avro%z").timestamp()
                if named // self.window_seconds + 1 == end:
                    times[partition] = call.answered
        return times

    def await_files(self, storage: Azurite, end: int) -> dict[str, float]:
        deadline = time.time() + 120
        while len(times := self.commits(storage, end)) < self.partitions:
            if time.time() > deadline:
                raise TimeoutError(f"{self.name}: a window's files did not appear")
            time.sleep(0.25)
        return times

    def delays(self, storage: Azurite, began: float, ended: float) -> dict[str, float]:
        """From the end of each window that ended while we watched, to each of its blobs."""
        ends = range(int(began // self.window_seconds) + 1, int(ended // self.window_seconds) + 1)
        delays = sorted(
            appeared - end * self.window_seconds
            for end in ends
            for appeared in self.await_files(storage, end).values()
        )
        return {
            "delay_p50": delays[len(delays) // 2],
            "delay_p99": delays[math.ceil(len(delays) * 0.99) - 1],
            "delay_samples": len(delays),
        }
