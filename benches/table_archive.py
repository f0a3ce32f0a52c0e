"""Archives of telemetry for the table's benchmark: JSON records of 18 fields and about 450 bytes.

Run as a program it writes one, so that the measuring process stays small.
"""

import json
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

NAMESPACE, HUB = "bench", "telemetry"
# 2026-01-05T00:00:00Z.
A_PAST_MIDNIGHT = 1_767_571_200
DEVICES = 5000
# Readings recur only after this many, which is further than any compressor looks back.
READINGS = 100_003
WORDS = ["pump", "valve", "motor", "belt", "fan", "filter", "inlet", "cycle", "drift", "reset"]


@dataclass(frozen=True)
class File:
    name: str
    partition: int
    start: int
    sequences: range


@dataclass(frozen=True)
class Shape:
    partitions: int
    windows: int
    events_per_file: int
    window_seconds: int
    start: int = A_PAST_MIDNIGHT

    def files(self) -> Iterator[File]:
        """In the order in which Capture would commit them."""
        for window in range(self.windows):
            start, first = self.start + window * self.window_seconds, window * self.events_per_file
            moment = time.strftime("%Y/%m/%d/%H/%M/%S", time.gmtime(start))
            for partition in range(self.partitions):
                name = f"{NAMESPACE}/{HUB}/{partition}/{moment}.avro"
                yield File(name, partition, start, range(first, first + self.events_per_file))


@dataclass(frozen=True)
class Archive:
    folder: Path
    files: list[File]
    body_bytes: int

    @staticmethod
    def cached(cache: Path, shape: Shape) -> "Archive":
        folder = cache / "-".join(map(str, astuple(shape)))
        # It is written last.
        summary = folder / "body-bytes"
        if not summary.exists():
            shutil.rmtree(folder, ignore_errors=True)
            command = [sys.executable, __file__, str(folder), *map(str, astuple(shape))]
            subprocess.run(command, check=True)
        return Archive(folder, list(shape.files()), int(summary.read_text()))


def reading(chance: random.Random) -> tuple[str, str]:
    """A device's name, and 16 fields without their opening brace."""
    device = chance.randrange(DEVICES)
    fields = {
        "deviceId": f"sensor-{device:05}",
        "site": f"plant-{device % 37:02}",
        "region": ["westeurope", "eastus2", "japaneast", "brazilsouth"][device % 4],
        "firmware": f"4.{device % 7}.{device % 13}",
        "temperature": round(chance.gauss(21, 6), 2),
        "humidity": round(chance.uniform(20, 90), 1),
        "pressure": round(chance.gauss(1013, 9), 2),
        "vibration": round(chance.expovariate(3), 5),
        "latitude": round(device * 0.0173 - 40 + chance.gauss(0, 1e-4), 6),
        "longitude": round(device * 0.0611 - 150 + chance.gauss(0, 1e-4), 6),
        "battery": chance.randrange(101),
        "rssi": -chance.randrange(30, 110),
        "uptimeSeconds": chance.randrange(30_000_000),
        "charging": chance.random() < 0.2,
        "status": chance.choices(["ok", "degraded", "maintenance"], [90, 7, 3])[0],
        "message": " ".join(chance.choices(WORDS, k=chance.randrange(8, 18))),
    }
    return f"sensor-{device:05}", json.dumps(fields, separators=(",", ":"))[1:]


class Sender:
    def __init__(self, events: int) -> None:
        self.chance = random.Random(0)
        self.readings = [reading(self.chance) for _ in range(min(events, READINGS))]
        self.events = self.body_bytes = 0

    def record(self, sequence: int, enqueued_ms: int, iso_second: str, text: str) -> dict[str, Any]:
        key, fields = self.readings[self.events % len(self.readings)]
        digits = f"{self.chance.getrandbits(128):032x}"
        uuid = f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"
        body = f'{{"eventId":"{uuid}","time":"{iso_second}.{enqueued_ms % 1000:03}Z",{fields}'
        self.events += 1
        self.body_bytes += len(body)
        return {
            "SequenceNumber": sequence,
            "Offset": str(sequence * 560),
            "EnqueuedTimeUtc": text,
            "SystemProperties": {"x-opt-enqueued-time": enqueued_ms, "x-opt-partition-key": key},
            "Properties": {"schema": "reading/2"},
            "Body": body.encode(),
        }

    def records(self, file: File, window_seconds: int) -> Iterator[dict[str, Any]]:
        second, iso_second, text = None, "", ""
        for index, sequence in enumerate(file.sequences):
            enqueued_ms = file.start * 1000 + index * window_seconds * 1000 // len(file.sequences)
            if enqueued_ms // 1000 != second:
                second = enqueued_ms // 1000
                iso_second = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(second))
                text = time.strftime("%-m/%-d/%Y %-I:%M:%S %p", time.gmtime(second))
            yield self.record(sequence, enqueued_ms, iso_second, text)


def main() -> None:
    import fastavro
    from peer import SCHEMA

    folder, shape = Path(sys.argv[1]), Shape(*map(int, sys.argv[2:]))
    sender = Sender(shape.partitions * shape.windows * shape.events_per_file)
    for file in shape.files():
        path = folder / "archive" / file.name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as output:
            records = sender.records(file, shape.window_seconds)
            fastavro.writer(output, SCHEMA, records, sync_interval=128 << 10)
    (folder / "body-bytes").write_text(str(sender.body_bytes))


if __name__ == "__main__":
    main()
