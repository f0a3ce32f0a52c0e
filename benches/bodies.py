"""The events of `make bench`: how each kind gets into a hub, and what an audit must find.

A kind is a size in bytes, `MIXED` or `JSON`.
"""

import hashlib
import itertools
import random
import uuid
from collections.abc import Iterator

from rig import KIB, Events, Hub, last_hour_ms
from table_archive import reading

MIXED, JSON = "mixed", "json"
# It is repeated.
MIXED_SIZES = [KIB] * 99 + [200_000]
JSON_EVENTS_PER_CALL = 2000
FILLER = b"".join(hashlib.sha256(str(i).encode()).hexdigest().encode() for i in range(32768))


def sizes(kind: str) -> Iterator[int]:
    return itertools.cycle(MIXED_SIZES if kind == MIXED else [int(kind)])


def synthetic_body(partition: int, sequence: int, size: int) -> bytes:
    """As the sandbox makes it."""
    start = (sequence * size + partition * 104729) % len(FILLER)
    filler = FILLER[start : start + size]
    return (b"%d:%d:" % (partition, sequence) + filler + FILLER[: size - len(filler)])[:size]


def telemetry(partition: int) -> Iterator[str]:
    chance = random.Random(partition)
    while True:
        _, fields = reading(chance)
        yield f'{{"eventId":"{uuid.UUID(int=chance.getrandbits(128))}",{fields}'


def bodies(kind: str, partition: int) -> Iterator[bytes]:
    if kind == JSON:
        return map(str.encode, telemetry(partition))
    return (synthetic_body(partition, *numbered) for numbered in enumerate(sizes(kind)))


def fill(hub: Hub, kind: str, partitions: int, events_each: int) -> None:
    """They all lie in the last full hour."""
    moment_ms = last_hour_ms()
    if kind == JSON:
        for partition in range(partitions):
            texts = itertools.islice(telemetry(partition), events_each)
            events = ({"body": text, "enqueuedTimeMs": moment_ms} for text in texts)
            while batch := list(itertools.islice(events, JSON_EVENTS_PER_CALL)):
                hub.call("POST", f"/hubs/telemetry/partitions/{partition}/events", batch)
    elif kind == MIXED:
        for size, run in itertools.groupby(itertools.islice(sizes(kind), events_each)):
            stretch = {"count": len(list(run)), "bodyBytes": size, "endTimeMs": moment_ms}
            hub.call("POST", "/hubs/telemetry/backlog", stretch)
    else:
        hub.fill([Events(events_each, int(kind), partitions)])
