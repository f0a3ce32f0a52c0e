"""The cases of `make bench`. Those that compare CPU for a target run three times, others once."""

from backlog_case import Backlog
from bodies import JSON, MIXED
from live_case import Live
from partition_case import OnePartition
from rig import KIB, MB
from throughput_rig import JAVASCRIPT, PEERS, PREFETCH, PYTHON, WORKER, Conditions

Case = Backlog | OnePartition | Live

PLAIN, TLS = Conditions(), Conditions(has_tls=True)


def events(worker: int, javascript: int, python: int) -> dict[str, int]:
    return {WORKER: worker, PYTHON: python, JAVASCRIPT: javascript}


def of_size(name: str, body_bytes: int, counts: dict[str, int]) -> list[Backlog]:
    # With 1,000 large events, Python needs three times the memory and is no quicker.
    prefetch = min(PREFETCH, 8 * MB // body_bytes)
    return [
        Backlog(
            f"{name}-{suffix}",
            str(body_bytes),
            partitions,
            counts,
            conditions,
            prefetch=prefetch,
            runs=3,
        )
        for suffix, partitions, conditions in [
            ("4", 4, PLAIN),
            ("32", 32, PLAIN),
            ("4-tls", 4, TLS),
        ]
    ]


def distant(name: str, hub_ms: int = 0, storage_ms: int = 0) -> Backlog:
    """Beside the faster peer only."""
    conditions = Conditions(has_tls=True, hub_ms=hub_ms, storage_ms=storage_ms)
    return Backlog(name, str(KIB), 4, {WORKER: 192_000, JAVASCRIPT: 96_000}, conditions)


SMALL = [
    *of_size("100B", 100, events(512_000, 128_000, 38_400)),
    # Several times the worker's pool, whose pages are faulted in only once.
    *of_size("1KiB", KIB, events(768_000, 96_000, 38_400)),
]
# With fewer, what is paid once decides the figures: Python's start-up, and those page faults.
LARGE = of_size("100KiB", 100 * KIB, events(7680, 7680, 7680))
ENCODINGS = [
    Backlog("json-AvroDeflate", JSON, 4, events(96_000, 64_000, 32_000), TLS, "AvroDeflate"),
    Backlog("json-Parquet", JSON, 4, {WORKER: 128_000}, TLS, "Parquet"),
    Backlog("json-JSONLines", JSON, 4, {WORKER: 128_000}, TLS, "JSONLines"),
]
BACKLOGS = [
    *SMALL,
    *LARGE,
    distant("hub-2ms", hub_ms=2),
    distant("hub-30ms", hub_ms=30),
    distant("storage-30ms", storage_ms=30),
    distant("storage-150ms", storage_ms=150),
    Backlog("mixed", MIXED, 4, events(96_000, 64_000, 32_000), TLS),
    *ENCODINGS,
]
ONE_PARTITION = [
    OnePartition("one-partition", 150, windows=1, window_seconds=3600, events_per_window=500_000),
    OnePartition("one-day", 30, windows=1440, window_seconds=60, events_per_window=60),
]
LIVE = [
    Live("live-40000", 40_000, 5),
    Live("live-1000", 1_000, 5),
    Live("idle-5s-windows", 0, 5),
    Live("idle", 0, 300, PEERS),
]
CASES: list[Case] = [*BACKLOGS, *ONE_PARTITION, *LIVE]
