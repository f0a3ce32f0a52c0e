"""Measures the worker's peak resident memory while it drains a backlog into slow storage.

Each case is one `run --until-caught-up`, with the whole backlog in one window. The check at its
start takes one link and one event, and a `least` case's refusal up to four more. Further links are
reattaches, and further deliveries were sent twice.
The exit status is 1 if a case exceeds its budget.
"""

import argparse
import multiprocessing
import subprocess
import sys
import threading
from dataclasses import dataclass
from functools import partial

from rig import KIB, MB, Events, manifest, sandbox, worker
from slow_storage import SlowStorage

PARTITIONS = 32
SECONDS_PER_CALL = 3


def everywhere(count: int, body_bytes: int) -> Events:
    return Events(count, body_bytes, PARTITIONS)


@dataclass(frozen=True)
class Case:
    name: str
    backlog: list[Events]
    budget_mib: int
    partitions: int = PARTITIONS
    encoding: str = "Avro"
    limit_mib: int | None = 512
    """With none, it is the least that the worker takes, and so is the budget."""


def least(encoding: str, partitions: int, count: int, body_bytes: int) -> Case:
    name = f"least-{encoding}-{partitions}-{'1MB' if body_bytes == MB else '1KiB'}"
    return Case(name, [Events(count, body_bytes, partitions)], 0, partitions, encoding, None)


# Even the smallest backlog is several times what a partition holds in flight.
CASES = [
    Case("1MB-tenfold", [everywhere(250, MB)], 512),
    Case("1MB", [everywhere(25, MB)], 512),
    Case("1KiB-tenfold", [everywhere(100_000, KIB)], 272),
    Case("1KiB", [everywhere(10_000, KIB)], 256),
    Case("one-20MB", [everywhere(5000, KIB), Events(1, 20 * MB, 1), everywhere(5000, KIB)], 512),
    # Links that were sized for small events meet large ones.
    Case("1KiB-then-1MB", [everywhere(3000, KIB), everywhere(30, MB)], 512),
    # Compression takes memory outside the pool.
    Case("Parquet-320-1MB", [Events(3, MB, 320)], 512, 320, "Parquet"),
    Case("AvroDeflate-320-1MB", [Events(3, MB, 320)], 512, 320, "AvroDeflate"),
    Case("Parquet-128MiB", [Events(60_000, KIB, 4)], 128, 4, "Parquet", 128),
    *(
        least(encoding, partitions, count, body_bytes)
        for encoding in ["Avro", "AvroDeflate", "Parquet", "JSONLines"]
        for partitions, count, body_bytes in [
            (1, 30_000, KIB),
            (4, 30_000, KIB),
            (32, 6000, KIB),
            (256, 1200, KIB),
            (1024, 600, KIB),
            (4, 30, MB),
            (32, 12, MB),
        ]
    ),
]


def least_limit_mib(binary: str, text: str) -> int:
    """As the worker's refusal names it."""
    command = [binary, "run", "-f", "-", "--until-caught-up", "--memory-limit", "1"]
    refusal = subprocess.run(command, input=text, capture_output=True, text=True, env={}).stderr
    return int(refusal.split("to at least ")[1].split()[0])


def measure(binary: str, case: Case) -> bool:
    """Prints the case's row, and tells whether it stayed within its budget."""
    with sandbox(binary, case.partitions) as hub, SlowStorage(SECONDS_PER_CALL) as storage:
        threading.Thread(target=storage.serve_forever, daemon=True).start()
        hub.fill(case.backlog)
        text = manifest(hub, storage.connection_string, encoding=case.encoding)
        limit_mib = case.limit_mib or least_limit_mib(binary, text)
        limit = ["--memory-limit", str(limit_mib << 20)]
        with worker(binary, text, "--until-caught-up", *limit) as process:
            usage = process.wait()
        peak, seconds = usage.peak_rss_mib, usage.seconds
        egress = hub.egress()
        storage.shutdown()

    sent = sum(events.count * events.partitions for events in case.backlog)
    sent_bytes = sum(part.count * part.partitions * part.body_bytes for part in case.backlog)
    is_short = case.encoding == "Avro" and storage.archive_bytes < sent_bytes
    if storage.archived_events != sent or is_short:
        raise RuntimeError(f"{case.name}: {storage.archived_events} of {sent} events were archived")
    cells = [case.name, f"{sent:,}", f"{sent_bytes / 1e9:.2f} GB", f"{seconds:.0f} s"]
    cells += [f"{egress.links:,}", f"{egress.delivered:,}"]
    budget_mib = case.budget_mib or limit_mib
    print("|", " | ".join([*cells, f"{peak:.0f} MiB", f"{budget_mib} MiB"]), "|", flush=True)
    return peak <= budget_mib


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="a release build of eventhub-capture")
    parser.add_argument("--case", action="append", choices=[case.name for case in CASES])
    args = parser.parse_args()

    print("| Case | Events | Backlog | Time | Links | Delivered | Peak RSS | Budget |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    chosen = [case for case in CASES if not args.case or case.name in args.case]
    sys.stdout.flush()
    # Four at a time, as they mostly wait. Each gets a fresh process because a child's peak RSS
    # starts from that of the process that spawned it.
    with multiprocessing.Pool(4, maxtasksperchild=1) as pool:
        fits = pool.map(partial(measure, args.binary), chosen, chunksize=1)
    over = [case.name for case, fit in zip(chosen, fits, strict=True) if not fit]
    if over:
        sys.exit(f"over budget: {', '.join(over)}")


if __name__ == "__main__":
    main()
