"""Fails unless an archive holds each event once, in order and intact.

Prints the bytes of its files, and then those of the events' bodies.
"""

import argparse
import io
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import fastavro
from bodies import bodies

PREFIX = "bench/telemetry/"


def files(place: list[str]) -> Iterator[tuple[str, bytes]]:
    """By name, and so by time."""
    if len(place) == 1:
        for path in sorted(Path(place[0]).glob(f"{PREFIX}**/*.*")):
            yield path.relative_to(place[0]).as_posix(), path.read_bytes()
        return
    # This and pyarrow are slow to import, and not every audit needs them.
    from azure.storage.blob import ContainerClient

    client = ContainerClient.from_connection_string(place[0], place[1])
    for name in client.list_blob_names(name_starts_with=PREFIX):
        yield name, client.download_blob(name).readall()


def records(name: str, content: bytes) -> Iterator[Any]:
    if name.endswith(".avro"):
        yield from fastavro.reader(io.BytesIO(content))
    elif name.endswith(".parquet"):
        import pyarrow.parquet

        file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
        yield from file.read(["SequenceNumber", "Body"]).to_pylist()
    else:
        for record in map(json.loads, content.splitlines()):
            yield record | {"Body": record["Body"].encode()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", help="of the bodies, as in bodies.py")
    parser.add_argument("events", type=int, nargs="+", help="of each partition")
    parser.add_argument(
        "--place", nargs="+", required=True, help="a folder, or a connection string and a container"
    )
    args = parser.parse_args()

    expected = [bodies(args.kind, partition) for partition in range(len(args.events))]
    found, archive_bytes, body_bytes = [0] * len(args.events), 0, 0
    for name, content in files(args.place):
        if name.endswith(".json"):
            continue
        partition = int(name.split("/")[2])
        archive_bytes += len(content)
        for record in records(name, content):
            sequence, body = found[partition], next(expected[partition])
            if (record["SequenceNumber"], record["Body"]) != (sequence, body):
                sys.exit(f"{name} has something else where event {sequence} belongs")
            found[partition] += 1
            body_bytes += len(body)
    if found != args.events:
        sys.exit(f"the partitions have {args.events} events, but the archive has {found}")
    print(archive_bytes, body_bytes)


if __name__ == "__main__":
    main()
