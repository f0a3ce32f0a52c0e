"""How `make bench` measures the draining of a backlog that lies in one window."""

import tempfile
from dataclasses import dataclass

import bodies
import floor
from distance import relay
from rig import MB, Hub, Usage, manifest, sandbox, worker
from throughput_rig import FLOOR, PREFETCH, WORKER, Conditions, Figures, Programs, Rig, rig

# A first run drains this share, and its CPU is taken off: start-up, and a JIT compiler's warming.
WARM_UP_SHARE = 1 / 8


@dataclass(frozen=True)
class Backlog:
    name: str
    # Of the bodies.
    kind: str
    partitions: int
    # By subject. A quicker one gets more, so that its time is long enough to measure.
    events: dict[str, int]
    conditions: Conditions
    encoding: str = "Avro"
    prefetch: int = PREFETCH
    runs: int = 1

    def run(self, programs: Programs) -> Figures:
        with rig(programs, self.conditions) as between:
            figures = {
                subject: self.measure(between, subject, events // self.partitions)
                for subject, events in self.events.items()
                if subject in programs.subjects
            }
            # Compressing is no part of the floor.
            if FLOOR in programs.subjects and self.encoding == "Avro":
                per_byte = floor.cpu_seconds_per_byte(programs.floor, between.certificate)
                wire_bytes = self.wire_bytes_per_event(programs.sandbox)
                cpu_per_100k = per_byte * wire_bytes * 100_000
                figures[FLOOR] = {"cpu_per_100k": cpu_per_100k, "wire_bytes": wire_bytes}
        return figures

    def measure(self, between: Rig, subject: str, events_each: int) -> dict[str, float]:
        few_each = round(events_each * WARM_UP_SHARE)
        with between.hub(self.partitions) as hub:
            warm_up = self.drain(between, hub, subject, f"warm-{subject}", few_each)
        with between.hub(self.partitions) as hub:
            usage = self.drain(between, hub, subject, subject, events_each)
            audited = between.audit(hub, subject, self.kind)
        further_events = (events_each - few_each) * self.partitions
        return {
            "cpu_per_100k": (usage.cpu_seconds - warm_up.cpu_seconds) / further_events * 100_000,
            "cpu_seconds": usage.cpu_seconds,
            "warm_up_cpu_seconds": warm_up.cpu_seconds,
            "mb_per_second": audited.body_bytes / MB / usage.seconds,
            "peak_rss_mib": usage.peak_rss_mib,
            "archive_ratio": audited.archive_bytes / audited.body_bytes,
        }

    def drain(self, between: Rig, hub: Hub, subject: str, container: str, each: int) -> Usage:
        bodies.fill(hub, self.kind, self.partitions, each)
        with (
            between.worker(hub, container, "--until-caught-up", encoding=self.encoding)
            if subject == WORKER
            else between.peer(subject, hub, container, each, self.encoding, self.prefetch)
        ) as process:
            return process.wait()

    def wire_bytes_per_event(self, binary: str) -> float:
        """What the hub sends to a worker, before any TLS, for the warm-up's backlog."""
        each = round(self.events[WORKER] * WARM_UP_SHARE / self.partitions)
        with sandbox(binary, self.partitions) as hub, tempfile.TemporaryDirectory() as folder:
            bodies.fill(hub, self.kind, self.partitions, each)
            with relay(hub.port, 0) as network:
                text = manifest(hub.at(network.port), "unused")
                with worker(binary, text, "--until-caught-up", "--directory", folder) as process:
                    process.wait()
            return network.bytes_from_server / hub.egress().delivered
